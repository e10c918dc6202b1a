import re
from pathlib import Path
from types import ModuleType

from experiences.readers import discovery, read_path

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-reader.md"


def test_the_example_reader_reads_the_example_log(tmp_path, monkeypatch):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    reader = ModuleType("journal")
    exec(blocks["python"], vars(reader))
    monkeypatch.setattr(discovery, "READERS", (reader, *discovery.READERS))
    (tmp_path / "monday.log").write_text(blocks["json"], encoding="utf-16")
    [session] = read_path(tmp_path)
    assert (session.request, session.outcome, session.outcome_source) == (
        "Save the report",
        "success",
        "agent",
    )
    assert [step.actions[0].result for step in session.episodes[0].steps] == ["Saved"]

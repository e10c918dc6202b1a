import json
import runpy
import sys
from pathlib import Path

import experience_client
import pytest

from experiences.models import Experience, Run, Session
from tests.fake_model import FakeModel, Scripted
from tests.site.helpers import approved, summarise_all

EXAMPLE = Path(experience_client.__file__).parents[1] / "examples" / "openai_loop.py"
REQUEST = "Add milk to the shopping list"


def calls(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "call-" + "-".join([name, *arguments.values()]), "type": "function", "function": function}
    message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return Scripted(body=json.dumps({"choices": [{"index": 0, "message": message}]}).encode())


@pytest.fixture
def run_example(monkeypatch):
    def run(last_words):
        with FakeModel(
            calls("read_note", title="groceries"),
            calls("read_note", title="shopping"),
            calls("write_note", title="shopping", text="bread, eggs, milk"),
            last_words,
        ) as model:
            monkeypatch.setenv("OPENAI_BASE_URL", model.base_url)
            monkeypatch.setenv("OPENAI_API_KEY", "made-up")
            monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "fake-model", REQUEST])
            runpy.run_path(str(EXAMPLE), run_name="__main__")
        return model.requests[-1].body["messages"]

    return run


@pytest.mark.parametrize(
    ("last_words", "outcome", "drafts"), [("DONE.", "success", 1), ("FAILED.", "failure", 0)]
)
def test_it_retrieves_acts_and_uploads(last_words, outcome, drafts, serving, reviewer, run_example):
    approved(reviewer, REQUEST, app="notes", tips=["Read the note before you replace it."])

    messages = run_example(last_words)

    assert "Tip: Read the note before you replace it." in messages[0]["content"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    assert results == ["Error: 'groceries' does not exist.", "bread\neggs", "Saved."]
    session, run = Session.objects.get(), Run.objects.get()
    assert (session.request, session.run, run.outcome, run.retrievals.count()) == (REQUEST, run, outcome, 1)
    summarise_all()
    assert Experience.objects.filter(state="pending").count() == drafts


def test_it_works_while_the_library_is_away(closed_url, run_example, monkeypatch, capsys):
    monkeypatch.setenv("EXPERIENCE_URL", closed_url)
    monkeypatch.setenv("EXPERIENCE_KEY", "key")
    run_example("DONE.")
    printed = capsys.readouterr()
    assert "bread, eggs, milk" in printed.out
    assert "Going on without" in printed.err and "not uploaded" in printed.err

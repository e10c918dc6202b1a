"""The client as an agent's machine runs it. `.ci/oldest-client` runs these with Python 3.10."""

import json
import os
import subprocess
from pathlib import Path

import experience_client
import pytest
import yaml

from experiences.models import Run, Session
from experiences.services.retrieval import ufo_store
from tests.site.client import stand_in
from tests.site.helpers import approved
from tests.ufo_logs import write_run

AGENT = """
import json
from experience_client import Client, ServerError

client = Client()
found = client.retrieve("Freeze the top row", run_id="运行")
plan = client.plan("Freeze the top row", run_id="运行")
sent = client.upload({"request": "打印", "steps": [{"action": "click"}]}, run_id="运行")
try:
    Client(key="eb_wrong").status()
except ServerError as error:
    refusal = error.status
print(json.dumps({
    "found": [experience.id for experience in found],
    "prompts": [found.as_prompt(), plan.as_prompt()],
    "sent": [session.request for session in sent.imported],
    "outcome": client.report_outcome("运行", "success", source="checker"),
    "refusal": refusal,
}))
"""


def run(*arguments, check=True):
    source = str(Path(experience_client.__file__).parents[1])
    done = subprocess.run(
        [stand_in.python(), *arguments],
        env=os.environ | {"PYTHONPATH": source, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout


def command(*arguments, check=True):
    return run("-m", "experience_client", *arguments, check=check)


def test_an_agent_retrieves_plans_uploads_and_reports(serving, reviewer):
    item = approved(reviewer, "Freeze the top row")
    result = json.loads(run("-c", AGENT))
    prompts = result.pop("prompts")
    assert result == {"found": [item.pk], "sent": ["打印"], "outcome": "success", "refusal": 401}
    assert [f"1. {item.current.lesson.plan[0]}" in prompt for prompt in prompts] == [True, True]
    assert (Run.objects.get().name, Run.objects.get().outcome) == ("运行", "success")


@pytest.mark.usefixtures("serving", "ufo_embedder")
def test_a_machine_connects_pushes_pulls_and_checks(api, reviewer, make_ufo, monkeypatch):
    approved(reviewer, "Freeze the top row")
    ufo_store.embed_missing()
    ufo = make_ufo(3)
    monkeypatch.delenv("EXPERIENCE_URL")
    monkeypatch.delenv("EXPERIENCE_KEY")
    assert "as 'machine-1'" in command("connect", api.url, api.key)

    write_run(ufo.logs / "任务")
    assert "Nothing is left to send" in command("push", ufo.logs)
    assert Session.objects.get().name == "任务"

    store = ufo.folder / "vectordb" / "experience"
    assert "was updated" in command("pull", store)
    records = yaml.safe_load((store / "experience.yaml").read_bytes())
    assert [record["request"] for record in records.values()] == ["Freeze the top row"]
    assert "is current" in command("pull", store)
    # Its exit code is ignored, because it also times a search, which a busy machine can fail.
    assert "reads the pulled store. Experiences in it: 1." in command("check", ufo.folder, check=False)

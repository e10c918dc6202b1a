import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import experience_client
import mcp
import pytest
from anyio.from_thread import start_blocking_portal

from experiences.models import Experience, Run, Session
from experiences.services.operations import wheel
from tests.site.helpers import approved, draft, summarise_all

SOURCE = str(Path(experience_client.__file__).parents[1])
COMMAND = ["-m", "experience_client", "mcp"]


class Host:
    """The official client, called from a plain test."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def result(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def started(**environment):
    environment = os.environ | {"PYTHONPATH": SOURCE, "PYTHONIOENCODING": "cp1252"} | environment
    server = mcp.StdioServerParameters(command=sys.executable, args=COMMAND, env=environment)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server, read_timeout_seconds=60)) as client,
    ):
        yield Host(portal, client)


def test_one_run_id_ties_the_four_tools_together(serving, reviewer):
    item = approved(reviewer, tips=["先滚动到顶部"])
    approved(reviewer, "Rename a locked file", app="explorer", kind="pitfall", tips=["Close it first."])
    draft("Freeze the top row now")

    with started() as host:
        tools = host.portal.call(host.client.list_tools).tools
        assert {tool.name for tool in tools} == {
            "find_experiences",
            "make_plan",
            "submit_session",
            "report_outcome",
        }
        assert all(tool.description and tool.output_schema for tool in tools)
        assert all("description" in p for tool in tools for p in tool.input_schema["properties"].values())

        found = host.result("find_experiences", request="Freeze the top row", app="excel")
        assert [(e["id"], e["steps"], e["tips"]) for e in found["experiences"]] == [
            (item.pk, ["Click 'View'", "Click 'Freeze Panes'"], ["先滚动到顶部"])
        ]
        run_id = found["run_id"]
        plan = host.result("make_plan", request="Freeze the top row", run_id=run_id)
        assert (plan["run_id"], plan["steps"][0]["sources"]) == (run_id, [item.pk])
        session = {
            "run_id": run_id,
            "request": "打印工作表",
            "steps": [{"action": "click", "control": "打印"}],
            "outcome": "success",
        }
        assert "Stored as session" in host.result("submit_session", **session)["message"]
        assert "already" in host.result("submit_session", **session)["message"]

        other = host.result("find_experiences", request="Rename a locked file", app="explorer")
        assert [(e["steps"], e["warnings"]) for e in other["experiences"]] == [([], ["Close it first."])]
        host.result("report_outcome", run_id=other["run_id"], outcome="failure", steps=2)

        assert "The request is empty." in host.error("find_experiences", request=" ")
        assert "'success', 'failure'" in host.error("report_outcome", run_id=run_id, outcome="approved")

    stored, failed = Session.objects.get(), Run.objects.get(name=other["run_id"])
    assert (stored.request, stored.run.name, stored.run.retrievals.count()) == ("打印工作表", run_id, 2)
    assert (failed.outcome, failed.outcome_source, failed.steps) == ("failure", "agent", 2)
    summarise_all()
    assert Experience.objects.get(head__request="打印工作表").state == "pending"


@pytest.mark.parametrize(
    ("setting", "message"),
    [("key", "wrong or revoked"), ("address", "Go on without the library."), ("none", "No server is named")],
)
def test_a_bad_connection_is_a_readable_tool_error(setting, message, api, closed_url):
    environment = {
        "key": {"EXPERIENCE_KEY": "wrong"},
        "address": {"EXPERIENCE_URL": closed_url},
        "none": {"EXPERIENCE_URL": ""},
    }
    with started(**environment[setting]) as host:
        assert message in host.error("make_plan", request="Print")


def test_an_older_host_gets_only_protocol_on_standard_output():
    about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": about})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, *COMMAND], cwd=SOURCE, **pipes) as process:
        print(hello, file=process.stdin, flush=True)
        assert "run_id" in json.loads(process.stdout.readline())["result"]["instructions"]
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)


def test_without_the_extra_one_line_says_how_to_get_it(api, client, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError", "utf-8")
    done = subprocess.run(
        [sys.executable, *COMMAND],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), SOURCE])},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert f'pip install "experience-base-client[mcp] @ {api.url}/client/{wheel.file_name()}"' in done.stderr

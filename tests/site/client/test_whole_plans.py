import json

import pytest
from experience_client import Client, hooks, installation

from experiences.lesson import Blank
from experiences.models import Retrieval, Run
from tests.site.client.test_mcp import started
from tests.site.helpers import approved, with_blanks

pytestmark = pytest.mark.usefixtures("api")

REQUEST = 'Freeze the top row, then replace every "cat" with "dog", then order a pizza'
OLDER_ANSWERS = {
    "/api/v1/status": {
        "key": "k",
        "rag_experience": True,
        "top_k": 5,
        "save_experience": "ask",
        "approved": 1,
        "library_version": 1,
        "search_ready": True,
    },
    "/api/v1/plan": {
        "retrieval_id": 1,
        "steps": [{"text": "Save", "sources": [1]}],
        "tips": [],
        "generated_by": "built-in",
    },
}


@pytest.fixture
def two_lessons(serving, reviewer):
    replacing = with_blanks()
    replacing["plan"].append("Type '{count}' into 'Notes'")
    replacing["blanks"].append(Blank(name="count", example="12", source="the status bar"))
    return approved(reviewer), approved(reviewer, **replacing)


def test_the_client_gives_filled_steps_and_what_is_left(api, two_lessons):
    [found] = api.retrieve('Replace every "cat" with "dog"')
    assert (found.values, found.open) == ({"old text": "cat", "new text": "dog"}, ["count"])

    plan = api.plan(REQUEST, built_in=True)
    assert [(part.application, part.source) for part in plan.subtasks] == [
        ("EXCEL.EXE", two_lessons[0].pk),
        ("Notepad.exe", two_lessons[1].pk),
    ]
    assert (plan.complete, plan.open, plan.uncovered) == (False, ["count"], ["order a pizza"])
    assert "In Notepad.exe:\n3. Type 'cat' into 'Find'" in plan.as_prompt()


def test_the_mcp_tools_give_the_same(two_lessons):
    with started() as host:
        [found] = host.result("find_experiences", request='Replace every "cat" with "dog"')["experiences"]
        plan = host.result("make_plan", request=REQUEST)
    assert (found["steps"][0], found["open"]) == ("Type 'cat' into 'Find'", ["count"])
    assert (plan["complete"], plan["open"], plan["uncovered"]) == (False, ["count"], ["order a pizza"])
    assert plan["steps"][-1]["application"] == "Notepad.exe"


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_host_agent_is_told_the_subtasks(version, two_lessons, make_ufo, launch):
    ufo = make_ufo(version, SAVE_EXPERIENCE="auto")
    ufo.script(ufo.session(request=REQUEST))

    result = launch(ufo)

    assert result.returncode == 0, result.stderr
    advice, question = ufo.host_prompts[0]
    assert '1. In EXCEL.EXE: Freeze the top row\n2. In Notepad.exe: replace every "cat" with "dog"' in advice
    assert all(part in advice for part in ("steps: {count}", "the status bar", '"order a pizza"'))
    assert advice.startswith("<user_input>") == (version == 3)
    assert question.endswith("<Your response:>")
    assert {retrieval.run for retrieval in Retrieval.objects.all()} == {Run.objects.get()}


@pytest.mark.parametrize("off", [{"RAG_EXPERIENCE": False}, {"RAG_EXPERIENCE_RETRIEVED_TOPK": 0}])
def test_the_host_agent_follows_ufos_settings(off, two_lessons, make_ufo):
    library = hooks.Library(Client(), installation.inspect(make_ufo(2, **off).folder))
    assert library.subtasks(REQUEST, "run") == ""
    assert not Retrieval.objects.exists()


def test_the_host_agent_gets_nothing_while_the_server_is_switched_off(two_lessons, make_ufo, configure):
    configure(RAG_EXPERIENCE=False)
    library = hooks.Library(Client(), installation.inspect(make_ufo(2).folder))
    assert (library.subtasks(REQUEST, "run"), library.searching) == ("", True)


@pytest.mark.parametrize(
    "source", ["", "class HostAgent:\n    def message_constructor(*args, **kwargs):\n        return [PARTS]"]
)
def test_a_host_agent_of_another_shape_stops_nothing(source, two_lessons, make_ufo, launch):
    ufo = make_ufo(2, SAVE_EXPERIENCE="auto")
    ufo.write("ufo/agents/agent/host_agent.py", source.replace("PARTS", '{"content": []}'))
    if not source:
        basic = (ufo.folder / "ufo/module/basic.py").read_text("utf-8")
        ufo.write("ufo/module/basic.py", basic.replace("import HostAgent", "import *").replace("(2)", "(0)"))
    ufo.script()

    result = launch(ufo)

    assert result.returncode == 0, result.stderr
    assert "HostAgent" in result.stderr
    assert ufo.prompts[0]


def test_an_older_server_gives_plans_but_is_not_asked_for_the_host(api, fake_server, make_ufo):
    url, seen = fake_server(lambda asked: asked.reply(200, json.dumps(OLDER_ANSWERS[asked.path]).encode()))
    library = hooks.Library(Client(url, api.key), installation.inspect(make_ufo(2).folder))
    assert library.subtasks(REQUEST, "one") == library.subtasks(REQUEST, "two") == ""
    assert ([asked.path for asked in seen], library.searching) == (["/api/v1/status"], True)

    plan = library.client.plan(REQUEST)
    assert (plan.complete, plan.open, plan.subtasks, plan.steps[0].application) == (None, [], [], None)
    assert plan.as_prompt().endswith("\n1. Save")

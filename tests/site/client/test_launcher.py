import time
from threading import Event

import pytest
from experience_client import Client, hooks, installation, outbox
from experience_client.cli import main

from experiences.models import Retrieval, Run, Session
from experiences.services.desk import review
from tests import ufo_logs
from tests.site.client.stand_in import REQUEST
from tests.site.helpers import approved, with_blanks

pytestmark = pytest.mark.usefixtures("api")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_run_is_served_sent_and_judged_under_one_id(version, make_ufo, launch, serving, reviewer):
    approved(reviewer)
    approved(reviewer, "Freeze the first row")
    ufo = make_ufo(version, SAVE_EXPERIENCE="auto", RAG_EXPERIENCE_RETRIEVED_TOPK=1)
    ufo.script()

    result = launch(ufo, "--task", "a b")

    assert result.returncode == 0, result.stderr
    assert "arguments ['--task', 'a b']" in result.stdout
    first, *later = ufo.prompts
    assert later == [first, first]
    if version == 1:
        [example], [tips] = first
    else:
        [shown] = first
        example, tips = shown["Response"], shown["Tips"]
        assert shown["Request"] == REQUEST
    assert "Scroll to the top first." in tips
    assert (example["action"]["function"] if version == 3 else example["Function"]) == "click_input"
    run, session = Run.objects.get(), Session.objects.get()
    assert {retrieval.run for retrieval in Retrieval.objects.all()} == {session.run} == {run}
    assert (run.outcome, run.outcome_source) == ("success", "model")
    assert (session.name, session.save_answer, session.warnings) == ("任务", None, [])
    assert outbox.entries() == []


@pytest.mark.parametrize(
    ("version", "setting", "typed", "answers"),
    [
        (2, "ask", "y\n", [True]),
        (3, "ask", "n\n", []),
        (3, "ask", "", [None]),
        (1, None, "\n", []),
        (2, "always", "n\n", [True]),
        (2, "always_not", "n\n", [None]),
    ],
)
def test_saving_follows_ufos_setting_and_push_respects_it(version, setting, typed, answers, make_ufo, launch):
    ufo = make_ufo(version, SAVE_EXPERIENCE=setting, RAG_EXPERIENCE=False)
    ufo.script(ufo.session(request="冻结首行", verdict="no"))

    result = launch(ufo, typed=typed)
    assert result.returncode == 0, result.stderr
    assert "Set RAG_EXPERIENCE: True" in result.stderr
    assert main(["push", str(ufo.logs.rename(ufo.folder / "moved"))]) == 0

    assert [session.save_answer for session in Session.objects.all()] == answers
    assert Run.objects.get().outcome == "failure"


@pytest.mark.parametrize(("version", "end", "code"), [(2, "raise", 1), (3, "die", 9)])
def test_each_session_of_a_batch_is_sent_even_after_a_crash(version, end, code, make_ufo, launch, serving):
    ufo = make_ufo(version)
    ufo.script(ufo.session("t/1"), ufo.session("t/2", end=end, verdict=None), ufo.session("t/never"))

    assert launch(ufo, "-m", "batch_normal").returncode == code

    assert {s.name: s.run.outcome for s in Session.objects.all()} == {"1": "success", "2": "unknown"}
    assert [run.retrievals.exists() for run in Run.objects.all()] == [True, True]


def test_runs_that_share_a_folder_stay_apart(make_ufo, launch):
    ufo = make_ufo(2, SAVE_EXPERIENCE="ask", RAG_EXPERIENCE=False)
    folder = ufo_logs.write_run(ufo.logs / "任务", request="Before")
    ufo.script(ufo.session(request="Private"))
    launch(ufo, typed="n\n")
    ufo.script(ufo.session(request="Shared", verdict=None, screenshots=False))
    launch(ufo, typed="y\n")

    shared = Session.objects.get()
    assert (shared.request, shared.outcome) == ("Shared", "unknown")
    assert not shared.episodes.filter(steps__screenshot__isnull=False).exists()

    ufo_logs.write_run(folder, request="After", append=True)
    assert main(["push", str(ufo.logs)]) == 0
    sent = [(session.request, not session.run.name) for session in Session.objects.order_by("pk")]
    assert sent == [("Shared", False), ("Before", True), ("After", True)]


def test_push_recovers_a_run_whose_launcher_was_killed(make_ufo, launch):
    ufo = make_ufo(3, RAG_EXPERIENCE=False)
    ufo.script(ufo.session(end="die", verdict=None))
    assert launch(ufo, module=["experience_client.hooks"]).returncode == 9
    ufo_logs.write_run(ufo.logs / "任务", "C", "Plain UFO", append=True)

    assert main(["push", str(ufo.logs)]) == 0

    sent = {s.request: (bool(s.run.name), s.outcome) for s in Session.objects.all()}
    assert sent == {REQUEST: (True, "unknown"), "Plain UFO": (False, "success")}


def test_a_run_that_was_never_asked_about_is_not_pushed(make_ufo, launch):
    ufo = make_ufo(2, SAVE_EXPERIENCE="ask", RAG_EXPERIENCE=False)
    ufo.script(ufo.session(end="die"))
    launch(ufo, module=["experience_client.hooks"])

    main(["push", str(ufo.logs)])
    assert not Session.objects.exists()

    ufo.script(ufo.session("other", "Second"))
    launch(ufo, typed="y\nn\n")
    assert Session.objects.get().request == REQUEST


def test_a_hanging_server_is_waited_for_once_and_the_runs_are_sent_later(make_ufo, launch, fake_server):
    over = Event()
    url, seen = fake_server(lambda handler: over.wait())
    ufo = make_ufo(1, SAVE_EXPERIENCE="always")
    ufo.script(ufo.session("t/1"), ufo.session("t/2", "Another request"))

    result = launch(ufo, EXPERIENCE_URL=url)
    over.set()

    assert result.returncode == 0
    assert [request.path for request in seen if request.command == "POST"] == []
    assert [len(parts) for parts in ufo.host_prompts] == [1] * 4
    assert ufo.prompts == [[[], []]] * 6
    assert result.stderr.count("did not answer within 2 s") == 1
    assert main(["push", str(ufo.logs)]) == 0
    assert [(s.save_answer, s.run.outcome) for s in Session.objects.all()] == [(True, "success")] * 2


def test_answers_are_cached_within_a_run_until_a_recall_can_reach_them(
    make_ufo, serving, reviewer, monkeypatch
):
    item = approved(reviewer)
    library = hooks.Library(Client(), installation.inspect(make_ufo(2).folder))
    monkeypatch.setattr(hooks, "CACHE_SECONDS", 1000)

    library.records(REQUEST, "excel", 5, "one")[0]["example"].clear()
    assert library.records(REQUEST, "excel", 5, "one")[0]["example"]
    assert Retrieval.objects.count() == 1
    assert library.records(REQUEST, "winword", 5, "one") == []

    review.suspend(item, by=reviewer, reason="Wrong")
    assert library.records(REQUEST, "excel", 5, "two") == []
    monkeypatch.setattr(hooks, "CACHE_SECONDS", 0)
    assert library.records(REQUEST, "excel", 5, "one") == []


def test_one_requests_values_never_reach_another(make_ufo, serving, reviewer, monkeypatch):
    approved(reviewer, **with_blanks())
    library = hooks.Library(Client(), installation.inspect(make_ufo(2).folder))
    monkeypatch.setattr(hooks, "CACHE_SECONDS", 1000)

    for value in ("cat", "Cat", "dog", "cat"):
        request = f'Replace every "{value}" with "bird"'
        [record] = library.records(request, "notepad", 5, "one")
        assert record["example"]["Args"] == {"text": value}
        assert request in library.subtasks(request, "one")


def test_one_refused_request_is_no_outage(make_ufo, serving, reviewer):
    approved(reviewer)
    library = hooks.Library(Client(), installation.inspect(make_ufo(2).folder))
    assert library.records("long " * 5000, "excel", 5, "run") == []
    assert len(library.records(REQUEST, "excel", 500, "run")) == 1


def test_searching_resumes_when_the_server_is_back(api, make_ufo, serving, reviewer, closed_url, monkeypatch):
    approved(reviewer)
    monkeypatch.setattr(hooks, "RECONNECT_SECONDS", 0.01)
    library = hooks.Library(Client(closed_url, api.key), installation.inspect(make_ufo(2).folder))
    assert library.records(REQUEST, "excel", 5, "one") == []

    library.client = api
    for _ in range(3000):
        if library.searching:
            break
        time.sleep(0.01)
    assert len(library.records(REQUEST, "excel", 5, "two")) == 1


def test_the_wrong_folder_is_named(capsys):
    assert main(["ufo"]) == 1
    assert "UFO is not in" in capsys.readouterr().err

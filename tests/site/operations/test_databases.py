"""What SQLite forgives and PostgreSQL does not: NUL, long values, null order and real concurrency."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.utils import timezone

from experiences.models import AgentKey, Decision, Episode, Experience, Library, Run, Session, User
from experiences.services import accounts, hosts
from experiences.services.desk import drafting, queue, save_policy
from experiences.services.errors import Refused
from experiences.services.feedback import recall
from experiences.services.operations import overview
from tests.site.helpers import PASSWORD, Agent, approved, draft, form_data, summarise_all, taught

AWKWARD = pytest.mark.parametrize("text", ["a\0b", "长" * 3000, "ß" * 200], ids=["NUL", "long", "expanding"])
committing = pytest.mark.django_db(transaction=True)
postgresql_only = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer")


def at_once(*jobs):
    """What each job returned, or its refusal."""
    start = threading.Barrier(len(jobs))

    def run(job):
        with closing(connection):
            connection.ensure_connection()
            start.wait()
            try:
                return job()
            except Refused as refusal:
                return refusal

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def session_body(request="Freeze the top row", **fields):
    return {"request": request, "steps": [{"action": "click", "control": "View"}], "save": True} | fields


@AWKWARD
def test_awkward_text_from_an_agent_is_stored_or_refused(agent, reviewer, embedder, text):
    approved(reviewer)
    step = {"action": text, "control": text, "app": text, "args": {text: text}, "error": text}
    assert agent.post("sessions", **session_body(text, app=text, steps=[step])).status_code == 200
    log = SimpleUploadedFile(f"{text}.json", b'{"steps": [{"action": "click"}]}')
    answers = [
        agent.http.post("/api/v1/sessions", {"file": log, "request": text}),
        agent.post("sessions", **session_body(run_id=text)),
        agent.post("retrieve", request=text, app=text),
        agent.post("retrieve", request="Freeze the top row", app=text, run_id=text),
        agent.post("outcomes", run_id=text, outcome="success"),
    ]
    assert {answer.status_code for answer in answers} <= {200, 422}
    summarise_all()
    assert not Episode.objects.failed().exists()
    assert Experience.objects.in_queue().exists()


@AWKWARD
def test_awkward_text_in_a_form_is_stored_or_refused(client, as_user, admin, agent, embedder, text):
    run = taught(agent).run
    waiting, served, desk = Experience.objects.get(), approved(admin, "Other"), as_user(admin)
    page = waiting.get_absolute_url()
    posts = [
        (page, form_data(waiting, action="save", applications=text, tip=[text], plan=[text], wording=[text])),
        (served.get_absolute_url(), form_data(served, action="suspend", suspend_reason=text)),
        (f"{page}comment/", {"text": text}),
        (f"/runs/{run.pk}/outcome/", {"outcome": "failure", "reason": text}),
        ("/try/should-find/", {"experience": waiting.pk, "wording": text}),
        ("/review/decide/", {"item": f"{(other := draft('Third')).pk}:{other.version}", "reason": text}),
        ("/agents/", {"name": text}),
        ("/settings/people/", {"name": text, "role": text}),
        ("/settings/", {"SAVE_EXPERIENCE": text, "EXPERIENCE_WEBHOOK_URL": f"http://{text}"}),
        ("/sessions/import/", {"request": text, "file": SimpleUploadedFile("a.json", b'{"steps": [{}]}')}),
    ]
    assert all(desk.post(path, data).status_code < 500 for path, data in posts)
    query = dict.fromkeys(["q", "app", "key", "approver", "kind", "state", "actor", "verb", "outcome"], text)
    for path in ("/library/", "/sessions/", "/review/", "/review/activity/", "/library/suspend/", "/try/"):
        assert desk.get(path, query).status_code == 200, path
    for name in (text, "admin"):
        refused = client.post("/login/", {"username": name, "password": text, "other": text})
        assert refused.status_code == 200
    assert Decision.objects.filter(verdict__in=["suspended", "rejected"]).count() == 2


def test_a_machine_that_was_never_heard_from_is_listed_first():
    long_ago = timezone.now() - timedelta(days=9)
    quiet, never = Agent("quiet").key, Agent("never").key
    AgentKey.objects.update(created_at=long_ago)
    AgentKey.objects.filter(pk=quiet.pk).update(last_seen_at=long_ago)
    assert list(overview.silent_machines()) == [never, quiet]


@committing
def test_a_runs_upload_retrievals_and_outcome_may_all_come_at_once(agent, reviewer, embedder):
    approved(reviewer)
    for number in range(8):
        run = {"run_id": f"run-{number}"}
        new = run | {"app": f"program-{number}"}
        if number % 2:
            agent.post("outcomes", outcome="unknown", **run)
        answers = at_once(
            *[lambda new=new: agent.post("sessions", **session_body(**new))] * 2,
            *[lambda new=new: agent.post("retrieve", request="Freeze the top row", **new)] * 2,
            lambda run=run: agent.post("outcomes", outcome="success", **run),
        )
        assert [answer.status_code for answer in answers] == [200] * 5
    assert Session.objects.count() == Run.objects.filter(outcome="success", shown="recorded").count() == 8


@committing
def test_workers_never_claim_the_same_episode(agent):
    for number in range(4):
        agent.post("sessions", **session_body(f"Task {number}"))
    claimed = [episode.pk for episode in at_once(*[drafting.claim] * 6) if episode]
    assert sorted(claimed) == sorted(Episode.objects.values_list("pk", flat=True))


@committing
def test_two_people_recall_the_same_experiences_at_once(reviewer, admin):
    for number in range(3):
        approved(reviewer, f"Task {number}")
    lists = {user: list(Experience.objects.order_by("pk")) for user in (reviewer, admin)}
    done = at_once(*[lambda u=u: recall.suspend_all(lists[u], by=u, reason="Bad") for u in lists])
    assert done == list(lists.values())
    assert Decision.objects.filter(verdict="suspended").count() == 3


@committing
def test_reviewers_who_swap_items_at_once_hold_one_each(reviewer, admin):
    items = [draft("One"), draft("Two")]
    for _ in range(5):
        for item, user in zip(items, (admin, reviewer), strict=True):
            Experience.objects.filter(pk=item.pk).update(claimed_by=user, claimed_until=timezone.now())
        claims = at_once(lambda: queue.claim(items[0], reviewer), lambda: queue.claim(items[1], admin))
        assert claims == [True, True]


@committing
def test_two_hosts_links_make_one_first_admin():
    links = [accounts.find_link(accounts.make_link(None).split("/")[2]) for _ in range(2)]
    at_once(*[lambda link=link: accounts.add_first_admin(link, f"a{link.pk}", PASSWORD) for link in links])
    assert User.objects.count() == 1


@committing
@postgresql_only
def test_an_import_under_way_does_not_overwrite_a_persons_answer(agent, reviewer):
    agent.post("sessions", **session_body(save=None))

    def answer():
        with closing(connection):
            save_policy.answer(Session.objects.all(), save=False, by=reviewer)

    person = threading.Thread(target=answer)
    with transaction.atomic():  # As an import does.
        Library.lock()
        session = Session.objects.get()
        person.start()
        person.join(0.5)
        session.save()
    person.join()
    assert Session.objects.get().save_answer is False


@committing
@postgresql_only
def test_hosts_take_turns():
    inside = threading.Barrier(2, timeout=0.3)

    def job():
        with hosts.one_at_a_time("job"), pytest.raises(threading.BrokenBarrierError):
            inside.wait()

    at_once(job, job)

import gzip
import re
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.db import connection

from experiences.lesson import Tip
from experiences.likeness import Route
from experiences.models import Event, Experience, Retrieval, Revision, Screenshot, Session, Vector
from experiences.services import activity
from experiences.services.desk import changes, folding, review
from experiences.services.errors import Refused
from experiences.services.feedback import outcomes, recall
from experiences.services.intake import erasing, files
from experiences.services.retrieval import runs, vectors
from tests.site.helpers import approved, command, import_folder, summarise_all, taught
from tests.ufo_logs import Step, Subtask, write_run

PRIVATE = "Zanzibar"
STEPS = [Step("set_edit_text", "Name", {"text": PRIVATE}), Step(control=f"{PRIVATE} tab"), Step()]


def tables_saying(word):
    return {
        m.__name__ for m in apps.get_models() if word.casefold() in str(list(m.objects.values())).casefold()
    }


def stored(home):
    return [path for path in (home / "files").rglob("*") if path.is_file()]


def private_run(folder, subtasks=1, **options):
    tasks = [Subtask(f"Write to {PRIVATE}, part {n}", steps=STEPS) for n in range(subtasks)]
    return write_run(folder / "task", request=f"Tell {PRIVATE} the news", subtasks=tasks, **options)


def of(session):
    return Experience.objects.get(revisions__number=1, revisions__episode__session=session)


@pytest.mark.django_db(transaction=True)
def test_nothing_of_it_is_left_in_any_table_or_file(agent, admin, home, tmp_path, embedder):
    served = approved(admin)
    asked = f"How to reach {PRIVATE}"
    runs.record(agent.key, "run-1", asked, "", [(served.live, 0.9)])
    runs.record(agent.key, "", f"Tell {PRIVATE} the news", "", [])
    runs.record(agent.key, "", "Something else", "", [])
    vectors.for_texts([asked, served.live.request], embedder)
    folder = private_run(tmp_path, subtasks=2)
    log = (folder / "response.log").read_bytes()
    for copy in (b"".join(log.splitlines(keepends=True)[:2]), log):  # It grows, which leaves an older log.
        (folder / "response.log").write_bytes(copy)
        agent.upload(folder, run_id="run-1")
    summarise_all()
    session = Session.objects.get()
    draft = Experience.objects.in_queue().first()
    activity.comment(draft, f"Who is {PRIVATE}?", by=admin)
    review.reject(draft, by=admin, seen=draft.version, reason=f"Names {PRIVATE}")
    outcomes.correct(session.run, "success", by=admin, reason=f"{PRIVATE} got it")
    files.thumbnail_of(Screenshot.objects.first())
    assert tables_saying(PRIVATE) >= {"Session", "Step", "Revision", "Decision", "Event", "Run", "Retrieval"}

    erasing.erase(session, by=admin)

    assert tables_saying(PRIVATE) == set()
    assert stored(home) == []
    assert Vector.objects.count() == 1 and vectors.known([served.live.request], embedder)
    assert Experience.objects.get() == served
    assert served.exposures.get().run.name == "run-1"
    assert agent.key.retrievals.get().request == "Something else"
    assert Event.objects.latest("pk").detail == f"Erased session {session.pk}."
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        assert not [
            p for p in database.parent.glob(f"{database.name}*") if PRIVATE.encode() in p.read_bytes()
        ]


@pytest.mark.parametrize("lines", [2, 4, 5], ids=["older", "same", "longer"])
def test_sending_it_again_does_not_bring_it_back(lines, agent, admin, home, tmp_path):
    folder = private_run(tmp_path)
    log = (folder / "response.log").read_bytes().splitlines(keepends=True)
    (folder / "response.log").write_bytes(b"".join(log[:4]))
    agent.upload(folder)
    erasing.erase(Session.objects.get(), by=admin)

    (folder / "response.log").write_bytes(b"".join(log[:lines]))
    answer = agent.upload(folder)

    assert (answer.status_code, len(answer.json()["unchanged"])) == (200, 1)
    assert not Session.objects.exists() and stored(home) == []


def test_another_attempt_that_begins_alike_is_taken(agent, admin):
    erasing.erase(taught(agent, controls=["View"], save=False), by=admin)
    assert taught(agent, controls=["View", "Freeze Panes"], save=False).step_count == 2


@pytest.mark.parametrize("is_same_session", [True, False])
def test_erasing_in_the_middle_of_an_import(is_same_session, admin, home, tmp_path, monkeypatch):
    import_folder(private_run(tmp_path))
    first = Session.objects.get()
    monkeypatch.setattr(runs, "infer_shown", lambda record: erasing.erase(first, by=admin) and None)
    import_folder(private_run(tmp_path / "again", subtasks=1 if is_same_session else 2))
    if is_same_session:
        assert not Session.objects.exists() and stored(home) == []
    else:
        second = Session.objects.get()
        assert len([files.read_original(log) for log in second.originals.all()]) == 3
        assert all(step.screenshot.read() for e in second.episodes.all() for step in e.steps.all())


def test_files_shared_with_another_session_stay(admin, home, tmp_path):
    import_folder(write_run(tmp_path / "a", subtasks=[Subtask(steps=STEPS)]))
    import_folder(write_run(tmp_path / "b"))
    first, second = Session.objects.order_by("pk")

    erasure = erasing.erase(first, by=admin)

    assert (len(erasure.screenshots), erasure.shared_screenshots) == (1, 3)
    assert all(step.screenshot.read() for step in second.episodes.get().steps.all())
    logs = [gzip.decompress(path.read_bytes()) for path in stored(home) if path.suffix == ".gz"]
    assert sorted(logs) == sorted(files.read_original(log) for log in second.originals.all())


def test_approved_text_stays_and_the_draft_behind_it_goes(agent, admin, as_user, embedder, configure):
    configure(RAG_EXPERIENCE=True)
    session = taught(agent, f"Freeze the top row for {PRIVATE}", controls=["View", PRIVATE, "Freeze Panes"])
    item = of(session)
    clean = item.current.lesson.changed(
        first_step={}, request="Freeze the top row", wordings=[], plan=["Click 'View'"], tips=[]
    )
    item = review.approve(item, by=admin, seen=item.version, edited=clean)
    assert agent.retrieve("Freeze the top row")
    browser, url = as_user(admin), f"/sessions/{session.pk}/erase/"
    assert url in browser.get(session.get_absolute_url()).text
    assert item.get_absolute_url() in browser.get(url).text.partition('id="stays"')[2]

    done = browser.post(url, follow=True)

    assert f"stays in experience {item.pk}." in done.text
    assert tables_saying(PRIVATE) == set()
    assert [found["plan"] for found in agent.retrieve("Freeze the top row")] == [["Click 'View'"]]
    assert browser.get(item.get_absolute_url()).status_code == 200
    assert browser.post(url).status_code == 404
    assert list(recall.matching(key=agent.key.name)) == [item]


def test_a_proposal_from_it_is_withdrawn_with_what_was_built_on_it(agent, admin, embedder):
    item = of(taught(agent))
    item = review.approve(item, by=admin, seen=item.version)
    session = taught(agent, controls=["View", f"!{PRIVATE}", "Freeze Panes"])
    item.refresh_from_db()
    assert item.has_proposal and PRIVATE in str(item.current.content)
    other = taught(agent, save=False, controls=["Other"]).episodes.get()
    more = item.current.lesson.changed(tips=[*item.current.lesson.tips, Tip(text="Scroll up first.")])
    route = item.current.route.joined_with(Route.of(other.to_record()))
    changes.propose(
        item, more, changes.Authorship(Revision.Origin.BUILTIN, episode=other, route=route), seen=None
    )

    erasure = erasing.erase(session, by=admin)

    assert (erasure.trimmed, erasure.staying) == ([item], [])
    assert tables_saying(PRIVATE) == set()
    item.refresh_from_db()
    assert (item.current.lesson.tip_texts[-1], item.live.number, item.session_count) == (
        "Scroll up first.",
        1,
        1,
    )


@pytest.mark.parametrize("state", ["pending", "rejected"])
@pytest.mark.parametrize("erased", [0, 1], ids=["face", "member"])
def test_the_rest_of_its_group_goes_on(erased, state, agent, admin, embedder, desk):
    requests = ["Freeze the top row", "Please freeze the top row", "Freeze the top row now"]
    requests[erased] = "Kindly freeze the top row"
    sessions = [taught(agent, request) for request in requests]
    face = Experience.objects.in_queue().get()
    assert face == of(sessions[0]) and face.session_count == 3
    if state == "rejected":
        review.reject(face, by=admin, seen=face.version, reason="No")

    erasing.erase(sessions[erased], by=admin)

    assert tables_saying("Kindly") == set()
    face = Experience.objects.get(folded_into=None)
    assert (face.state, face.session_count, face.members.count()) == (state, 2, 1)
    assert Experience.objects.in_queue().exists() == (state == "pending")
    assert desk.get(face.get_absolute_url()).status_code == 200


@pytest.mark.parametrize("is_target", [True, False])
def test_a_merge_is_taken_apart(is_target, agent, admin, embedder):
    session = taught(agent, f"Email {PRIVATE}", controls=[f"!{PRIVATE}", "Send"])
    ours, theirs = of(session), of(taught(agent))
    other, into = (theirs, ours) if is_target else (ours, theirs)
    folding.merge(other, into, by=admin, seen=other.version)

    erasing.erase(session, by=admin)

    assert tables_saying(PRIVATE) == set()
    left = Experience.objects.in_queue().get()
    assert (left, left.state, left.session_count, left.current.lesson) == (
        theirs,
        "pending",
        1,
        theirs.current.lesson,
    )


def test_only_an_admin_may(agent, reviewer, desk):
    session = taught(agent, save=False)
    assert "/erase/" not in desk.get(session.get_absolute_url()).text
    assert desk.post(f"/sessions/{session.pk}/erase/").status_code == 403
    with pytest.raises(Refused, match="not an admin"):
        erasing.erase(session, by=reviewer)
    assert Session.objects.exists()


def test_the_command_erases_only_when_told_yes(agent, admin, embedder):
    session = taught(agent)
    draft = of(session)
    with pytest.raises(CommandError, match="Nothing was erased"):
        command("erase_session", session.pk, "--as", "admin")
    assert re.search(
        rf"Drafts that go with it: {draft.pk}\.",
        command("erase_session", session.pk, "--as", "admin", "--yes"),
    )
    with pytest.raises(CommandError, match=f"no session {session.pk}"):
        command("erase_session", session.pk, "--as", "admin", "--yes")


def test_erasing_an_imported_session_takes_the_same_request_from_any_machine(agent, admin, tmp_path):
    import_folder(write_run(tmp_path / "task", request="Pay the Marlowe invoice"))
    agent.retrieve("Pay the Marlowe invoice"), agent.retrieve("Something else")
    erasing.erase(Session.objects.get(), by=admin)
    assert [retrieval.request for retrieval in Retrieval.objects.all()] == ["Something else"]

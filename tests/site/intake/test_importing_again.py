"""What an import says, and leaves alone, when the session is there already or was."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiences.models import Episode, Experience, Session
from experiences.services.desk import review
from experiences.services.intake import erasing
from tests.site.helpers import command, import_folder, summarise_all, taught, zipped
from tests.ufo_logs import Step, Subtask, write_run

THREE_STEPS = [Subtask(steps=[Step(control=name) for name in "ABC"])]


def drop(browser, folder, **fields):
    file = SimpleUploadedFile("logs.zip", zipped(folder))
    return browser.post("/sessions/import/", {"file": file, **fields}).json()


def said(answer):
    return " ".join(map(str, answer.context["messages"]))


def test_an_erased_session_is_called_erased(tmp_path, desk, admin):
    folder = write_run(tmp_path / "task")
    drop(desk, folder)
    [known] = drop(desk, folder)["known"]
    assert (known["id"], known["note"]) == (Session.objects.get().pk, "Already here.")
    erasing.erase(Session.objects.get(), by=admin)
    [known] = drop(desk, folder)["known"]
    assert known["id"] is None and "was erased" in known["note"]
    assert "was erased" in command("import_sessions", folder)
    assert list(command("import_sessions", folder, "--json")) == [
        "imported",
        "updated",
        "unchanged",
        "failed",
    ]


def test_save_them_all_leaves_an_earlier_dont_save(tmp_path, desk):
    folder = write_run(tmp_path / "task", verdict="no")
    [pk] = drop(desk, folder)["unanswered"]
    desk.post(f"/sessions/{pk}/save/", {"save": "no"})
    assert "Don't save" in drop(desk, folder, save="on")["known"][0]["note"]
    assert "Don't save" in command("import_sessions", folder, "--save")
    assert desk.post("/sessions/import/", {"save": "on", "sessions": pk}).json()["saved"] == 0
    assert (Session.objects.get().save_answer, Episode.objects.get().state) == (False, "unsaved")


def test_save_them_all_afterwards_saves_only_those_dropped(tmp_path, desk):
    import_folder(write_run(tmp_path / "other", request="Other", verdict="no"))
    [pk] = drop(desk, write_run(tmp_path / "task", verdict="no"))["unanswered"]
    assert desk.post("/sessions/import/", {"save": "on", "sessions": f"{pk},x"}).json()["saved"] == 1
    episode = Episode.objects.awaiting_summary().get()
    assert (episode.session_id, episode.released) == (pk, False)


def run_without(folder, *numbers, **fields):
    write_run(folder, subtasks=THREE_STEPS, **fields)
    for number in numbers:
        (folder / f"action_step{number}.png").unlink()
    return folder


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        ((1, 2), (), 0),
        ((1, 2), (2,), 1),
        ((1,), (2,), 0),
        ((1, 2), (2, 3), 1),
        ((1,), (1, 2), 1),
        ((), (1,), 0),
    ],
)
def test_a_warning_counts_the_screenshots_that_are_still_missing(tmp_path, first, second, left):
    import_folder(run_without(tmp_path / "task", *first))
    report = import_folder(run_without(tmp_path / "task", *second))
    expected = [f"No screenshot for {left} of 3 steps."] if left else []
    assert Session.objects.get().warnings == expected
    assert all(each["warnings"] == expected for each in report.updated)


def test_a_repair_ends_its_own_warning_and_no_other(tmp_path):
    folder = run_without(tmp_path / "task")
    (folder / "action_step1.png").write_bytes(b"not an image")
    (folder / "evaluation.log").write_text('{"reason": "cut')
    import_folder(folder)
    assert len(Session.objects.get().warnings) == 2
    import_folder(run_without(folder, verdict=None))
    [warning] = Session.objects.get().warnings
    assert "evaluation.log" in warning
    import_folder(run_without(folder))
    assert Session.objects.get().warnings == []


def test_dont_save_says_what_stays(agent, desk, reviewer):
    session = taught(agent)
    url = f"/sessions/{session.pk}/save/"
    page = desk.post(url, {"save": "no"}, follow=True)
    assert "1 draft still waits in Review" in said(page) and "not summarised" not in said(page)
    assert "1 draft still waits in Review" in desk.get(session.get_absolute_url()).text
    item = Experience.objects.get()
    review.approve(item, by=reviewer, seen=item.version)
    assert "1 approved experience is still served" in said(desk.post(url, {"save": "no"}, follow=True))
    assert "summarised already" in said(desk.post(url, {"save": "yes"}, follow=True))


def test_dont_save_before_any_draft(agent, desk):
    agent.post("sessions", request="Open it", steps=[{"action": "open"}], outcome="success")
    page = desk.post(f"/sessions/{Session.objects.get().pk}/save/", {"save": "no"}, follow=True)
    summarise_all()
    assert (said(page), Experience.objects.count()) == ("Kept, but not summarised.", 0)


def test_a_long_request_can_be_read_in_full(tmp_path, desk):
    subtasks = [Subtask("Then " * 60 + "the subtask ends."), Subtask("Print it", "word")]
    import_folder(write_run(tmp_path / "task", request="Go on " * 80 + "to <the> end.", subtasks=subtasks))
    page = desk.get(Session.objects.get().get_absolute_url()).text
    assert "Go on " * 80 + "to &lt;the&gt; end." in page and "the subtask ends." in page

import pytest
from django.core.management import CommandError
from django.db import connection

from experiences.models import Episode, Event, Experience, Revision, Session
from experiences.services.desk import review
from experiences.services.intake import files
from tests.site.helpers import command, import_folder, summarise_all, taught
from tests.site.intake.test_rereading import arena, chat, write
from tests.ufo_logs import Subtask, write_run

pytestmark = pytest.mark.usefixtures("embedder")


def replace_request(path, text, *more):
    report = command("import_sessions", path, "--replace-request", text, "--save", "--json", *more)
    summarise_all()
    return report


def drafts():
    return [each.current.request for each in Experience.objects.in_queue()]


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_correction_outlasts_sending_again_growth_and_rereading(is_stored, tmp_path):
    write(log := tmp_path / "chat.json", chat("Close the ticket", "rm a"))
    if is_stored:
        import_folder(log, save=True), summarise_all()
    report = replace_request(log, "删除旧文件")
    assert [each["request"] for each in report["updated" if is_stored else "imported"]] == ["删除旧文件"]
    assert replace_request(log, "删除旧文件")["unchanged"] and import_folder(log, request="Other").unchanged
    write(log, chat("Close the ticket", "rm a", "rm b"))
    (updated,) = import_folder(log).updated
    assert updated["request"] == updated["episodes"][0]["request"] == "删除旧文件"
    assert "0 changed" in command("reread_sessions", "--all")
    summarise_all()
    assert (Session.objects.get().step_count, drafts()) == (2, ["删除旧文件"])
    assert Event.objects.get(verb="renamed").detail == "“Close the ticket” is now “删除旧文件”."


def test_a_request_that_was_given_by_hand_is_corrected_in_place(tmp_path):
    arena(logs := tmp_path / "logs")
    import_folder(logs, request="Open the menu")
    for text in ("Open the File menu", "Open the Edit menu"):
        replace_request(logs, text)
        assert Session.objects.get().request == text
    assert import_folder(logs, request="Open the menu").unchanged


def test_screenshots_are_stored_before_the_write_lock_is_taken(tmp_path, monkeypatch):
    depths, store = [], files.store_screenshot

    def watched(*arguments):
        depths.append(len(connection.atomic_blocks))
        return store(*arguments)

    monkeypatch.setattr(files, "store_screenshot", watched)
    replace_request(write_run(tmp_path / "task"), "Write a note")
    assert set(depths) == {len(connection.atomic_blocks)}


def test_several_sessions_are_refused_and_nothing_is_stored(tmp_path, home):
    write(log := tmp_path / "chats.jsonl", chat("List the files", "ls"), chat("Show the date", "date"))
    for text, cause in (("Anything", "hold several"), (" ", "is empty")):
        with pytest.raises(CommandError, match=cause):
            replace_request(log, text)
    assert not Session.objects.exists() and not (home / "files").exists()


def test_the_only_subtask_follows_and_secrets_are_masked(tmp_path):
    secret = "sk-" + "a1B2c3D4" * 5
    replace_request(write_run(tmp_path / "task"), f"Save the key {secret} in a note")
    assert drafts()[0].startswith("Save the key") and "0 changed" in command("reread_sessions", "--all")
    assert secret not in str([*Revision.objects.values("content"), *Event.objects.values("detail")])


def test_the_page_corrects_one_episode(desk, tmp_path):
    folder = write_run(tmp_path / "task", subtasks=[Subtask(), Subtask("Do the rest", "winword.exe")])
    import_folder(folder, save=True), summarise_all()
    first, second = Episode.objects.all()
    draft = first.evidence.get().experience
    desk.post(f"/sessions/{first.session_id}/request/", {"episode": second.pk, "request": "Sign the letter"})
    assert import_folder(folder).unchanged and "0 changed" in command("reread_sessions", "--all")
    summarise_all()
    assert [each.request for each in Episode.objects.all()] == [first.request, "Sign the letter"]
    assert sorted(drafts()) == ["Sign the letter", draft.current.request]
    assert first.evidence.get().experience.head == draft.head


def test_approved_text_gets_a_proposal(desk, agent, reviewer):
    session, item = taught(agent), Experience.objects.get()
    item = review.approve(item, by=reviewer, seen=item.version)
    desk.post(f"/sessions/{session.pk}/request/", {"request": "Pin the header row"})
    summarise_all()
    assert (drafts(), list(Revision.objects.servable())) == (["Pin the header row"], [item.live])


def test_a_run_that_is_corrected_leaves_its_group(desk, agent):
    session, _ = taught(agent), taught(agent)
    desk.post(f"/sessions/{session.pk}/request/", {"request": "Print the invoice"})
    summarise_all()
    assert sorted(drafts()) == ["Freeze the top row", "Print the invoice"]
    assert [each.session_count for each in Experience.objects.all()] == [1, 1]


def test_a_correction_made_after_dont_save_is_proposed_once_it_is_saved(desk, agent, reviewer):
    session, item = taught(agent), Experience.objects.get()
    review.approve(item, by=reviewer, seen=item.version)
    desk.post(f"/sessions/{session.pk}/save/", {"save": "no"})
    desk.post(f"/sessions/{session.pk}/request/", {"request": "Pin the header row"})
    summarise_all()
    assert drafts() == []
    desk.post(f"/sessions/{session.pk}/save/", {"save": "yes"})
    summarise_all()
    assert drafts() == ["Pin the header row"]

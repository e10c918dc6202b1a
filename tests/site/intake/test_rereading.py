"""Another reading in place of the stored one, and sessions that are read again from their kept logs."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone

from experiences.models import Episode, Event, Experience, Revision, Screenshot, Session, Step
from experiences.readers import read_path
from experiences.readers.records import Action, Attachment, EpisodeRecord, SessionRecord, StepRecord
from experiences.services.desk import review, save_policy
from experiences.services.feedback import outcomes
from experiences.services.intake import erasing, files, ingest, request_corrections, rereading, retention
from tests.site.helpers import command, import_folder, summarise_all
from tests.ufo_logs import png, write_run

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = ("Freeze the top row", "View", "Freeze Panes")
PRINT = ("Print the invoice", "File", "Print")


def reading(*episodes, pictured=False):
    """Each episode is a request, then the controls that were clicked."""

    def step(control):
        picture = Attachment(control, lambda: png(control)) if pictured else None
        return StepRecord([Action("click", control=control, result=control)], "excel", screenshot=picture)

    read = [EpisodeRecord(ask, "", list(map(step, clicks)), "success", "agent") for ask, *clicks in episodes]
    return SessionRecord("log", "log", "plain", read[0].request, ["a" * 16], read, "success", "agent")


def stored(*episodes, save=True):
    ingest.import_records([reading(*episodes, pictured=True)], ingest.Delivery(save=save))
    summarise_all()
    return Session.objects.get()


def reread(*episodes):
    with transaction.atomic():
        changes = rereading.replace_reading(Session.objects.get(), reading(*episodes), {})
    summarise_all()
    return changes


def queue():
    return sorted(
        (each.current.request, len(each.current.lesson.plan)) for each in Experience.objects.in_queue()
    )


def pictures():
    steps = Step.objects.order_by("episode__position", "number")
    return [step.screenshot and step.screenshot.read() for step in steps]


def approve(item, by):
    return review.approve(item, by=by, seen=item.version)


def test_a_split_episode_gets_two_drafts_and_keeps_its_screenshots():
    stored((*FREEZE, *PRINT[1:]))
    assert "Episodes: 1 before, 2 now." in str(reread(FREEZE, PRINT))
    assert queue() == [(FREEZE[0], 2), (PRINT[0], 2)]
    assert pictures() == [png(name) for name in ("View", "Freeze Panes", "File", "Print")]
    assert not reread(FREEZE, PRINT)


def test_an_unchanged_episode_keeps_its_row_and_draft_when_it_moves():
    stored(FREEZE, PRINT)
    draft = Experience.objects.get(head__request=PRINT[0])
    reread(PRINT)
    kept = Experience.objects.get()
    assert (kept.pk, kept.version, kept.current.episode) == (draft.pk, draft.version, Episode.objects.get())
    assert (Episode.objects.get().position, pictures()) == (0, [png("File"), png("Print")])


@pytest.mark.parametrize("ending", ["erased", "expired"])
def test_a_screenshot_that_loses_its_step_stays_with_the_session(ending, desk, admin, configure):
    session = stored((FREEZE[0], "View", "Help", "Freeze Panes"), save=False)
    assert "without a step: 0 before, 1 now" in str(reread((FREEZE[0], "Home", "View", "Freeze Panes")))
    assert not reread((FREEZE[0], "Home", "View", "Freeze Panes"))
    assert pictures() == [None, png("View"), png("Freeze Panes")]
    Screenshot.objects.update(sent_at=timezone.now() - timedelta(days=9))
    configure(EXPERIENCE_SCREENSHOT_DAYS=0)
    list(retention.sweep())
    spare = session.spare_screenshots.get().screenshot
    assert spare.read() == png("Help") and spare.pk in desk.get(session.get_absolute_url()).text

    if ending == "erased":
        erasing.erase(session, by=admin)
    else:
        configure(EXPERIENCE_SCREENSHOT_DAYS=5)
        list(retention.sweep())
    assert not Screenshot.objects.exists() and not default_storage.exists(spare.file_name)


def test_a_correction_goes_with_the_episode_that_it_is_half_of():
    session = stored(FREEZE, PRINT)
    request_corrections.correct_episode(session.episodes.last(), "Pin the header and print")
    reread((*FREEZE, *PRINT[1:]))
    assert queue() == [("Pin the header and print", 4)]
    assert not reread((*FREEZE, *PRINT[1:]))


@pytest.mark.parametrize("clicks", [("View", "Freeze Panes", "Print"), ("View", "Freeze Panes")])
def test_a_correction_that_loses_its_episode_is_kept_as_a_warning(clicks):
    session = stored(FREEZE, (PRINT[0], "Print"))
    request_corrections.correct_episode(session.episodes.last(), "打印发票")
    reread((FREEZE[0], *clicks))
    assert Episode.objects.get().request == FREEZE[0]
    grown = replace(reading((FREEZE[0], *clicks, "OK")), row_hashes=["a" * 16, "b" * 16])
    (updated,) = ingest.import_records([grown], ingest.Delivery()).updated
    assert "“打印发票”" in updated["warnings"][-1]


@pytest.mark.parametrize("new", [(FREEZE[0], "View"), ("Pin the header row", *FREEZE[1:])])
def test_approved_text_is_served_until_its_proposal_is_approved(new, reviewer):
    stored(FREEZE)
    item = approve(Experience.objects.get(), reviewer)
    reread(new)
    assert list(Revision.objects.servable()) == [item.live]
    assert queue() == [(new[0], len(new) - 1)]
    assert Experience.objects.get().has_proposal


@pytest.mark.parametrize("new", [(FREEZE[0], "View"), ("Print the invoice", *FREEZE[1:])])
def test_a_waiting_edit_is_kept(new, reviewer, desk):
    session, item = stored(FREEZE), Experience.objects.get()
    item = review.edit(
        item, item.current.lesson.changed(tips=[{"text": "Mine"}]), by=reviewer, seen=item.version
    )
    reread(new)
    assert Experience.objects.get(pk=item.pk).head == item.head
    assert (new[0], len(new) - 1) in queue()
    assert item.get_absolute_url() in desk.get(session.get_absolute_url()).text


def test_text_from_an_episode_that_is_gone_is_still_traced_to_its_session(reviewer, admin):
    session = stored(FREEZE, PRINT)
    item = approve(Experience.objects.get(head__request=PRINT[0]), reviewer)
    reread((*FREEZE, *PRINT[1:]))
    assert (
        item.evidence.get().episode == Revision.objects.get(pk=item.live_id).episode == Episode.objects.get()
    )
    assert erasing.erase(session, by=admin).staying == [item]


def test_what_people_said_stands(reviewer):
    session = stored((*FREEZE, *PRINT[1:]), save=None)
    outcomes.correct(session.run, "failure", by=reviewer, reason="Wrong row")
    request_corrections.correct_session(session, "Pin the header", by=reviewer)
    save_policy.answer(Session.objects.all(), save=False, by=reviewer)
    reread(FREEZE, PRINT)
    session.refresh_from_db()
    assert (session.request, session.outcome, session.save_answer) == ("Pin the header", "failure", False)
    assert list(session.episodes.values_list("round_request", "outcome", "state")) == [
        ("Pin the header", "failure", "unsaved"),
        (PRINT[0], "failure", "unsaved"),
    ]


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))


def chat(request, *commands):
    messages = [{"role": "user", "content": request}]
    for text in commands:
        call = {
            "id": f"call_{text}",
            "function": {"name": "bash", "arguments": json.dumps({"command": text})},
        }
        messages += [{"role": "assistant", "tool_calls": [call]}]
        messages += [{"role": "tool", "tool_call_id": call["id"], "content": "ok"}]
    return {"messages": messages}


def ufo_twice(root):
    write_run(root / "task", verdict="no")
    write_run(root / "task", request="Write a farewell", append=True)


def harbor(root):
    call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": "make"}}
    steps = [{"source": "user", "message": "Build it"}, {"source": "agent", "tool_calls": [call]}]
    write(root / "t/agent/trajectory.json", {"schema_version": "ATIF-v1.6", "agent": {}, "steps": steps})
    write(root / "t/result.json", {"verifier_result": {"rewards": {"reward": 1}}})


def arena(root):
    row = {"step_num": 1, "action": "pyautogui.click(5, 5)", "plan_result": "plan.txt", "screenshot": "1.png"}
    write(root / "notepad/t/traj.jsonl", row, row | {"step_num": 2, "action": "DONE"})
    write(root / "notepad/t/plan.txt", "The menu is at the top.")
    write(root / "notepad/t/result.txt", "1.0")
    (root / "notepad/t/1.png").write_bytes(png())


def osworld(root):
    write(root / "gimp/t/traj.jsonl", {"step_num": 1, "action": "pyautogui.click(5, 5)"})
    write(root / "gimp/t.json", {"instruction": "Crop the photo", "related_apps": ["os"]})
    write(root / "gimp/t/result.txt", "0")


def cua(root):
    asked = {"kwargs": {"messages": [{"role": "user", "content": "Open the menu"}]}}
    write(root / "run/turn_000/0000_api_start.json", asked)
    for turn in range(2):
        call = {
            "type": "computer_call",
            "call_id": f"c{turn}",
            "action": {"type": "click", "x": turn, "y": 1},
        }
        write(root / f"run/turn_00{turn}/000{turn + 1}_agent_response.json", {"response": {"output": [call]}})


def several_chats(root):
    write(root / "chats.jsonl", chat("List the files", "ls"), "{cut", chat("Show the date", "date"))


@pytest.mark.parametrize("make", [ufo_twice, harbor, arena, osworld, cua, several_chats])
def test_a_misread_session_is_mended_from_its_kept_logs(make, tmp_path):
    def state():
        sessions = Session.objects.order_by("pk").values_list(
            "outcome", "outcome_source", "warnings", "request"
        )
        steps = Step.objects.order_by("episode", "number").values_list("content", "screenshot")
        return list(sessions), list(steps), list(Episode.objects.values_list("round_request", "outcome"))

    make(logs := tmp_path / "logs")
    count = len(import_folder(logs, request="Given by hand").imported)
    right = state()
    assert count and command("reread_sessions", "--all") == f"0 changed, {count} unchanged, 0 failed.\n"

    Episode.objects.update(round_request="<markup>", outcome="unknown")
    wrong = state()
    assert f"{count} would change" in command("reread_sessions", "--all", "--dry-run")
    assert state() == wrong and not Event.objects.filter(verb="reread").exists()
    assert "Episode 1 changed: request" in command("reread_sessions", "--all")
    assert state() == right
    assert len(import_folder(logs, request="Given by hand").unchanged) == count


def test_a_log_that_grows_finds_its_session_under_the_request_that_was_misread(tmp_path):
    asked = "<ide_opened_file>a.py</ide_opened_file> List the files"
    write(log := tmp_path / "chat.json", chat(asked, "ls"))
    for record in read_path(log):
        (run,) = record.released_runs()
        ingest.import_records(
            [replace(record, request=run.request, row_hashes=run.row_hashes)], ingest.Delivery()
        )
    Session.objects.update(has_released_hashes=True, call_ids=[])
    command("reread_sessions", "--all")
    assert Session.objects.get().request == "List the files"
    assert import_folder(log).unchanged
    write(log, chat(asked, "ls", "pwd"))
    import_folder(log)
    assert (Session.objects.get().request, Session.objects.get().step_count) == ("List the files", 2)


@pytest.mark.parametrize("which", ["--all", "first", "last"])
def test_stored_copies_of_one_run_leave_one_draft(which, tmp_path):
    for count in (1, 2, 3):
        write(log := tmp_path / f"{count}.json", chat("Tidy up", *["rm a", "rm b", "rm c"][:count]))
        # As a plain session, each is stored by itself, which is what earlier releases did.
        for record in read_path(log):
            ingest.import_records([replace(record, format="plain")], ingest.Delivery(save=True))
    Session.objects.update(format="openai")
    summarise_all()
    ids = list(Session.objects.order_by("pk").values_list("pk", flat=True))
    argument = {"first": ids[0], "last": ids[-1]}.get(which, which)
    assert "set aside as a copy" in command("reread_sessions", argument)
    summarise_all()
    assert queue() == [("Tidy up", 3)]
    assert Experience.objects.get().evidence.get().episode.session_id == ids[-1]
    assert "0 changed" in command("reread_sessions", "--all")


def test_a_session_whose_log_is_lost_is_named_and_left(tmp_path):
    ufo_twice(tmp_path)
    import_folder(tmp_path / "task")
    first, second = Session.objects.order_by("pk")
    first.originals.update(digest="0" * 64)
    second.episodes.update(round_request="Misread")
    with pytest.raises(CommandError, match="could not be read again, and are as they were: 1"):
        command("reread_sessions", "--all")
    assert second.episodes.get().round_request == "Write a farewell"
    assert files.read_original(second.originals.first())
    for arguments, cause in ([(), "or --all"], [(first.pk, "--all"), "or --all"], [(999,), "no session 999"]):
        with pytest.raises(CommandError, match=cause):
            command("reread_sessions", *arguments)

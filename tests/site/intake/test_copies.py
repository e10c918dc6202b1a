"""One run is one session, and two attempts are two."""

import io
import json
import zipfile
from itertools import permutations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiences import exchange
from experiences.lesson import Lesson
from experiences.models import AgentKey, Session, Step
from experiences.readers.ids import is_unique
from experiences.services.desk import transfer
from experiences.services.intake import erasing, ingest

REQUEST = "Tidy the reports folder"
RANDOM = {"ls": "call_gi06g0vd", "du": "call_ug6k81mw", "rm": "call_922zw7y9", "zip": "call_3jhj2k7c"}
CONVERSATION = "5d1c7a90-3b2e-4f68-9a41-c07e8d2b6f35"


def call_id(command, number, is_random):
    return RANDOM[command] if is_random else f"call_{number}"


def chat(commands, is_random=False, ending=""):
    messages = [{"role": "user", "content": REQUEST}]
    for number, command in enumerate(commands.split()):
        given = call_id(command, number, is_random)
        call = {"id": given, "function": {"name": "bash", "arguments": json.dumps({"command": command})}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": given, "content": "ok"})
    return json.dumps(messages + [{"role": "assistant", "content": ending}] * bool(ending))


def atif(commands, is_random=False, session_id=CONVERSATION):
    steps = [{"source": "user", "message": REQUEST}]
    for number, command in enumerate(commands.split()):
        call = {"tool_call_id": call_id(command, number, is_random), "function_name": "terminal"}
        steps.append({"source": "agent", "tool_calls": [call | {"arguments": {"command": command}}]})
    return json.dumps({"schema_version": "ATIF-v1.6", "session_id": session_id, "agent": {}, "steps": steps})


def claude_code(*branches):
    """Each branch goes on from the request, as when a person rewinds the conversation."""
    rows = [{"uuid": "0", "parentUuid": None, "message": {"role": "user", "content": REQUEST}}]
    for branch in branches:
        parent = "0"
        for command in branch.split():
            call = {"type": "tool_use", "id": RANDOM[command], "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": RANDOM[command], "content": "ok"}
            said = [("user", "Go on"), ("assistant", [call]), ("user", [result])]
            for role, content in said if parent == "0" else said[1:]:
                message = {"id": f"m{len(rows)}", "role": role, "content": content}
                rows.append({"uuid": str(len(rows)), "parentUuid": parent, "message": message})
                parent = rows[-1]["uuid"]
    common = {"sessionId": CONVERSATION, "isSidechain": False}
    return "\n".join(json.dumps(row | common | {"type": row["message"]["role"]}) for row in rows)


def send(*logs, **delivery):
    uploads = [SimpleUploadedFile(name, text.encode()) for name, text in logs]
    return ingest.import_uploads(uploads, ingest.Delivery(**delivery))


def commands():
    steps = Step.objects.order_by("episode__session", "episode__position", "number")
    return " ".join(step.record.actions[0].arguments["command"] for step in steps)


RUNS = {
    "snapshots": (
        [("1.json", chat("ls")), ("2.json", chat("ls du")), ("3.json", chat("ls du rm"))],
        "ls du rm",
    ),
    "two loggers": ([("a.json", chat("ls du", True)), ("b.json", atif("ls du rm", True))], "ls du rm"),
    "rewound": ([("c.jsonl", claude_code("ls du rm")), ("c.jsonl", claude_code("ls du rm", "zip"))], "zip"),
}


@pytest.mark.parametrize("kind", RUNS)
def test_copies_are_one_session_in_any_order(kind):
    logs, expected = RUNS[kind]
    for order in permutations(logs):
        Session.objects.all().delete()
        assert str(send(*order)) == "1 imported, 0 updated, 0 unchanged, 0 failed"
        assert str(send(*order)) == "0 imported, 0 updated, 1 unchanged, 0 failed"
        assert (commands(), Session.objects.get().originals.count()) == (expected, 1)


@pytest.mark.parametrize("kind", RUNS)
@pytest.mark.parametrize("erased", [0, -1])
def test_erasing_one_copy_keeps_all_out(kind, erased, admin):
    logs, _ = RUNS[kind]
    send(logs[erased])
    erasing.erase(Session.objects.get(), by=admin)
    assert len(send(*logs).unchanged) == len(logs) and not Session.objects.exists()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (chat("ls du"), chat("ls rm")),
        (chat("ls", ending="It is tidy already."), chat("ls rm")),
        (atif("ls du"), atif("ls rm")),
        (atif("ls"), atif("ls rm", session_id=CONVERSATION.replace("5", "6"))),
        (chat("ls du", True), chat("ls rm", True)),
    ],
    ids=["same ids", "ended", "same session_id", "another session_id", "both forks went on"],
)
def test_attempts_that_begin_alike_stay_two(first, second):
    assert len(send(("a.json", first), ("b.json", second)).imported) == 2


def test_two_run_ids_stay_two():
    send(("1.json", chat("ls")), run_id="r1")
    assert send(("2.json", chat("ls du")), run_id="r2").imported


def test_a_key_never_changes_anothers_session():
    one, other = (AgentKey.objects.create(name=name, digest=name) for name in ("one", "other"))
    send(("a.json", chat("ls", True)), key=one, save=False)
    assert send(("a.json", chat("ls", True)), key=other, save=True).unchanged
    assert send(("a.json", chat("ls du", True)), key=other).imported
    assert Session.objects.values_list("step_count", "save_answer").get(key=one) == (1, False)


def test_a_result_that_came_after_the_upload_reaches_its_step():
    send(("a.json", json.dumps(json.loads(chat("ls"))[:-1])))
    send(("a.json", chat("ls")))
    assert Step.objects.get().record.actions[0].result == "ok"


def test_which_ids_are_unique():
    assert all(map(is_unique, [*RANDOM.values(), CONVERSATION, "toolu_01RjhVpyTdHVugyQqnXKNaXe"]))
    counted = ["call_0", "t_12", "step12call3", "functions.Bash:4", "call_1712345678", "toolu_00000000001"]
    assert not any(map(is_unique, counted))


def test_an_empty_or_cut_off_file_in_a_dropped_folder_is_named_by_its_own_path():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("logs/good.json", chat("ls"))
        archive.writestr("logs/empty.json", "")
        archive.writestr("logs/cut.json", chat("ls")[:30])
        archive.writestr("logs/settings.json", '{\n// Not a log: {\n"brace": "{",\n}')
    report = ingest.import_uploads([SimpleUploadedFile("logs", packed.getvalue())], ingest.Delivery())
    assert {each.path: each.reason for each in report.failed} == {
        "logs/cut.json": "cut.json is cut off: its JSON stops before its end.",
        "logs/empty.json": "empty.json is empty.",
    }
    assert len(report.imported) == 1


@pytest.mark.parametrize("count", [0, 1])
def test_the_markdown_export_is_refused_as_what_it_is(count, tmp_path):
    entries = [exchange.Entry(1, 1, Lesson(request=REQUEST, plan=["Run: ls"]))] * count
    path = tmp_path / "library.txt"
    path.write_text("".join(exchange.to_markdown(entries)), "utf-8", newline="\r\n")
    (failure,) = transfer.import_experiences([(path, None)]).failed
    assert failure.reason.startswith("This is a Markdown export")

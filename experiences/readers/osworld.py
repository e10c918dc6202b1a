"""The result folders of OSWorld and WindowsAgentArena."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from experiences.readers.files import File, Folder
from experiences.readers.jsontext import Row, as_int, as_number, as_text, parse_json_text
from experiences.readers.logs import Log, keys_in, load, objects
from experiences.readers.originals import text_less_images
from experiences.readers.records import Limits, ReadError, SessionRecord
from experiences.readers.scripts import comments_in, script_actions
from experiences.readers.transcript import Transcript

DESCRIPTION = "an OSWorld or WindowsAgentArena result folder (with a traj.jsonl)"
FILE_PATTERNS = ()

# A task folder may have been copied anywhere, so only these parent folders name an application.
_DOMAINS = (
    *("chrome", "clock", "file_explorer", "gimp", "libreoffice_calc", "libreoffice_impress"),
    *("libreoffice_writer", "microsoft_paint", "msedge", "notepad", "os", "settings", "thunderbird"),
    *("vlc", "vs_code", "windows_calc"),
)
_LEVELS_TO_BENCHMARK = 9
_LONGEST_SIDE_TEXT = 200_000
_INSTRUCTION = re.compile(r'"instruction"\s*:\s*("(?:[^"\\]|\\.)*+")')


def read(file: File, folder: Folder, limits: Limits) -> Iterator[SessionRecord]:
    if file.name.lower() == "traj.jsonl" and keys_in(file) <= {"error"}:
        raise ReadError(f"{file.name} holds no steps: it is damaged, or the run stopped before its first.")
    if not {"step_num", "action"} <= keys_in(file):
        return
    log = load(file, limits)
    runs = _runs(log.rows)
    for number, rows in enumerate(runs, 1):
        transcript = _transcript(rows, log, folder, limits)
        if rows[-1].get("done") is False:
            transcript.note_unfinished()
        if number < len(runs):
            transcript.session.is_earlier_run = True
            if not transcript.steps:
                continue
        else:
            _add_score(transcript, folder)  # Each run overwrites the score.
        yield transcript.finish()


def _runs(rows: list[Row]) -> list[list[Row]]:
    """A rerun is appended to the same file, and starts its numbering again."""
    runs: list[list[Row]] = []
    last = 0
    for row in rows:
        number = as_int(row.get("step_num"))
        if number is not None and (not runs or number < last):
            runs.append([])
        last = last if number is None else number
        if runs:
            runs[-1].append(row)
    return runs


def _transcript(rows: list[Row], log: Log, folder: Folder, limits: Limits) -> Transcript:
    is_arena = "screenshot" in rows[0] or "plan_result" in rows[-1]
    transcript = Transcript("windows-agent-arena" if is_arena else "osworld", log, folder, limits)
    if log.file.name.lower() == "traj.jsonl" and folder.parent:
        transcript.session.path, transcript.session.name = folder.path, folder.name
    task = _task(folder, transcript, limits)
    transcript.ask(as_text(task.get("instruction")) or _printed_instruction(folder, limits))
    domain = folder.parent.name.lower() if folder.parent else ""
    related = task.get("related_apps")
    first_related = as_text(related[0]) if isinstance(related, list) and related else ""
    transcript.application = domain if domain in _DOMAINS else first_related

    number = None
    for row in rows:
        if row.get("action"):
            if row.get("step_num") != number:
                transcript.next_turn()
                transcript.think(_thought(row, folder))
            number = row.get("step_num")
            transcript.identify(as_text(row.get("action_timestamp")))
            _add_action(row["action"], transcript)
        elif row.get("error") and transcript.steps:
            transcript.session.warnings.append(f"The run reported: {as_text(row['error'])[:300]}")
        transcript.see(row.get("screenshot_file") or row.get("screenshot"))
    return transcript


def _thought(row: Row, folder: Folder) -> str:
    text = as_text(row.get("response") or row.get("prediction")) or _text(folder, row.get("plan_result"))
    # The reply repeats the script in a fenced block.
    prose = "".join(text.split("```")[::2]).strip()
    return prose or "\n".join(comments_in(as_text(row["action"])) if isinstance(row["action"], str) else [])


def _add_action(action: object, transcript: Transcript) -> None:
    word = as_text(action).upper()
    if word == "WAIT":
        transcript.call("wait", None)
    elif word in ("DONE", "FAIL"):
        transcript.step().status = "FINISH" if word == "DONE" else "FAIL"
        transcript.identify(word)
        transcript.judge("success" if word == "DONE" else "failure", "agent")
    elif isinstance(action, str):
        transcript.identify(action.strip())
        transcript.step().actions += script_actions(action.strip())
    else:
        for call in objects(action):
            if isinstance(call.get("action"), str):
                _add_action(call["action"], transcript)
            elif "action_type" in call:
                arguments = {key: value for key, value in call.items() if key != "action_type"}
                transcript.call(as_text(call["action_type"]).lower(), call.get("parameters") or arguments)
            else:
                transcript.call(
                    call.get("name") or "computer", call.get("input") or call.get("action") or call
                )


def _task(folder: Folder, transcript: Transcript, limits: Limits) -> Row:
    """The task's file: in the folder, beside it, or in the benchmark's checkout above it."""
    name = f"{folder.name}.json"
    places = [(folder, name), (folder, "task.json")]
    if above := folder.parent:
        places.append((above, name))
        in_benchmark = f"evaluation_examples/examples/{above.name}/{name}"
        while above and len(places) < 3 + _LEVELS_TO_BENCHMARK:
            places.append((above, in_benchmark))
            above = above.parent
    for place, path in places:
        file = None
        with suppress(ReadError):  # We may not be allowed to read a folder above.
            file = place.find(path)
        try:
            for task in load(file, limits).rows[:1] if file else []:
                if file and task.get("instruction"):
                    transcript.keep(replace(file, name="task.json"))
                    return task
        except ReadError as error:
            transcript.session.warnings.append(f"The task file was skipped. {error}")
    return {}


def _printed_instruction(folder: Folder, limits: Limits) -> str:
    page = _text(folder, "traj.html")
    match = _INSTRUCTION.search(page) or _INSTRUCTION.search(html.unescape(page))
    with suppress(ReadError):
        return as_text(parse_json_text(match[1], limits)) if match else ""
    return ""


def _text(folder: Folder, name: object) -> str:
    file = folder.find(as_text(name))
    return text_less_images(file, _LONGEST_SIDE_TEXT).strip() if file else ""


def _add_score(transcript: Transcript, folder: Folder) -> None:
    if not (file := folder.find("result.txt")):
        return
    transcript.keep(file)
    text = _text(folder, file.name).lower()
    score = as_number({"true": 1, "false": 0}.get(text, text.replace(",", ".")))
    if score is None:
        transcript.session.warnings.append(f"{file.name} holds no score: {text[:50]!r}.")
    else:
        transcript.score(score)

"""Frozen: what release 0.1.0 hashed of the runs that span several files, in ATIF, Cua and OSWorld."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress

from experiences.readers.files import File, Folder, path_parts
from experiences.readers.jsontext import Row, as_int, as_text, parse_json_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.originals import text_less_images
from experiences.readers.records import Limits, ReadError
from experiences.readers.released.chats import add_item, conversations, text_of
from experiences.readers.released.hashing import Hasher

_TURN = re.compile(r"turn_\d+", re.IGNORECASE)
_PART = re.compile(r"\d+_(api_start|agent_response|\w+_call_result|screenshot_after|screenshot)\.\w+", re.I)
_INSTRUCTION = re.compile(r'"instruction"\s*:\s*("(?:[^"\\]|\\.)*+")')
_COMMENT = re.compile(r"""(?:^|\s)#\s*(.*)|"[^"]*"|'[^']*'""")


def atif(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    keys = keys_in(file)
    if "schema_version" not in keys or keys.isdisjoint({"agent", "document_type"}):
        return
    roots = load(file, limits).rows
    first = roots[0] if roots else {}
    version = as_text(first.get("schema_version") or at(first, "meta", "schema_version"))
    if not re.match(r"ATIF-V1\b", version.upper()):
        return
    for root in roots:
        hasher = Hasher(folder.parent.name if folder.parent and is_trial_log(folder) else file.name, limits)
        for part in _with_continuations(root, file, folder, limits):
            for step in objects(part.get("steps")):
                if not step.get("is_copied_context"):
                    _add_atif_step(step, hasher)
        yield hasher


def is_trial_log(folder: Folder) -> bool:
    return bool(folder.parent and folder.name.lower() == "agent" and folder.parent.find("result.json"))


def _with_continuations(root: Row, first: File, folder: Folder, limits: Limits) -> Iterator[Row]:
    seen = {first.name}
    while root:
        yield root
        file = folder.find("".join(path_parts(as_text(root.get("continued_trajectory_ref")))[-1:]))
        if not file or file.name in seen:
            return
        seen.add(file.name)
        root = next(iter(load(file, limits).rows), {})


def _add_atif_step(step: Row, hasher: Hasher) -> None:
    hasher.next_turn()
    message = text_of(step.get("message"), images=("image",))
    if step.get("source") == "user":
        hasher.ask(message)
    elif step.get("source") == "agent":
        hasher.think(as_text(step.get("reasoning_content")))
        hasher.think(message)
        for call in objects(step.get("tool_calls")):
            hasher.call(call.get("function_name"), call.get("arguments"), call.get("tool_call_id"))
    for result in objects(at(step, "observation", "results")):
        if step.get("tool_calls") or result.get("source_call_id"):
            hasher.answer(result.get("source_call_id"), text_of(result.get("content"), images=("image",)))


def cua(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    if not folder.parent or not _TURN.fullmatch(folder.name) or not _kind(file):
        return
    hasher = Hasher(folder.parent.name, limits)
    turns = [
        each for each in folder.parent.entries() if isinstance(each, Folder) and _TURN.fullmatch(each.name)
    ]
    for turn in sorted(turns, key=lambda turn: (len(turn.name), turn.name.lower())):
        for part in turn.entries():
            if not isinstance(part, File) or not (kind := _kind(part)) or kind.startswith("screenshot"):
                continue
            if kind != "api_start" or not hasher.run.request:
                _add_cua_part(_first_row(part, limits), hasher)
    yield hasher


def _kind(file: File) -> str:
    match = _PART.fullmatch(file.name)
    return match[1].lower() if match else ""


def _first_row(file: File, limits: Limits) -> Row:
    try:
        return next(iter(load(file, limits).rows), {})
    except ReadError:
        return {}


def _add_cua_part(row: Row, hasher: Hasher) -> None:
    if not hasher.run.request:
        for sent in conversations([{"kwargs": row.get("kwargs")}]):
            for message in [message for message in sent if message.get("role") == "user"][:1]:
                add_item(message, hasher)
    hasher.next_turn()
    for item in objects(at(row, "response", "output")):
        add_item(item, hasher)
    for item in objects(row.get("result")):
        if item.get("type") != "computer_call_output":
            add_item(item, hasher)


def osworld(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    if not {"step_num", "action"} <= keys_in(file):
        return
    name = folder.name if file.name.lower() == "traj.jsonl" and folder.parent else file.name
    for rows in _reruns(load(file, limits).rows):
        hasher, number = Hasher(name, limits), None
        hasher.ask(_task(folder, limits) or _printed_instruction(folder, limits))
        for row in rows:
            if row.get("action"):
                if row.get("step_num") != number:
                    hasher.think(_thought(row, folder))
                number = row.get("step_num")
                hasher.identify(as_text(row.get("action_timestamp")))
                _add_action(row["action"], hasher)
        yield hasher


def _reruns(rows: list[Row]) -> list[list[Row]]:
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


def _thought(row: Row, folder: Folder) -> str:
    text = as_text(row.get("response") or row.get("prediction")) or _text(folder, row.get("plan_result"))
    code = row["action"].strip()[:20_000] if isinstance(row["action"], str) else ""
    comments = (match[1] for line in code.split("\n") for match in _COMMENT.finditer(line))
    return "".join(text.split("```")[::2]).strip() or "\n".join(each.strip() for each in comments if each)


def _add_action(action: object, hasher: Hasher) -> None:
    word = as_text(action).upper()
    if word == "WAIT":
        hasher.call("wait", None)
    elif isinstance(action, str):
        hasher.step()
        hasher.identify(word if word in ("DONE", "FAIL") else action.strip())
    else:
        for call in objects(action):
            if isinstance(call.get("action"), str):
                _add_action(call["action"], hasher)
            elif "action_type" in call:
                arguments = {key: value for key, value in call.items() if key != "action_type"}
                hasher.call(as_text(call["action_type"]).lower(), call.get("parameters") or arguments)
            else:
                hasher.call(call.get("name") or "computer", call.get("input") or call.get("action") or call)


def _task(folder: Folder, limits: Limits) -> str:
    name = f"{folder.name}.json"
    places = [(folder, name), (folder, "task.json")]
    if above := folder.parent:
        places.append((above, name))
        in_benchmark = f"evaluation_examples/examples/{above.name}/{name}"
        while above and len(places) < 12:
            places.append((above, in_benchmark))
            above = above.parent
    for place, path in places:
        with suppress(ReadError):
            if (file := place.find(path)) and (instruction := _first_row(file, limits).get("instruction")):
                return as_text(instruction)
    return ""


def _printed_instruction(folder: Folder, limits: Limits) -> str:
    page = _text(folder, "traj.html")
    match = _INSTRUCTION.search(page) or _INSTRUCTION.search(html.unescape(page))
    with suppress(ReadError):
        return as_text(parse_json_text(match[1], limits)) if match else ""
    return ""


def _text(folder: Folder, name: object) -> str:
    file = folder.find(as_text(name))
    return text_less_images(file, 200_000).strip() if file else ""

"""The Agent Trajectory Interchange Format, version 1, alone or in a Harbor trial folder."""

import re
from collections.abc import Iterator
from contextlib import suppress

from experiences.readers.files import File, Folder, path_parts
from experiences.readers.jsontext import Row, as_dict, as_list, as_number, as_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.records import Limits, ReadError, SessionRecord, UnknownFormat
from experiences.readers.transcript import Transcript, total_cost

DESCRIPTION = "an ATIF v1 trajectory"
FILE_PATTERNS = ()

_REFERENCE_KEYS = {"continued_trajectory_ref", "trajectory_path"}


def read(file: File, folder: Folder, limits: Limits) -> Iterator[SessionRecord]:
    keys = keys_in(file)
    if "schema_version" not in keys or keys.isdisjoint({"agent", "document_type"}):
        return
    log = load(file, limits)
    root = log.rows[0] if log.rows else {}
    version = as_text(root.get("schema_version") or at(root, "meta", "schema_version"))
    if not version.upper().startswith("ATIF") and not at(root, "meta", "document_type"):
        return
    if not re.match(r"ATIF-V1\b", version.upper()):
        raise UnknownFormat(f"{file.name} is {version[:40]}, a version of ATIF that cannot be read.")
    for root in log.rows:
        transcript = Transcript("atif", log, folder, limits)
        parts = list(_with_continuations(root, transcript, folder, limits))
        steps = [step for part in parts for step in objects(part.get("steps"))]
        steps = [step for step in steps if not step.get("is_copied_context")]
        for step in steps:
            _add_step(step, transcript)
        transcript.session.cost = total_cost(
            [at(parts[-1], "final_metrics", "total_cost_usd")]
        ) or total_cost(at(step, "metrics", "cost_usd") for step in steps)
        if folder.parent and (result := _trial_result(folder)):
            transcript.session.name = folder.parent.name
            _add_result(result, transcript, limits)
        yield transcript.finish()


def side_entries(folder: Folder, limits: Limits) -> set[str]:
    """Continuations, subagents, and the agent's own logs that Harbor keeps beside the trajectory."""
    entries = folder.entries()
    main = folder.find("trajectory.json")
    if main and _trial_result(folder) and "schema_version" in keys_in(main):
        return {entry.name for entry in entries} - {main.name}
    references: dict[str, set[str]] = {}
    for entry in entries:
        with suppress(ReadError):  # A bad file is reported later, when it is read.
            is_json = isinstance(entry, File) and entry.name.lower().endswith(".json")
            if isinstance(entry, File) and is_json and keys_in(entry) & _REFERENCE_KEYS:
                references[entry.name] = {name for root in load(entry, limits).rows for name in _named(root)}
    side: set[str] = set()
    for name, named in references.items():
        if name not in side:  # Otherwise files that name each other would all be skipped.
            side |= named - {name}
    return side | {later for name in side for later in references.get(name, ()) if later not in references}


def _named(root: Row) -> list[str]:
    paths = [root.get("continued_trajectory_ref")] + [
        reference.get("trajectory_path")
        for step in objects(root.get("steps"))
        for result in objects(at(step, "observation", "results"))
        for reference in objects(result.get("subagent_trajectory_ref"))
    ]
    return [name for path in paths for name in path_parts(as_text(path))[-1:]]


def _with_continuations(root: Row, transcript: Transcript, folder: Folder, limits: Limits) -> Iterator[Row]:
    seen = {transcript.session.name}
    while root:
        yield root
        name = "".join(path_parts(as_text(root.get("continued_trajectory_ref")))[-1:])
        file = folder.find(name)
        if not file or file.name in seen:
            if name and not file:
                transcript.session.warnings.append(f"The run goes on in {name[:200]}, which is missing.")
            return
        seen.add(file.name)
        transcript.keep(file)
        root = next(iter(load(file, limits).rows), {})


def _add_step(step: Row, transcript: Transcript) -> None:
    transcript.next_turn()
    source, message = step.get("source"), _content(step.get("message"), transcript)
    if source == "user":
        transcript.ask(message)
    elif source == "agent":
        transcript.think(as_text(step.get("reasoning_content")))
        transcript.think(message)
        for call in objects(step.get("tool_calls")):
            transcript.call(call.get("function_name"), call.get("arguments"), call.get("tool_call_id"))
            transcript.step().cost = total_cost([at(step, "metrics", "cost_usd")])
    else:
        transcript.pass_over(source)
    for result in objects(at(step, "observation", "results")):
        text = _content(result.get("content"), transcript)
        if step.get("tool_calls") or result.get("source_call_id"):
            transcript.answer(result.get("source_call_id"), text)


def _content(content: object, transcript: Transcript) -> str:
    texts = []
    for part in as_list(content):
        if at(part, "type") == "image":
            transcript.see(at(part, "source", "path"))
        else:
            texts.append(as_text(part.get("text") if at(part, "type") else part))
    return "\n".join(texts)


def _trial_result(folder: Folder) -> File | None:
    return folder.parent.find("result.json") if folder.parent and folder.name.lower() == "agent" else None


def _add_result(file: File, transcript: Transcript, limits: Limits) -> None:
    try:
        result = next(iter(load(file, limits).rows), {})
    except ReadError as error:
        transcript.session.warnings.append(f"No score was read. {error}")
        return
    transcript.keep(file)
    rewards = as_dict(at(result, "verifier_result", "rewards"))
    given = [rewards["reward"]] if "reward" in rewards else rewards.values()
    if scores := [score for score in map(as_number, given) if score is not None]:
        transcript.score(min(scores))
    elif fault := as_text(at(result, "exception_info", "exception_type")):
        transcript.session.warnings.append(f"The trial was not scored: {fault[:200]}.")

"""The steps of an ATIF trajectory, with the marks that each agent's converter leaves in them."""

import re
from collections.abc import Iterator

from experiences.readers import terminus
from experiences.readers.failures import failure_in
from experiences.readers.ids import is_unique
from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_text, row_hash
from experiences.readers.logs import at, objects
from experiences.readers.records import Action, Limits
from experiences.readers.transcript import Transcript, total_cost

# Harbor's own agents take one instruction. Later "user" steps are summaries of the run so far.
_HARBOR_AGENTS = ("terminus", "computer-1")
_PARSE_ERROR = "Previous response had parsing errors:"
_PLACEHOLDER = re.compile(
    r"[\[(](?:tool (?:use|calls?)(?:: .*)?|empty (?:response|user message)|no assistant text.*)[\])]"
    r"|Calling tools: [\w, .-]+"
)
_ABOUT_CALL = re.compile(r"(?:Executed|Calling) (\S+)(?: \S*\d\S*| \(no result\))?")
_THOUGHT_LABEL = re.compile(r"^(?:Analysis|Plan): ", re.MULTILINE)
_FAILURE_MARK = "[error] tool reported failure"
# After a result, Claude Code's converter repeats it under these labels.
_REPEAT = re.compile(
    r"(?:\A|\n\n)\[(?:stdout\]\n|stderr\]\n|exit_code\] |interrupted\] |is_image\] |metadata\] \{)"
)
_REPEATED_EXIT_CODE = re.compile(r"^\[exit_code\] (-?\d{1,10})$", re.MULTILINE)
_ERROR_FLAGS = ("is_error", "iserror", "tool_result_is_error", "error")
_FAILED_STATES = ("error", "failed", "failure", "timeout", "denied", "rejected")
# Harbor's own Terminus numbers its calls like this, and ends every run by saying that it is complete.
_TERMINUS_ID = re.compile(r"call_\d+_\d+")
# What Harbor's own agents put around the instruction.
_BEFORE_INSTRUCTION = re.compile(r"^Task (?:Description|instructions):\n", re.MULTILINE)
_AFTER_INSTRUCTION = re.compile(
    r"\n(?:MCP Servers:\nThe following MCP servers|<available_skills>\n"
    r"|Current terminal state:|You interact with the computer through a private runtime)"
)


def add_steps(steps: list[Row], agent: str, transcript: Transcript, limits: Limits) -> None:
    is_harbors = agent.startswith(_HARBOR_AGENTS)
    steps = [step for step in steps if not at(step, "extra", "is_sidechain")]
    own = list(_once(step for step in steps if not step.get("is_copied_context")))
    opening = _opening(steps, own, is_harbors)
    if opening:
        prompt = _content(opening.get("message"), transcript)
        transcript.ask(_instruction(prompt) if is_harbors else prompt)
    calls: list[Row] = []
    for step in own:
        transcript.next_turn()
        source = step.get("source")
        if source == "agent":
            calls = _add_turn(step, agent, transcript, limits) or calls
            continue
        if source != "user":
            transcript.pass_over(source)
        elif not is_harbors:
            transcript.ask(_content(step.get("message"), transcript))
        _add_results(step, {}, agent, transcript)
    _add_ending(calls, transcript)


def _once(steps: Iterator[Row]) -> Iterator[Row]:
    """Leave out a step that was written twice. A call that was made again has a new id."""
    seen = set()
    for step in steps:
        calls = objects(step.get("tool_calls"))
        ids = [as_text(call.get("tool_call_id")) for call in calls]
        if ids and all(map(is_unique, ids)):
            mark = row_hash({"calls": calls})
        else:
            mark = row_hash(step) if step.get("step_id") is not None else ""
        if not mark or mark not in seen:
            yield step
        seen.add(mark)


def _opening(steps: list[Row], own: list[Row], is_harbors: bool) -> Row | None:
    """The step with the request, where that is not simply the next thing that the user says."""
    first_user = next((step for step in steps if step.get("source") == "user"), None)
    if is_harbors:
        # Early versions logged the prompt as the system's.
        is_prompt = bool(steps) and "Task Description:" in as_text(steps[0].get("message"))
        return steps[0] if is_prompt else first_user
    # A continuation may hold its request only among the steps that it copied.
    speaker = next((step["source"] for step in own if step.get("source") in ("user", "agent")), None)
    copied = [step for step in steps if step.get("is_copied_context") and step.get("source") == "user"]
    return copied[-1] if copied and speaker == "agent" else None


def _instruction(prompt: str) -> str:
    """The task alone, without the template or the servers and skills that Harbor lists after it."""
    start = _BEFORE_INSTRUCTION.search(prompt)
    end = _AFTER_INSTRUCTION.search(prompt, start.end()) if start else None
    # These tags tell `ask` that every word is the person's, even in a task that looks like a template.
    return f"<user_request>{prompt[start.end() : end.start()]}</user_request>" if start and end else prompt


def _add_turn(step: Row, agent: str, transcript: Transcript, limits: Limits) -> list[Row]:
    """Add one of the agent's turns, and return its calls."""
    message, calls = _content(step.get("message"), transcript), objects(step.get("tool_calls"))
    results = objects(at(step, "observation", "results"))
    shown = "\n".join(_text(result.get("content")) for result in results)
    if not calls and shown.startswith(_PARSE_ERROR):
        cause = shown.removeprefix(_PARSE_ERROR).strip().partition("\n")[0].removeprefix("ERROR: ")
        transcript.step().error = f"Could not parse the model's reply: {cause[:500]}"
        transcript.identify(shown)
        return []
    if not calls and agent.startswith("terminus"):
        if not results:  # Early versions did not mark the turns that a continuation copied.
            return []
        message, calls = terminus.parse_reply(message, limits)
    if not _is_placeholder(message, calls):
        message = _THOUGHT_LABEL.sub("", message) if agent.startswith(_HARBOR_AGENTS) else message
    else:
        message = ""
    for thought in dict.fromkeys([as_text(step.get("reasoning_content")), message]):
        transcript.think(thought)
    if any(map(terminus.is_keystrokes, calls)):
        terminus.add_calls(calls, shown, transcript)
    else:
        actions = {}
        for index, call in enumerate(calls):
            action = transcript.call(
                call.get("function_name"), call.get("arguments"), call.get("tool_call_id")
            )
            actions[as_text(call.get("tool_call_id")) or str(index)] = action
        _add_results(step, actions, agent, transcript)
    if calls:
        transcript.step().cost = total_cost([at(step, "metrics", "cost_usd")])
    return calls


def _is_placeholder(message: str, calls: list[Row]) -> bool:
    """Converters fill an empty message with words of their own."""
    about = _ABOUT_CALL.fullmatch(message[:500])
    is_about_call = bool(about and any(call.get("function_name") == about[1] for call in calls))
    return is_about_call or bool(_PLACEHOLDER.fullmatch(message))


def _add_results(step: Row, actions: dict[str, Action], agent: str, transcript: Transcript) -> None:
    for result in objects(at(step, "observation", "results")):
        text, call_id = _content(result.get("content"), transcript), as_text(result.get("source_call_id"))
        if not actions and not call_id:
            continue
        # The step's own notes are about its call only if it has just one.
        notes = [result.get("extra"), at(step, "extra", "tool_call_details", call_id.lower())]
        notes += [step.get("extra")] if len(actions) == 1 else []
        notes += [at(note, key) for note in notes for key in ("metadata", "tool_metadata")]
        text, failed = _verdict(text, objects(notes), agent)
        worked = not failed and any(at(note, key) is False for note in notes for key in _ERROR_FLAGS)
        transcript.answer(call_id, text, failed, worked=worked)


def _verdict(text: str, notes: list[Row], agent: str) -> tuple[str, bool]:
    """The result as the tool gave it, led by any exit code, and whether the call is marked as failed."""
    failed = text.endswith(_FAILURE_MARK) or any(map(_tells_of_failure, notes))
    text = text.removesuffix(_FAILURE_MARK).replace("<tool_use_error>", "").replace("</tool_use_error>", "")
    codes = [as_int(note.get("exit_code")) for note in notes]
    if agent == "claude-code" and (repeat := _REPEAT.search(text)):
        codes += map(int, _REPEATED_EXIT_CODE.findall(text, repeat.start()))
        text = text[: repeat.start()]
    text = text.strip() or next((note["error"] for note in notes if isinstance(note.get("error"), str)), "")
    if (code := next(filter(None, codes), None)) and not failure_in(text).startswith("Exit code"):
        text = f"Exit code {code}\n{text}"
    return text, failed


def _tells_of_failure(note: Row) -> bool:
    states = (as_text(note.get(key)).lower() for key in ("status", "execution_status"))
    is_flagged = any(as_text(note.get(key)).lower() not in ("", "false", "0") for key in _ERROR_FLAGS)
    return is_flagged or note.get("success") is False or any(state in _FAILED_STATES for state in states)


def _add_ending(last_calls: list[Row], transcript: Transcript) -> None:
    """Harbor's own agents end by calling a tool that says so."""
    if any(call.get("function_name") == terminus.FINISH for call in last_calls):
        transcript.judge("success", "agent")
    elif any(
        terminus.is_keystrokes(call) and _TERMINUS_ID.fullmatch(as_text(call.get("tool_call_id")))
        for call in last_calls
    ):
        transcript.note_unfinished()


def _content(content: object, transcript: Transcript) -> str:
    for part in as_list(content):
        if at(part, "type") == "image":
            transcript.see(at(part, "source", "path"))
    return _text(content)


def _text(content: object) -> str:
    parts = (part for part in as_list(content) if at(part, "type") != "image")
    return "\n".join(as_text(as_dict(part).get("text") if at(part, "type") else part) for part in parts)

"""The history that browser-use 0.x saves."""

import re
from collections.abc import Iterator

from experiences.readers.files import File, Folder
from experiences.readers.jsontext import Row, as_dict, as_list, as_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.records import Limits, SessionRecord
from experiences.readers.targets import site_of
from experiences.readers.transcript import Transcript, between_tags

DESCRIPTION = "a browser-use history"
FILE_PATTERNS = ()

_STEP_LIMIT = re.compile(r"max(?:imum)?[ _]steps", re.IGNORECASE)
_SECRET_INPUT = re.compile(r"password|one-time-code|cc-csc", re.IGNORECASE)
_NAMING_ATTRIBUTES = ("aria-label", "title", "placeholder", "alt", "name", "href", "id")


def read(file: File, folder: Folder, limits: Limits) -> Iterator[SessionRecord]:
    if "model_output" not in keys_in(file) or keys_in(file).isdisjoint({"history", "interacted_element"}):
        return
    log = load(file, limits)
    histories = [objects(row["history"]) for row in log.rows if "history" in row] or [log.rows]
    for history in histories:
        if not any("model_output" in item for item in history):
            continue
        transcript = Transcript("browser-use", log, folder, limits)
        requests = (between_tags(as_text(item.get("state_message")), "user_request") for item in history)
        transcript.ask(next(filter(None, requests), ""))
        for item in history:
            if as_text(at(item, "state", "title")).lower().split() != ["initial", "actions"]:
                _add_step(item, transcript)
        for result in objects(history[-1].get("result"))[-1:]:
            _judge(result, transcript)
        yield transcript.finish()


def _add_step(item: Row, transcript: Transcript) -> None:
    state, output = as_dict(item.get("state")), as_dict(item.get("model_output"))
    mind = as_dict(output.get("current_state")) or output
    transcript.next_turn()
    transcript.identify(at(item, "metadata", "step_start_time"))
    transcript.application = site_of(as_text(state.get("url")))
    transcript.see(state.get("screenshot") or state.get("screenshot_path"))
    transcript.think(as_text(mind.get("thinking")))
    transcript.think(as_text(mind.get("next_goal")))
    step = transcript.step()
    step.window = as_text(state.get("title"))
    # The evaluation of the previous step serves as this step's observation.
    step.observation = as_text(mind.get("evaluation_previous_goal") or mind.get("valuation_previous_goal"))

    results, elements = objects(item.get("result")), as_list(state.get("interacted_element"))
    for index, call in enumerate(objects(output.get("action"))):
        name = next((name for name, arguments in call.items() if arguments is not None), None)
        if name is None:
            continue
        action = transcript.call(name, call[name])
        element = as_dict(elements[index]) if index < len(elements) else {}
        action.control, action.control_type = _name_of(element), _type_of(element)
        if "index" in action.arguments:  # An index is valid only on that one screen.
            action.control_label = as_text(action.arguments.pop("index"))
        if index >= len(results):
            # One result with no error may stand for several actions; an error stops the rest.
            action.skipped = any(result.get("error") for result in results)
            continue
        result = results[index]
        transcript.answer(None, as_text(result.get("extracted_content") or result.get("long_term_memory")))
        action.error = as_text(result.get("error") or "")
    if not step.actions:
        step.error = next((as_text(result["error"]) for result in results if result.get("error")), "")


def _name_of(element: Row) -> str:
    names = [element.get("ax_name"), *(at(element, "attributes", key) for key in _NAMING_ATTRIBUTES)]
    if _is_password(element):
        # Its placeholder is often a row of dots, which names nothing.
        return next((name for name in map(as_text, names) if re.search(r"\w", name)), "Password")
    return next(filter(None, map(as_text, names)), "")


def _is_password(element: Row) -> bool:
    marks = (as_text(at(element, "attributes", key)) for key in ("type", "autocomplete"))
    return any(map(_SECRET_INPUT.search, marks))


def _type_of(element: Row) -> str:
    if _is_password(element):
        return "password"
    return as_text(element.get("tag_name") or element.get("node_name")).lower()


def _judge(result: Row, transcript: Transcript) -> None:
    verdict, claim = (
        as_text(value).lower() for value in (at(result, "judgement", "verdict"), result.get("success"))
    )
    if verdict == "true":
        transcript.judge("success", "model", as_text(at(result, "judgement", "reasoning")))
    elif verdict == "false":
        reason = at(result, "judgement", "failure_reason") or at(result, "judgement", "reasoning")
        transcript.judge("failure", "model", as_text(reason))
    elif claim == "true" and result.get("is_done"):
        transcript.judge("success", "agent")
    elif claim == "false" and result.get("is_done"):
        transcript.judge("failure", "agent", as_text(result.get("extracted_content"))[:1_000])
    elif _STEP_LIMIT.search(as_text(result.get("error"))):
        transcript.judge("failure", "agent", "It reached its limit of steps before it had finished.")
    elif not result.get("is_done"):
        transcript.note_unfinished()

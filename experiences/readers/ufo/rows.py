"""One row of response.log, in any generation's spelling, as a Turn. Any key may be missing or mistyped."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from experiences.readers.files import path_parts
from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_number, as_text
from experiences.readers.records import Action, StepRecord

Generation = Literal["A", "B", "C"]
# Up to v1.1.0 an error has a row of its own, which does not say whose it is.
Role = Literal["host", "app", "error"]

_AB_KEYS = {"Agent", "AgentName", "Step", "RoundStep", "Round", "Request", "Application", "Observation"}
_C_KEYS = {"agent_type", "agent_name", "session_step", "round_step", "round_num", "app_root"}
_AB_SCREENSHOTS = ("CleanScreenshot", "SelectedControlScreenshot", "AnnotatedScreenshot")
_C_SCREENSHOTS = ("clean_screenshot_path", "selected_control_screenshot_path", "annotated_screenshot_path")
_C_CONTROL_FUNCTIONS = {"click_input", "set_edit_text", "keyboard_input", "wheel_mouse_input", "texts"}


@dataclass
class Turn:
    role: Role
    generation: Generation
    step: StepRecord
    # The step's number in the run.
    number: int | None = None
    round: int | None = None
    round_step: int | None = None
    request: str = ""
    subtask: str = ""
    subtask_index: int | None = None
    # File names, best first.
    screenshots: list[str] = field(default_factory=list)
    # The top left corner of the window that the host chose. Only generation C logs it.
    origin: tuple[int, int] | None = None
    follows_a_plan: bool = False


def is_galaxy_row(row: Row) -> bool:
    keys = ("constellation_before", "constellation_after")
    return any(key in row for key in keys) or row.get("agent_type") == "ConstellationAgent"


def is_row(row: Row) -> bool:
    return len(row.keys() & (_AB_KEYS | _C_KEYS)) > 1 or _is_error_row(row) or is_galaxy_row(row)


def _is_error_row(row: Row) -> bool:
    return {"step", "error"} <= row.keys() <= {"step", "status", "response", "error"}


def read_turn(row: Row) -> Turn:
    if _is_error_row(row):
        step = StepRecord(status="ERROR", error=as_text(row["error"]) or "The step failed.")
        return Turn("error", "A", step, as_int(row["step"]))
    turn = _turn_c(row) if len(row.keys() & _C_KEYS) > len(row.keys() & _AB_KEYS) else _turn_ab(row)
    agent = _name(row.get("AgentName") or row.get("agent_name"))
    turn.follows_a_plan = agent.startswith(("FollowerAgent/", "BatchAgent/"))
    return turn


def read_plan(value: object) -> list[str]:
    items = value.split("\n") if isinstance(value, str) else as_list(value)
    return [text for text in map(as_text, items) if text and text != "<FINISH>"]


def _turn_ab(row: Row) -> Turn:
    is_b = isinstance(row.get("Action"), list) or isinstance(row.get("ControlLog"), list)
    is_host = _is_host_ab(row)
    items = [item for item in as_list(row.get("Action")) if isinstance(item, dict)] if is_b else []
    application, window = _from_agent_name(row.get("AgentName"))
    error = _step_error(row.get("error"))
    step = StepRecord(
        actions=_real(_actions_b(items, as_list(row.get("ControlLog"))) if is_b else [_action_a(row)]),
        application=_name(row.get("Application")) or application,
        window=as_text(row.get("ControlText")) if is_host else window,
        observation=as_text(row.get("Observation")),
        thought=as_text(row.get("Thought") or row.get("thought")),
        plan=read_plan(row.get("Plan")),
        comment=as_text(row.get("Comment") or row.get("message")),
        status=_status(row, items, "Status") or ("ERROR" if error else ""),
        error=error,
        cost=_cost(row.get("Cost")),
    )
    return Turn(
        role="host" if is_host else "app",
        generation="B" if is_b else "A",
        step=step,
        number=as_int(row.get("Step")),
        round=as_int(row.get("Round")),
        round_step=as_int(row.get("RoundStep")),
        request=as_text(row.get("Request")),
        subtask=as_text(row.get("CurrentSubtask" if is_host else "Subtask")),
        subtask_index=as_int(row.get("SubtaskIndex")),
        screenshots=_file_names(row, _AB_SCREENSHOTS),
    )


def _is_host_ab(row: Row) -> bool:
    agent = _name(row.get("Agent")) or _name(row.get("AgentName"))
    if agent == "AppAgent":  # UFO v0.0.1 called the host agent this.
        return row.keys().isdisjoint({"AgentName", "RoundStep", "Function", "Subtask"})
    return agent == "HostAgent" if agent else "CurrentSubtask" in row


def _action_a(row: Row) -> Action:
    action = _action_ab(row, row)
    if not action.function and (call := re.match(r"(\w+)\(", _name(row.get("Action")))):
        action.function = call[1]
    _set_result(action, row.get("Results"))
    return action


def _actions_b(items: list[Row], control_logs: list[Any]) -> list[Action]:
    actions = []
    stopped = False
    for index, item in enumerate(items):
        action = _action_ab(item, as_dict(control_logs[index]) if index < len(control_logs) else {})
        outcome = item.get("Results")
        results = outcome if isinstance(outcome, dict) else {"return_value": outcome}
        failed = _name(results.get("status")).lower() == "error"
        if failed and stopped:  # UFO logs the actions after a failure as errors, but never tried them.
            action.skipped = True
        else:
            _set_result(action, results.get("return_value"), results.get("error"), failed)
        stopped = stopped or failed
        actions.append(action)
    return actions


def _action_ab(item: Row, control_log: Row) -> Action:
    corners = as_dict(control_log.get("control_coordinates"))
    return Action(
        function=_name(item.get("Function")),
        arguments=_arguments(item.get("Args")),
        control=as_text(item.get("ControlText")) or as_text(control_log.get("control_name")),
        control_label=as_text(item.get("ControlLabel")),
        control_type=_name(control_log.get("control_type")),
        box=_box([corners.get(side) for side in ("left", "top", "right", "bottom")]),
    )


def _turn_c(row: Row) -> Turn:
    agent = _name(row.get("agent_type")) or _name(row.get("agent_name"))
    is_host = agent == "HostAgent" if agent else "agent_step" in row
    items = [item for item in as_list(row.get("action")) if isinstance(item, dict)]
    actions = _real([_action_c(item) for item in items])
    application, window = _from_agent_name(row.get("agent_name"))
    if is_host and actions:
        window = actions[0].control
    step = StepRecord(
        actions=actions,
        application=_name(row.get("app_root")) or _name(row.get("application")) or application,
        window=as_text(row.get("application_process_name")) or window,
        comment=_name(row.get("result")),
        status=_status(row, items, "status"),
        error=as_text(row.get("last_error")),
        cost=_cost(row.get("llm_cost")) or _cost(row.get("cost")),
    )
    return Turn(
        role="host" if is_host else "app",
        generation="C",
        step=step,
        number=as_int(row.get("session_step")),
        round=as_int(row.get("round_num")),
        round_step=as_int(row.get("round_step")),
        request=as_text(row.get("request")),
        subtask=as_text(row.get("subtask")),
        screenshots=_file_names(row, _C_SCREENSHOTS),
        origin=_window_origin(items[0]) if is_host and items else None,
    )


def _action_c(item: Row) -> Action:
    target, result = as_dict(item.get("target")), as_dict(item.get("result"))
    action = Action(
        function=_name(item.get("function")),
        arguments=_arguments(item.get("arguments")),
        control_type=_name(target.get("type")),
        box=_box(as_list(target.get("rect"))),
    )
    # Other tools may have a real argument called "name".
    if target or action.function in _C_CONTROL_FUNCTIONS or {"id", "name"} <= action.arguments.keys():
        label, name = action.arguments.pop("id", None), action.arguments.pop("name", None)
        action.control_label = as_text(label) or as_text(target.get("id"))
        action.control = as_text(target.get("name")) or as_text(name)
    status = _name(result.get("status")).lower()
    if status == "skipped":
        action.skipped = True
    else:
        _set_result(action, result.get("result"), result.get("error"), status == "failure")
    return action


def _window_origin(item: Row) -> tuple[int, int] | None:
    found = item
    for key in ("result", "result", "window_info", "rectangle"):
        found = as_dict(found.get(key))
    x, y = as_int(found.get("x")), as_int(found.get("y"))
    return None if x is None or y is None else (x, y)


def _set_result(action: Action, value: object, error: object = None, failed: bool = False) -> None:
    text = as_text(value)
    # UFO logs an exception inside a control as a success that returned this text.
    if failed or error or text.startswith("An error occurred"):
        action.error = as_text(error or "") or text or "The action failed."
    else:
        action.result = text


def _real(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.error or action.function not in ("", "no_action")]


def _status(row: Row, items: list[Row], key: str) -> str:
    """A step of several actions may state its status only in them."""
    statuses = (_name(source.get(key)).upper() for source in (row, *reversed(items)))
    return next(filter(None, statuses), "")


def _step_error(value: object) -> str:
    if not isinstance(value, dict):
        return as_text(value or "")
    return "\n".join(
        as_text(as_dict(fault).get("message")) or as_text(as_dict(fault).get("type") or fault) or phase
        for phase, fault in value.items()
    )


def _from_agent_name(value: object) -> tuple[str, str]:
    """The executable and the window in "AppAgent/<executable>/<window title>"."""
    parts = _name(value).split("/", 2)
    return (parts[1], parts[2]) if len(parts) == 3 else ("", "")


def _name(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _arguments(value: object) -> Row:
    if isinstance(value, dict):
        return dict(value)
    return {"value": value} if as_text(value) else {}


def _cost(value: object) -> float | None:
    cost = as_number(value)
    return cost if cost and cost > 0 else None


def _box(values: list[Any]) -> list[int] | None:
    box = [number for number in map(as_int, values) if number is not None]
    return box if len(box) == len(values) == 4 and box[0] < box[2] and box[1] < box[3] else None


def _file_names(row: Row, keys: tuple[str, ...]) -> list[str]:
    return [parts[-1] for key in keys if (parts := path_parts(_name(row.get(key))))]

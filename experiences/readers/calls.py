"""A tool call as an action."""

from typing import Any

from experiences.readers.failures import failure_in as failure_in
from experiences.readers.jsontext import as_text, parse_json_text
from experiences.readers.records import Action, Limits, ReadError

# These tools take the real verb as an argument.
_COMPUTER_TOOLS = ("computer", "computer_action", "computer_call", "computer_use", "browser")
_POINTS = {"coordinate": "", "start_coordinate": "start_", "end_coordinate": "end_"}
# Anthropic's browser toolset gives a point or an element's reference under these keys.
_TARGETS = {"target": "", "from": "start_"}


def action_of(name: str, given: object, limits: Limits) -> Action:
    arguments = _arguments(given, limits)
    if name.lower().rpartition("__")[2] in _COMPUTER_TOOLS:
        verb = next((key for key in ("action", "type") if isinstance(arguments.get(key), str)), None)
        name = arguments.pop(verb).strip().lower() if verb else name
    _flatten_places(arguments)
    return Action(name or "unnamed tool", arguments, _take_control(arguments))


def _flatten_places(arguments: dict[str, Any]) -> None:
    for key, prefix in _POINTS.items():
        point = arguments.get(key)
        if isinstance(point, list) and len(point) == 2:
            arguments[f"{prefix}x"], arguments[f"{prefix}y"] = arguments.pop(key)
    for key, prefix in _TARGETS.items():
        target = arguments.get(key)
        if isinstance(target, dict) and target.get("type") in ("coordinate", "ref"):
            place = arguments.pop(key)
            arguments.update({prefix + part: place[part] for part in place if part != "type"})


def _take_control(arguments: dict[str, Any]) -> str:
    """Cua's grounded agents and Playwright's MCP server have the model describe its target."""
    key = "element" if "ref" in arguments or "target" in arguments else "element_description"
    return as_text(arguments.pop(key)) if isinstance(arguments.get(key), str) else ""


def _arguments(given: object, limits: Limits) -> dict[str, Any]:
    """Models write arguments as JSON text, which does not always parse."""
    value = _parsed(given, limits) if isinstance(given, str) else given
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if item is not None}
    return {"input": text} if (text := as_text(given)) else {}


def _parsed(text: str, limits: Limits) -> object:
    try:
        return parse_json_text(text, limits) if text.lstrip().startswith("{") else None
    except ReadError:
        return None

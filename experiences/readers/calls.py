"""A tool call as an action, and whether its result tells of a failure."""

import re
from typing import Any

from experiences.readers.jsontext import as_dict, as_int, as_text, parse_json_text
from experiences.readers.records import Action, Limits, ReadError

# These tools take the real verb as an argument.
_COMPUTER_TOOLS = ("computer", "computer_action", "computer_call", "computer_use", "browser")
_POINTS = {"coordinate": "", "start_coordinate": "start_"}
_EXIT_CODE = re.compile(r"(?:<returncode>|exit[ _]code:? ?)(-?\d{1,10})\b(?:</returncode>)?", re.IGNORECASE)
_OUTPUT_LABELS = re.compile(r"</?output>|^STD(?:OUT|ERR):", re.MULTILINE)
_ERROR_START = re.compile(r"(?:error|failed)\s?[:：]|error executing|Traceback \(most recent", re.IGNORECASE)
_ERROR_LINE = re.compile(r"error|^E: |fatal|fail|denied|not found|no such|cannot|unable", re.IGNORECASE)


def action_of(name: str, given: object, limits: Limits) -> Action:
    arguments = _arguments(given, limits)
    if name.lower().rpartition("__")[2] in _COMPUTER_TOOLS:
        verb = next((key for key in ("action", "type") if isinstance(arguments.get(key), str)), None)
        name = arguments.pop(verb).strip().lower() if verb else name
    for key, prefix in _POINTS.items():
        point = arguments.get(key)
        if isinstance(point, list) and len(point) == 2:
            arguments[f"{prefix}x"], arguments[f"{prefix}y"] = arguments.pop(key)
    return Action(name or "unnamed tool", arguments)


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


def failure_in(result: str) -> str:
    """Few formats flag a failure, so look for an exit code, an error field or a telling first word."""
    if fields := as_dict(_parsed(result, Limits())):
        output = as_text(fields.get("stderr") or fields.get("output"))
        if code := as_int(fields.get("exit_code") or fields.get("returncode")):
            return _exit_failure(code, output or as_text(fields.get("error")))
        if fields.get("error") or fields.get("success") is False:
            return as_text(fields.get("error") or output)[:1_000] or "The action failed."
        return ""
    if match := _EXIT_CODE.match(result):
        return _exit_failure(int(match[1]), _OUTPUT_LABELS.sub("", result[match.end() :]))
    return result[:4_000] if _ERROR_START.match(result) else ""


def _exit_failure(code: int, output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if code == 0 or (code == 1 and not lines):  # A search that finds nothing exits with 1.
        return ""
    cause = next((line for line in reversed(lines) if _ERROR_LINE.search(line)), "")
    return f"Exit code {code}: {cause[:500]}" if cause else f"Exit code {code}"

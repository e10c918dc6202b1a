"""The actions in a pyautogui script. The script is parsed, never run."""

import ast
import re
import warnings
from typing import Any

from experiences.lib.textfiles import storable
from experiences.readers.records import Action
from experiences.readers.targets import named_target

_LONGEST_SCRIPT = 20_000
_POINT = ("x", "y")
# For each pyautogui function: our name for it, and the names of its positional arguments.
_FUNCTIONS = {
    "click": ("click", _POINT),
    "singleclick": ("click", _POINT),
    "leftclick": ("click", _POINT),
    "doubleclick": ("double_click", _POINT),
    "tripleclick": ("triple_click", _POINT),
    "rightclick": ("right_click", _POINT),
    "moveto": ("move", _POINT),
    "moveabs": ("move", _POINT),
    "moveid": ("move", ("id",)),
    "dragto": ("drag", _POINT),
    "write": ("type", ("text",)),
    "typewrite": ("type", ("text",)),
    "press": ("press", ("keys", "presses")),
    "scroll": ("scroll", ("amount",)),
}
_COMMENT = re.compile(r"""(?:^|\s)#\s*(.*)|"[^"]*"|'[^']*'""")


def script_actions(code: str) -> list[Action]:
    """A script that is more than plain calls stays whole, as one action."""
    try:
        actions = _actions(code) if len(code) <= _LONGEST_SCRIPT else []
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        actions = []
    return actions or [Action("run_code", {"code": code})]


def comments_in(code: str) -> list[str]:
    found = (match[1] for line in code[:_LONGEST_SCRIPT].split("\n") for match in _COMMENT.finditer(line))
    return [comment.strip() for comment in found if comment]


def _actions(code: str) -> list[Action]:
    with warnings.catch_warnings(action="ignore"):  # "C:\data" would cause one.
        statements = ast.parse(code).body
    lines = re.split(r"\r\n?|\n", code)
    actions: list[Action] = []
    read_to, waited = 0, False
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        if not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Call):
            return []
        action = _action(statement.value)
        if action.function == "sleep":
            waited = True
            continue
        comments = comments_in("\n".join(lines[read_to : statement.lineno]))
        read_to = statement.end_lineno or statement.lineno
        if action.function.endswith("click") or action.function == "move":
            action.control = next(filter(None, (named_target(text, any_verb=True) for text in comments)), "")
        clicks_in_place = action.function.endswith("click") and "x" not in action.arguments
        if clicks_in_place and actions and actions[-1].function == "move":
            move = actions.pop()
            action.arguments |= move.arguments
            action.control = action.control or move.control
        actions.append(action)
    return actions or ([Action("wait")] if waited else [])


def _action(call: ast.Call) -> Action:
    written = call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)
    values = [_literal(value) for value in call.args]
    arguments = {keyword.arg or "": _literal(keyword.value) for keyword in call.keywords}
    if written == "hotkey":
        return Action("hotkey", {"keys": values[0] if values and isinstance(values[0], list) else values})
    name, positions = _FUNCTIONS.get(written.replace("_", "").lower(), (written, ("value",)))
    if positions == _POINT and values and isinstance(values[0], list):
        values = values[0]
    arguments = dict(zip(positions, values, strict=False)) | arguments
    return Action(
        name, {key: value for key, value in arguments.items() if key not in ("duration", "interval")}
    )


def _literal(node: ast.expr) -> Any:
    if any(
        isinstance(n, ast.Constant) and isinstance(n.value, int) and n.value > 2**63 for n in ast.walk(node)
    ):
        raise ValueError("JSON cannot hold every number that Python can")
    return storable(ast.literal_eval(node))

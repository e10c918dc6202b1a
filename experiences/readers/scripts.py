"""The actions in a pyautogui script. The script is parsed, never run."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any

from experiences.lib.textfiles import storable
from experiences.readers.gestures import as_gestures
from experiences.readers.records import Action
from experiences.readers.targets import named_target

_LONGEST_SCRIPT = 20_000
# Loops and variables may make a script's actions this many times longer than its text.
_MOST_GROWTH = 30
_POINT = ("x", "y")
_CLICK = (*_POINT, "clicks", "interval", "button")
_REPEATED_CLICK = (*_POINT, "interval", "button")
_BUTTON = (*_POINT, "button")
# For each pyautogui function: our name for it, and the names of its positional arguments.
_FUNCTIONS = {
    "click": ("click", _CLICK),
    "singleclick": ("click", _POINT),
    "leftclick": ("click", _POINT),
    "doubleclick": ("double_click", _REPEATED_CLICK),
    "tripleclick": ("triple_click", _REPEATED_CLICK),
    "rightclick": ("right_click", _POINT),
    "middleclick": ("middle_click", _POINT),
    "mousedown": ("mouse_down", _BUTTON),
    "mouseup": ("mouse_up", _BUTTON),
    "moveto": ("move", _POINT),
    "moveabs": ("move", _POINT),
    "moveid": ("move", ("id",)),
    "move": ("move_by", ("right", "down")),
    "moverel": ("move_by", ("right", "down")),
    "dragto": ("drag", (*_POINT, "duration", "tween", "button")),
    "dragrel": ("drag_by", ("right", "down", "duration", "tween", "button")),
    "drag": ("drag_by", ("right", "down", "duration", "tween", "button")),
    "write": ("type", ("text",)),
    "typewrite": ("type", ("text",)),
    "press": ("press", ("keys", "presses")),
    "keydown": ("key_down", ("key",)),
    "keyup": ("key_up", ("key",)),
    "hold": ("hold", ("keys",)),
    "scroll": ("scroll", ("amount", *_POINT)),
    "vscroll": ("scroll", ("amount", *_POINT)),
    "hscroll": ("scroll_sideways", ("amount", *_POINT)),
}
_SPELLINGS = {"type": {"message": "text"}, "press": {"key": "keys"}, "scroll": {"clicks": "amount"}}
_PACING = ("duration", "interval", "tween", "_pause")
_COMMENT = re.compile(r"""(?:^|\s)#\s*(.*)|"[^"]*"|'[^']*'""")
_THIRD_PERSON = re.compile(r"\b(click|tap|open|select|choose)s\b(?= )", re.IGNORECASE)


def script_actions(code: str) -> list[Action]:
    """A script that is more than plain calls and counted loops stays whole, as one action."""
    try:
        if len(code) <= _LONGEST_SCRIPT:
            return as_gestures(_Script(code).calls())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        pass
    return [Action("run_code", {"code": code})]


def comments_in(code: str) -> list[str]:
    found = (match[1] for line in code[:_LONGEST_SCRIPT].split("\n") for match in _COMMENT.finditer(line))
    return [comment.strip() for comment in found if comment]


class _Script:
    """Lists the calls that a script makes. It raises ValueError where only running it would tell."""

    def __init__(self, code: str) -> None:
        with warnings.catch_warnings(action="ignore"):  # "C:\data" would cause one.
            self._statements = ast.parse(code).body
        self._lines = re.split(r"\r\n?|\n", code)
        self._variables: dict[str, Any] = {}
        self._targets: dict[ast.stmt, str] = {}
        self._read_to = 0
        self._room = _MOST_GROWTH * len(code)

    def calls(self) -> list[Action]:
        return list(self._block(self._statements))

    def _block(self, statements: list[ast.stmt]) -> Iterator[Action]:
        for statement in statements:
            self._spend(1)
            match statement:
                case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
                    pass
                case ast.Assign(targets=[ast.Attribute(attr="FAILSAFE" | "PAUSE")]):
                    pass
                case ast.Assign(targets=[target], value=value):
                    self._assign(target, _literal(value))
                case ast.Expr(value=ast.Call() as call):
                    yield self._named(self._action(call), statement)
                case ast.For(orelse=[]):
                    yield from self._loop(statement)
                case ast.With(items=[ast.withitem(context_expr=ast.Call() as call)]):
                    yield from self._holding(self._action(call), statement.body)
                case _:
                    raise ValueError("This statement is no plain call")

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise ValueError("The script does too much to list")

    def _assign(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            self._variables[target.id] = value
        elif isinstance(target, ast.Tuple):
            for part, item in zip(target.elts, value, strict=True):
                self._assign(part, item)
        else:
            raise ValueError("Only a variable can be given a value")

    def _loop(self, loop: ast.For) -> Iterator[Action]:
        match loop.iter:
            case ast.Call(func=ast.Name(id="range"), args=bounds):
                values = range(*map(self._value, bounds))
            case other:
                values = self._value(other)
        for value in values:
            self._assign(loop.target, value)
            yield from self._block(loop.body)

    def _holding(self, hold: Action, body: list[ast.stmt]) -> Iterator[Action]:
        if hold.function != "hold":
            raise ValueError("Only keys can be held")
        keys = hold.arguments.get("keys")
        keys = keys if isinstance(keys, list) else [keys]
        yield from (Action("key_down", {"key": key}) for key in keys)
        yield from self._block(body)
        yield from (Action("key_up", {"key": key}) for key in keys)

    def _named(self, action: Action, statement: ast.stmt) -> Action:
        """The comments since the last call may name the target. The nearest one counts."""
        if action.function != "sleep" and statement not in self._targets:
            end = statement.end_lineno or statement.lineno
            comments = comments_in("\n".join(self._lines[self._read_to : end]))
            names = (named_target(_THIRD_PERSON.sub(r"\1", text), any_verb=True) for text in comments[::-1])
            is_aimed = action.function.endswith("click") or action.function == "move"
            self._targets[statement] = next(filter(None, names), "") if is_aimed else ""
            self._read_to = end
        action.control = self._targets.get(statement, "")
        return action

    def _action(self, call: ast.Call) -> Action:
        written = call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)
        if written in ("sleep", "print"):
            return Action("sleep")
        values = [self._value(value) for value in call.args]
        given = {word.arg or "": self._value(word.value) for word in call.keywords if word.arg not in _PACING}
        self._spend(len(repr((values, given))))
        if written == "hotkey":
            return Action("hotkey", {"keys": values[0] if values and isinstance(values[0], list) else values})
        name, positions = _FUNCTIONS.get(written.replace("_", "").lower(), (written, ("value",)))
        if name == "drag_by" and "x" in given:  # WindowsAgentArena's `drag` goes to a point.
            name = "drag"
        if positions[:2] == _POINT and values and isinstance(values[0], list):
            values = [*values[0], *values[2:]]
        given = {_SPELLINGS.get(name, {}).get(key, key): value for key, value in given.items()}
        arguments = dict(zip(positions, values, strict=False)) | given
        if name == "type" and isinstance(arguments.get("text"), list):
            return Action("press", {"keys": arguments["text"]})
        if name == "scroll" and arguments.get("amount") in ("up", "down"):
            arguments["direction"] = arguments.pop("amount")
        return Action(name, {k: v for k, v in arguments.items() if k not in _PACING and v is not None})

    def _value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name) and node.id in self._variables:
            return self._variables[node.id]
        return _literal(node)


def _literal(node: ast.expr) -> Any:
    if any(
        isinstance(n, ast.Constant) and isinstance(n.value, int) and n.value > 2**63 for n in ast.walk(node)
    ):
        raise ValueError("JSON cannot hold every number that Python can")
    return storable(ast.literal_eval(node))

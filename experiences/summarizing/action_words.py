"""One action in plain words."""

import json
import re
from collections.abc import Callable
from typing import Any

from experiences.readers.records import Action
from experiences.summarizing.keys import describe_keys, in_order, key_name
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language, one_line, shorten
from experiences.summarizing.tools import tool_name, tool_use

_LONGEST_VALUE = 120
TEXT_ARGUMENTS = ("text", "value", "content")


def describe_action(action: Action, language: Language = "en") -> str:
    if is_idle(action):
        return say(language, "nothing")
    if use := tool_use(action):
        first_line, _, more = use.subject.partition("\n")
        return say(language, use.phrase, one_line(first_line + (" …" if more else ""), _LONGEST_VALUE))
    describe = _DESCRIBERS.get(name_of(action), _other)
    # A known name with arguments we do not know is spelt out rather than guessed at.
    return describe(action, language) or _other(action, language)


def is_idle(action: Action) -> bool:
    return name_of(action) in ("", "noaction")


def form_of(action: Action) -> str:
    """One of "click", "type" and "press", or "other" for another known action, or "" for an unknown one."""
    describe = _DESCRIBERS.get(name_of(action))
    return _FORMS.get(describe, "other") if describe else ""


def own_arguments(action: Action) -> dict[str, Any]:
    """The arguments, less those that only repeat which control it is."""
    repeats = {"id": action.control_label, "name": action.control}
    return {key: value for key, value in action.arguments.items() if repeats.get(key) != str(value)}


def name_of(action: Action) -> str:
    return re.sub(r"[\s_-]", "", tool_name(action)).lower().removeprefix("browser")


def argument(action: Action, *names: str) -> Any:
    return next((action.arguments[name] for name in names if action.arguments.get(name) is not None), None)


def is_on(value: object) -> bool:
    return str(value).lower() == "true"


def _control(action: Action, language: Language) -> str:
    return say(language, "name", one_line(action.control, 100)) if action.control.strip() else ""


def _point(action: Action, language: Language, prefix: str = "") -> str:
    x, y = argument(action, prefix + "x"), argument(action, prefix + "y")
    return "" if x is None or y is None else say(language, "point", x, y)


def _click(action: Action, language: Language) -> str:
    target = _control(action, language) or _point(action, language)
    if not target and set(own_arguments(action)) - {"button", "double", "pressed"}:
        return ""
    how = f"{name_of(action)} {argument(action, 'button')}".lower()
    if "double" in how or is_on(argument(action, "double")):
        phrase = "double_click"
    else:
        phrase = next((f"{kind}_click" for kind in ("right", "middle", "triple") if kind in how), "click")
    text = say(language, phrase, target or say(language, "unnamed"))
    held = argument(action, "pressed")
    return say(language, "holding", text, key_name(str(held))) if held else text


def _type(action: Action, language: Language) -> str:
    value = argument(action, *TEXT_ARGUMENTS)
    control = _control(action, language)
    if value is None:
        return say(language, "type_somewhere", control) if control and not own_arguments(action) else ""
    typed = str(value).replace("\r\n", "\n")
    enter = typed.endswith(("\n", "{ENTER}"))
    shown = typed.removesuffix("{ENTER}").strip("\n")
    replacing = is_on(argument(action, "clear_current_text"))
    if not shown and enter:
        return say(language, "press", "Enter")
    if not shown:
        return say(language, "clear", control) if control and replacing else ""
    quoted = say(language, "name", shorten(shown.replace("\n", "\\n").replace("\t", "\\t"), 200))
    text = say(language, "type_into", quoted, control) if control else say(language, "type", quoted)
    for phrase, applies in (("new_line", typed[0] == "\n"), ("replacing", replacing), ("and_enter", enter)):
        if applies:
            text = say(language, phrase, text)
    return text


def _press(action: Action, language: Language) -> str:
    keys = argument(action, "keys", "key", "text")
    if isinstance(keys, list) and keys and name_of(action) == "press":  # pyautogui presses them in turn
        text = in_order([say(language, "press", key_name(str(key))) for key in keys], language)
    elif isinstance(keys, list):
        text = say(language, "press", "+".join(key_name(str(key)) for key in keys)) if keys else ""
    else:
        text = "" if keys is None else describe_keys(str(keys), language)
    presses = argument(action, "presses")
    return say(language, "times", text, presses) if text and presses not in (None, 1) else text


def _scroll(action: Action, language: Language) -> str:
    direction = str(argument(action, "direction", "scroll_direction", "dir")).lower()
    # A wheel's notches count upwards, and a page's pixels downwards.
    for names, signs in ((("wheel_dist", "amount"), ("up", "down")), (("scroll_y",), ("down", "up"))):
        distance = str(argument(action, *names))
        if direction == "none" and re.fullmatch(r"-?[1-9]\d*", distance):
            direction = signs[distance.startswith("-")]
    if direction == "none" and (down := argument(action, "down")) is not None:
        direction = "down" if is_on(down) else "up"
    if direction not in ("up", "down"):
        return ""
    text, control = say(language, f"scroll_{direction}"), _control(action, language)
    return say(language, "within", text, control) if control else text


def _drag(action: Action, language: Language) -> str:
    start, end = (
        _point(action, language, "start_"),
        _point(action, language, "end_") or _point(action, language),
    )
    if not (start and end):
        return ""
    text, held = say(language, "drag", start, end), argument(action, "key_hold")
    return say(language, "holding", text, key_name(str(held))) if held else text


def _wait(action: Action, language: Language) -> str:
    if (seconds := argument(action, "seconds", "duration")) is not None:
        return say(language, "wait_for", seconds)
    return "" if action.arguments or action.control else say(language, "wait")


def _other(action: Action, language: Language) -> str:
    text, control = one_line(tool_name(action), 300), _control(action, language)
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", text):
        if language == "en":
            text = re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", text).strip().capitalize()
        text = say(language, "other_on", text, control) if control else say(language, "other", text)
    else:
        if re.match("[a-z]+ ", text):
            text = text[0].upper() + text[1:]
        if control and action.control.casefold() not in text.casefold():
            text = say(language, "details", text, control)
    details = ", ".join(f"{key}: {_value(value)}" for key, value in own_arguments(action).items())
    return say(language, "details", text, one_line(details, 300)) if details else text


def _value(value: object) -> str:
    if isinstance(value, str):
        return "…" if value.count("\n") > 2 else f"'{shorten(value, _LONGEST_VALUE)}'"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else "…"


_DESCRIBERS: dict[str, Callable[[Action, Language], str]] = {
    **dict.fromkeys(["click", "clickinput", "clickoncoordinates", "leftclick"], _click),
    **dict.fromkeys(["doubleclick", "rightclick", "middleclick", "tripleclick"], _click),
    **dict.fromkeys(["clickelement", "clickelementbyindex"], _click),
    **dict.fromkeys(["setedittext", "settext", "type", "typetext", "input", "inputtext", "fill"], _type),
    **dict.fromkeys(["keyboardinput", "typekeys", "keypress", "press", "presskey", "key", "hotkey"], _press),
    **dict.fromkeys(["sendkeys", "keyboardpress"], _press),
    **dict.fromkeys(["wheelmouseinput", "scroll"], _scroll),
    **dict.fromkeys(["dragoncoordinates", "drag", "leftclickdrag"], _drag),
    "wait": _wait,
    "texts": lambda action, language: say(
        language, "read", _control(action, language) or say(language, "unnamed")
    ),
    "screenshot": lambda action, language: say(language, "screenshot"),
    "done": lambda action, language: say(language, "finish"),
    "summary": lambda action, language: say(language, "report"),
    "annotation": lambda action, language: say(language, "look"),
}
_FORMS: dict[object, str] = {_click: "click", _type: "type", _press: "press"}

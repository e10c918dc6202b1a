"""One action in plain words."""

import json
import re
from collections.abc import Callable
from typing import Any

from experiences.readers.jsontext import as_int, as_list
from experiences.readers.records import Action
from experiences.summarizing.keys import describe_chords, describe_keys, in_order, key_name, modifiers_in
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language, one_line, shorten
from experiences.summarizing.tools import address_opened, tool_name, tool_use

_LONGEST_VALUE = 120
TEXT_ARGUMENTS = ("text", "value", "content")


def describe_action(action: Action, language: Language = "en") -> str:
    if is_idle(action):
        return say(language, "nothing")
    if use := tool_use(action):
        if address := address_opened(use):
            return say(language, "script_opening", one_line(address, _LONGEST_VALUE))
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


def _held(action: Action) -> tuple[str, str]:
    """The argument that names keys held during a mouse action, and those keys."""
    for name in ("pressed", "key_hold", "modifiers", "hold_keys", "keys"):
        if keys := action.arguments.get(name):
            return name, modifiers_in(keys) or "+".join(key_name(str(key)) for key in as_list(keys))
    # In other tools these hold a control's text, so they count only if they name such keys.
    found = ((name, modifiers_in(action.arguments.get(name))) for name in ("text", "key"))
    return next((each for each in found if each[1]), ("", ""))


def _while_holding(text: str, action: Action, language: Language) -> str:
    _, held = _held(action)
    return say(language, "holding", text, held) if held else text


def _click(action: Action, language: Language) -> str:
    target = _control(action, language) or _point(action, language)
    if not target and set(own_arguments(action)) - {"button", "double", "pressed", "ref", _held(action)[0]}:
        return ""
    button = str(argument(action, "button")).lower()
    if button in ("back", "forward"):
        return _while_holding(say(language, f"{button}_click"), action, language)
    how = f"{name_of(action)} {button}".replace("wheel", "middle")
    count = as_int(argument(action, "clicks", "click_count", "clickCount", "num_clicks")) or 1
    kind = next((kind for kind in ("right", "middle", "triple") if kind in how), "")
    if "double" in how or is_on(argument(action, "double", "doubleClick")):
        count = 2
    if not kind and count in (2, 3):
        kind, count = "double" if count == 2 else "triple", 1
    text = say(language, f"{kind}_click" if kind else "click", target or say(language, "unnamed"))
    text = _while_holding(text, action, language)
    return say(language, "times", text, count) if count > 1 else text


def _mouse_button(action: Action, language: Language) -> str:
    if argument(action, "button") not in (None, "left"):
        return ""
    text = say(language, "mouse_down" if name_of(action).endswith("down") else "mouse_up")
    target = _control(action, language) or _point(action, language)
    return say(language, "at", text, target) if target else text


def _hold(action: Action, language: Language) -> str:
    keys, seconds = argument(action, "text", "key"), argument(action, "duration")
    if not keys or seconds is None:
        return ""
    return say(language, "hold", "+".join(map(key_name, str(keys).split("+"))), seconds)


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
    elif name_of(action) == "key" and "text" in action.arguments:
        text = describe_chords(str(keys), language)
    else:
        text = "" if keys is None else describe_keys(str(keys), language)
    presses = argument(action, "presses", "repeat")
    return say(language, "times", text, presses) if text and presses not in (None, 1) else text


def _scroll(action: Action, language: Language) -> str:
    direction = str(argument(action, "direction", "scroll_direction", "dir")).lower()
    # A wheel's notches count upwards, and a page's pixels downwards.
    for names, signs in (
        (("wheel_dist", "amount"), ("up", "down")),
        (("scroll_y", "delta_y"), ("down", "up")),
        (("scroll_x", "delta_x"), ("right", "left")),
    ):
        distance = str(argument(action, *names))
        if direction == "none" and re.fullmatch(r"-?[1-9]\d*(?:\.\d+)?", distance):
            direction = signs[distance.startswith("-")]
    if direction == "none" and (down := argument(action, "down")) is not None:
        direction = "down" if is_on(down) else "up"
    if direction not in ("up", "down", "left", "right"):
        return ""
    text, control = say(language, f"scroll_{direction}"), _control(action, language)
    return _while_holding(say(language, "within", text, control) if control else text, action, language)


def _drag(action: Action, language: Language) -> str:
    ends = [_point(action, language, "start_"), _point(action, language, "end_") or _point(action, language)]
    names = [argument(action, f"{end}_element_description", f"{end}Element") for end in ("start", "end")]
    if all(names):
        ends = [say(language, "name", one_line(str(name), 100)) for name in names]
    places = [_stop(each, language) for each in as_list(argument(action, "path"))] or ends
    if len(places) < 2 or not all(places):
        return ""
    text = say(language, "drag", places[0], places[-1])
    if between := places[1:-1]:
        text = say(language, "drag_through", text, one_line(", ".join(between), _LONGEST_VALUE))
    return _while_holding(text, action, language)


def _stop(place: object, language: Language) -> str:
    """A point on a drag's path, as an object or a pair."""
    pair = [place.get("x"), place.get("y")] if isinstance(place, dict) else as_list(place)
    return say(language, "point", *pair) if len(pair) == 2 and None not in pair else ""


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
    **dict.fromkeys(["leftmousedown", "leftmouseup"], _mouse_button),
    "holdkey": _hold,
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

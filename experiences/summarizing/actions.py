"""One action in plain words."""

import json
import re
from collections.abc import Callable
from typing import Any

from experiences.blanks import How
from experiences.readers.records import Action
from experiences.summarizing.keys import describe_keys, in_order, key_name, typed_by
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language, one_line, shorten
from experiences.summarizing.tools import tool_name, tool_use

_LONGEST_VALUE = 120
_IS_POSITION = re.compile(r"(?:\w+_)?(?:x|y|index|id|bid)")
_TEXT_ARGUMENTS = ("text", "value", "content")
# Actions' whole names, in lower case and without separators.
_READS = re.compile("summary|texts|gettext|readtext|table2markdown|getrangevalues|(?:get)?dropdownoptions")
_LOOKS = re.compile(
    "annotation|wait|sleep|noop|scroll(?:up|down|totext)?|wheelmouseinput|findtext|snapshot|currentdatetime"
)
_GLANCES = re.compile("(?:take|sandbox|computer)?screenshot|cursorposition|todowrite")
_ASIDES = re.compile("takenote|notetoself|think|calculate|todo(?:write|read)|updateplan")
_MESSAGES = re.compile("sendmsgtouser|respond")
_ANSWERS = re.compile(
    "done|finish(?:ed)?|(?:final|submit)?answer|submitresult|terminate|attemptcompletion|(?:mark)?taskcomplete"
)
_HOW_TOOLS_USE: dict[str, How] = {
    "search_for": "typed",
    "search_web": "typed",
    "open": "addressed",
    "fetch": "addressed",
}


def describe_action(action: Action, language: Language = "en") -> str:
    if is_idle(action):
        return say(language, "nothing")
    if use := tool_use(action):
        first_line, _, more = use.subject.partition("\n")
        return say(language, use.phrase, one_line(first_line + (" …" if more else ""), _LONGEST_VALUE))
    describe = _DESCRIBERS.get(_name(action), _other)
    # A known name with arguments we do not know is spelt out rather than guessed at.
    return describe(action, language) or _other(action, language)


def is_idle(action: Action) -> bool:
    return _name(action) in ("", "noaction")


def is_glance(action: Action) -> bool:
    """Whether the action only looks, as a screenshot does. Such actions are left out of plans."""
    if _name(action) in ("move", "mousemove"):
        return "x" in action.arguments and not action.control
    return bool(_GLANCES.fullmatch(_name(action)))


def only_looks(action: Action) -> bool:
    """Whether the action changes nothing: it reads, scrolls, waits, takes a note or answers.

    Names are compared whole, since `summary` only looks and `send_summary` acts.
    """
    kinds = (is_idle, is_glance, is_read, is_aside, is_answer)
    return bool(_LOOKS.fullmatch(_name(action))) or any(is_kind(action) for is_kind in kinds)


def is_read(action: Action) -> bool:
    use = tool_use(action)
    return use.only_looks if use else bool(_READS.fullmatch(_name(action)))


def is_report(action: Action) -> bool:
    """Whether the agent said what the screen shows. Its arguments are that run's result."""
    return _name(action) == "summary"


def is_aside(action: Action) -> bool:
    """Whether the agent only wrote to itself, as in a note or a sum."""
    return bool(_ASIDES.fullmatch(_name(action))) and not action.control


def is_answer(action: Action) -> bool:
    """Whether the agent handed in its answer or said that it had finished."""
    is_last_word = bool(_ANSWERS.fullmatch(_name(action))) and not action.control
    return is_last_word or is_message(action) or is_refusal(action)


def is_message(action: Action) -> bool:
    """Whether the agent spoke to the user, which may be its answer or a word on the way."""
    return bool(_MESSAGES.fullmatch(_name(action))) and not action.control


def is_refusal(action: Action) -> bool:
    """Whether the agent said that the task cannot be done."""
    return _name(action) in ("reportinfeasible", "infeasible")


def sort_of(action: Action) -> str:
    """One of "tool", "click", "type", "press", "select", "hover" and "focus", or else ""."""
    name = _name(action)
    if tool_use(action):
        return "tool"
    if re.fullmatch("select(?:option|dropdown(?:option)?)?|choose", name):
        return "select"
    return name if name in ("hover", "focus") else _SORTS.get(_DESCRIBERS.get(name), "")


def value_of(action: Action) -> str:
    """What was typed or chosen."""
    if sort_of(action) not in ("type", "select"):
        return ""
    value = _argument(action, *_TEXT_ARGUMENTS, "option", "options", "label")
    return "" if value is None else str(value)


def replaces_text(action: Action) -> bool:
    return _name(action) in ("fill", "settext") or _is_on(_argument(action, "clear_current_text", "clear"))


def is_wait(action: Action) -> bool:
    return _name(action) == "wait"


def is_blind_click(action: Action) -> bool:
    return _DESCRIBERS.get(_name(action)) is _click and not action.control.strip()


def texts_used(action: Action) -> list[tuple[str, How]]:
    """The arguments that may hold a value, and what is done with each. "" stands for the control."""
    name, describe = _name(action), _DESCRIBERS.get(_name(action))
    texts = [key for key, value in own_arguments(action).items() if type(value) in (str, int, float)]
    if use := tool_use(action):
        how = _HOW_TOOLS_USE.get(use.phrase, "passed")
        return [
            (key, how if str(action.arguments[key]).strip() == use.subject else "passed") for key in texts
        ]
    if describe is _type:
        return [(key, "typed") for key in _TEXT_ARGUMENTS if key in texts][:1]
    if describe is _press:
        return [
            (key, "passed") for key in ("keys", "text") if key in texts and typed_by(action.arguments[key])
        ]
    if describe is not None and describe is not _click:
        return []
    control: list[tuple[str, How]] = [("", "clicked")] if action.control.strip() else []
    if describe is _click or is_idle(action) or is_glance(action):
        return control
    options = [key for key in texts if key in ("option", "options", "value", "text", "label")]
    if options and re.match("select|choose|pick", name):
        return [(key, "chosen") for key in options]
    return control + [(key, "passed") for key in texts if not _IS_POSITION.fullmatch(key)]


def own_arguments(action: Action) -> dict[str, Any]:
    """The arguments, less those that only repeat which control it is."""
    repeats = {"id": action.control_label, "name": action.control}
    return {key: value for key, value in action.arguments.items() if repeats.get(key) != str(value)}


def _name(action: Action) -> str:
    return re.sub(r"[\s_-]", "", tool_name(action)).lower().removeprefix("browser")


def _argument(action: Action, *names: str) -> Any:
    return next((action.arguments[name] for name in names if action.arguments.get(name) is not None), None)


def _is_on(value: object) -> bool:
    return str(value).lower() == "true"


def _control(action: Action, language: Language) -> str:
    return say(language, "name", one_line(action.control, 100)) if action.control.strip() else ""


def _point(action: Action, language: Language, prefix: str = "") -> str:
    x, y = _argument(action, prefix + "x"), _argument(action, prefix + "y")
    return "" if x is None or y is None else say(language, "point", x, y)


def _click(action: Action, language: Language) -> str:
    target = _control(action, language) or _point(action, language)
    if not target and set(own_arguments(action)) - {"button", "double", "pressed"}:
        return ""
    how = f"{_name(action)} {_argument(action, 'button')}".lower()
    if "double" in how or _is_on(_argument(action, "double")):
        phrase = "double_click"
    else:
        phrase = next((f"{kind}_click" for kind in ("right", "middle", "triple") if kind in how), "click")
    text = say(language, phrase, target or say(language, "unnamed"))
    held = _argument(action, "pressed")
    return say(language, "holding", text, key_name(str(held))) if held else text


def _type(action: Action, language: Language) -> str:
    value = _argument(action, *_TEXT_ARGUMENTS)
    control = _control(action, language)
    if value is None:
        return say(language, "type_somewhere", control) if control and not own_arguments(action) else ""
    typed = str(value).replace("\r\n", "\n")
    enter = typed.endswith(("\n", "{ENTER}"))
    shown = typed.removesuffix("{ENTER}").strip("\n")
    replacing = _is_on(_argument(action, "clear_current_text"))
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
    keys = _argument(action, "keys", "key", "text")
    if isinstance(keys, list) and keys and _name(action) == "press":  # pyautogui presses them in turn
        text = in_order([say(language, "press", key_name(str(key))) for key in keys], language)
    elif isinstance(keys, list):
        text = say(language, "press", "+".join(key_name(str(key)) for key in keys)) if keys else ""
    else:
        text = "" if keys is None else describe_keys(str(keys), language)
    presses = _argument(action, "presses")
    return say(language, "times", text, presses) if text and presses not in (None, 1) else text


def _scroll(action: Action, language: Language) -> str:
    direction = str(_argument(action, "direction", "scroll_direction", "dir")).lower()
    # A wheel's notches count upwards, and a page's pixels downwards.
    for names, signs in ((("wheel_dist", "amount"), ("up", "down")), (("scroll_y",), ("down", "up"))):
        distance = str(_argument(action, *names))
        if direction == "none" and re.fullmatch(r"-?[1-9]\d*", distance):
            direction = signs[distance.startswith("-")]
    if direction == "none" and (down := _argument(action, "down")) is not None:
        direction = "down" if _is_on(down) else "up"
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
    text, held = say(language, "drag", start, end), _argument(action, "key_hold")
    return say(language, "holding", text, key_name(str(held))) if held else text


def _wait(action: Action, language: Language) -> str:
    if (seconds := _argument(action, "seconds", "duration")) is not None:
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
_SORTS: dict[object, str] = {_click: "click", _type: "type", _press: "press"}

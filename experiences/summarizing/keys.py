"""Key codes (pywinauto's `^{END}`, UFO's `{VK_CONTROL}{END}`, plain `ctrl+end`) in plain words."""

import re
from dataclasses import dataclass
from itertools import groupby

from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language, one_line

_MODIFIERS = {
    **dict.fromkeys(["^", "CTRL", "CONTROL", "LCONTROL", "RCONTROL", "CONTROLORMETA"], "Ctrl"),
    **dict.fromkeys(["+", "SHIFT", "LSHIFT", "RSHIFT"], "Shift"),
    **dict.fromkeys(["%", "ALT", "MENU", "LMENU", "RMENU"], "Alt"),
    **dict.fromkeys(["WIN", "LWIN", "RWIN"], "Win"),
    **dict.fromkeys(["CMD", "COMMAND"], "Cmd"),
    **{name.upper(): name for name in ("Super", "Meta", "Option")},
}
_NAMED = {
    **{name.upper(): name for name in ("Tab", "Home", "End", "Up", "Down", "Left", "Right", "Space")},
    **{f"ARROW{name.upper()}": name for name in ("Up", "Down", "Left", "Right")},
    **{f"F{number}": f"F{number}" for number in range(1, 25)},
    **dict.fromkeys(["ENTER", "RETURN", "KP_ENTER"], "Enter"),
    **dict.fromkeys(["ESC", "ESCAPE"], "Esc"),
    **dict.fromkeys(["BACK", "BACKSPACE", "BKSP", "BS"], "Backspace"),
    **dict.fromkeys(["DEL", "DELETE"], "Delete"),
    **dict.fromkeys(["PGUP", "PRIOR", "PAGEUP", "PAGE_UP"], "Page Up"),
    **dict.fromkeys(["PGDN", "NEXT", "PAGEDOWN", "PAGE_DOWN"], "Page Down"),
}
_TOKEN = re.compile(r"\{(\}|[^}\s]+)(?: +(\w{1,6}))?\}|(.)", re.DOTALL)


@dataclass
class _Stroke:
    text: str
    typed: bool = False
    times: int = 1


def key_name(code: str) -> str:
    code = code.strip().upper().removeprefix("VK_")
    return code if len(code) == 1 else _MODIFIERS.get(code) or _NAMED.get(code) or code.capitalize()


def modifiers_in(keys: object) -> str:
    """Such as "Ctrl+Shift", if the text or list names only keys that are held with another."""
    codes = map(str, keys) if isinstance(keys, list) else str(keys).split("+")
    names = [key_name(code) for code in codes]
    return "+".join(names) if set(names) <= set(_MODIFIERS.values()) else ""


def describe_chords(chords: str, language: Language) -> str:
    """xdotool's way: each word is a key, or keys joined by "+", and never text to type."""
    phrases = []
    for chord, repeats in groupby(chords.split()):
        phrase = say(language, "press", "+".join(map(key_name, re.split(r"\+(?=.)", chord))))
        count = len(list(repeats))
        phrases.append(say(language, "times", phrase, count) if count > 1 else phrase)
    return in_order(phrases, language)


def describe_keys(keys: str, language: Language) -> str:
    phrases = []
    for stroke in _strokes(keys):
        if stroke.typed:
            phrase = say(language, "type", say(language, "name", one_line(stroke.text, 200)))
        else:
            phrase = say(language, "press", stroke.text)
        phrases.append(say(language, "times", phrase, stroke.times) if stroke.times > 1 else phrase)
    return in_order(phrases, language)


def typed_by(keys: object) -> bool:
    """Whether the keys spell some text, rather than only press keys that have names."""
    return any(stroke.typed for stroke in _strokes(str(keys)))


def in_order(phrases: list[str], language: Language) -> str:
    later = [phrase[:1].lower() + phrase[1:] for phrase in phrases[1:]]
    return say(language, "then").join(phrases[:1] + later)


def _strokes(keys: str) -> list[_Stroke]:
    names = [name.strip().upper() for name in keys.split("+")]
    if all(names) and all(name.isalpha() and name in _MODIFIERS for name in names[:-1]):
        one_named_key = names[0] in _NAMED or (names[0].isalpha() and names[0] in _MODIFIERS)
        if one_named_key and "{" not in keys:
            return [_Stroke("+".join(map(key_name, names)))]

    strokes: list[_Stroke] = []
    held: list[str] = []  # Between {SHIFT down} and {SHIFT up}.
    pending: list[str] = []  # For the next key, or for all keys in brackets.
    in_brackets = False
    for code, option, character in _TOKEN.findall(keys):
        if character in ("^", "+", "%"):
            pending.append(_MODIFIERS[character])
        elif len(code) > 1 and key_name(code) in _MODIFIERS.values():
            if option.lower() == "up":
                held = [name for name in held if name != key_name(code)]
            else:
                (held if option.lower() == "down" else pending).append(key_name(code))
        elif character == "(" and pending:
            in_brackets = True
        elif character == ")" and in_brackets:
            in_brackets, pending = False, []
        elif option.lower() != "up":
            key = {"~": "ENTER", "\n": "ENTER", "\t": "TAB"}.get(character, character or code)
            _add(strokes, [*held, *pending], key, int(option) if option.isdecimal() else 1)
            if not in_brackets:
                pending = []
    if pending:
        strokes.append(_Stroke("+".join(pending)))
    return [stroke if stroke.text.strip() else _Stroke("Space") for stroke in strokes]


def _add(strokes: list[_Stroke], modifiers: list[str], key: str, times: int) -> None:
    last = strokes[-1] if strokes else _Stroke("")
    if len(key) == 1 and not modifiers and times == 1:
        if last.typed:
            last.text += key
        else:
            strokes.append(_Stroke(key, typed=True))
        return
    chord = "+".join([*dict.fromkeys(modifiers), key_name(key) or "Space"])
    if last.text == chord and not last.typed:
        last.times += times
    else:
        strokes.append(_Stroke(chord, times=times))

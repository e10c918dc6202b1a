"""Passwords have no shape of their own, so they are known by the words or the control beside them."""

import re
from collections.abc import Iterator

from experiences.readers.records import Action
from experiences.safety.rules import rule

_WORD = (
    r"(?:(?:pass(?:word|wd|code|phrase)|(?<![a-z])(?:pwd|pin(?:\ code)?|cvv|cvc))(?![a-z])码?"
    r"|密码|密碼|口令|验证码)"
)
_SECRET_NAME = re.compile(
    rf"""{_WORD} | (?<![a-z])(?:secret|token|otp|(?:api|access|security|product|license)\ ?key
    | (?:verification|security|one.time)\ code)(?![a-z]) | 密钥 | 秘钥 | 令牌 | 安全码""",
    re.VERBOSE,
)
_ABOUT_A_SECRET = re.compile(
    r"\b(?:hint|search|policy|length|manager|name|count|type|file|to start|to taskbar)\b"
    r"|\.[a-z]{3,4}(?: |$)|提示|搜索|长度|策略"
)
_TEXT_ARGUMENTS = ("text", "value", "content", "keys", "input")
_TARGET_ARGUMENTS = ("name", "control", "selector", "label", "element", "field", "placeholder")
_KEY_CODE = r"(?:\{[A-Za-z_]\w+(?: \w+)?\}|[\r\n\t])"
_SELECT_ALL = r"(?:\^a|\{VK_CONTROL\}a)"
_KEY_PRESS = re.compile(
    r"[\^%+]+\w?|(?:ctrl|alt|shift|cmd|win)\+.+|enter|return|tab|esc|backspace|delete|~", re.I
)

_OPEN, _CLOSE = "[\"'“‘「`]", "[\"'”’」`]"
_QUOTED = (
    rf"\\?{_OPEN}(?P<value>[^\s\"'“”‘’「」`,:)][^\n\"“”「」`]{{0,127}}?)(?:\\n)?\\?{_CLOSE}(?![A-Za-z0-9])"
    r"(?!\ (?:button|field|box|tab|link)\b|按钮)"
)
_BARE = r"""(?P<value>(?!["'`])(?:(?![,;]\ |&\w+=|;[\w\ ]{1,20}=)[!\#-~]){1,128}(?<![.,;:?)'\\]))"""
_OF = r"(?:\ (?:for|of|on)(?:\ [\w.@<>-]{1,40}){1,3}?)?"
_IS = rf"(?:{_OF}\ (?:is|was)(?:\ now)?:?\ |{_CLOSE}?\ ?(?:就?是|为|(?:设置?|修?改)[为成])[:：]?\ ?)"
_COLON = rf"(?:\\?{_CLOSE})?\ ?[:：=]\ ?"
_FIELD = rf"[^\n\"'“”]{{0,24}}{_WORD}:?：?"
# What a program assigns to a variable called password: a call, a look-up or an attribute.
_CODE = re.compile(r"""(self|this)\.\w|[A-Za-z_][\w.]*[(\[]($|["'\\])""")
_STATES = (
    "a an the not no now too very also still already being in on at for to that what this your my our it "
    "its if as and or so then only just long short weak strong wrong right correct incorrect invalid valid "
    "empty blank set reset sent shown hidden known unknown lost kept visible case case-sensitive optional "
    "mandatory necessary secure safe simple same different new old ok good bad due about out up true false "
    "none null yes enter type click use leave must should please forgotten given written ready available "
    "present there here one less more longer shorter complex active off done complete successful"
)


def _is_value(text: str) -> bool:
    return bool(re.search(r"\w", text)) and not re.fullmatch(r"\$?\{.*\}|%\w+%|<.*>|\[.*\]", text)


def _is_not_prose(text: str) -> bool:
    """After "the password is" comes either a password or a word such as "required"."""
    word = text.lower().rstrip("!")
    prose = word in _STATES.split() or re.fullmatch(
        r"[a-z-]{2,}(ed|ing|ly|able)|\d+-(digit|character)s?", word
    )
    return len(text) > 2 and _is_value(text) and not prose and not _CODE.match(text)


def _is_not_a_word(text: str) -> bool:
    plain = re.fullmatch(r"[A-Za-z'/-]+!?|\d+-[a-z]+|\d+-\d\d?|\(.*|.*\.[a-z]{3,4}", text)
    return len(text) > 3 and _is_value(text) and not plain


PHRASES = [
    rule("password", rf"(?i){_WORD}(?:{_IS}|{_COLON}){_QUOTED}", _is_value),
    rule("password", rf"(?i){_WORD}(?:{_IS}|{_COLON}){_BARE}", _is_not_prose),
    rule("password", rf"(?i)(?:pass(?:word|code|phrase)(?:{_OF}\ to|\ as)?\ |密码\ ?){_QUOTED}", _is_value),
    rule(
        "password",
        rf"(?i)(?:pass(?:word|code)(?:{_OF}\ to|\ as)?\ |(?:密码|口令|(?-i:\bPIN))\ ?){_BARE}",
        _is_not_a_word,
    ),
    rule(
        "password",
        rf"(?i)\b(?:type|enter|input)[a-z]{{0,3}}\ {_QUOTED}\ (?:in|into|as)\ "
        rf"(?:{_OPEN}{_FIELD}{_CLOSE}|(?:the\ )?(?:new\ )?{_WORD}(?!\ (?:hint|manager)))",
        _is_value,
    ),
    rule(
        "password",
        rf"(?i){_WORD}[:：]?{_CLOSE}?(?:输入框|框|栏)?[中里]?(?:输入|填入|填写){_QUOTED}",
        _is_value,
    ),
]


def names_a_secret(name: str) -> bool:
    """Whether a control or an argument called this holds a secret."""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return len(words) <= 120 and bool(_SECRET_NAME.search(words)) and not _ABOUT_A_SECRET.search(words)


def typed_secrets(actions: list[Action]) -> Iterator[tuple[Action, str, str]]:
    """Each action that typed into a password control, with the argument's name and the text less its keys."""
    in_password = False
    for action in actions:
        targets = [action.control, *(action.arguments.get(key) for key in _TARGET_ARGUMENTS)]
        names = [name for name in targets if isinstance(name, str) and name]
        typed = {key: value for key, value in action.arguments.items() if key in _TEXT_ARGUMENTS}
        # Typing that names no control goes where the last action left the cursor.
        if names or not typed:
            in_password = any(map(names_a_secret, names))
        for key, value in typed.items():
            if not in_password or type(value) not in (str, int):
                continue
            for part in re.split(f"^{_SELECT_ALL}|{_KEY_CODE}", str(value)):
                if part.strip() and not (key == "keys" and _KEY_PRESS.fullmatch(part)):
                    yield action, key, part
            if not names and re.search(r"\{(TAB|ENTER)\}|[\t\n]|^(tab|enter)$", str(value), re.I):
                in_password = False

"""Finds an action's control in the agent's own words, for logs that have no field for it."""

import re
from urllib.parse import urlsplit

_CLICK = r"(?:click(?:ing)?|tap(?:ping)?)"
_OTHER_VERBS = r"(?:select|choose|open|focus|press|(?:go|move|navigate|switch) to)"
_REST = r'(?: on| in| into| at)? (?!to |and )(?:the |an? )?((?:"[^"\n]{1,80}"|[^"\n,;:(]){1,120})'
_END = re.compile(
    r'"[^"]*"|([.!?](?:\s|$)| (?:to|so|and|then|which|that|because|again|first|now|in order|with|at) )'
)
_QUOTED = re.compile(r"""["“「]([^"”」]+)["”」]|(?<!\w)'([^']+)'(?!\w)""")
_CHINESE = re.compile(r"(?:点击|单击|双击)(?:一下)?((?:“[^”]{1,40}”|(?![以来并])[^，。；！\n]){1,40})")
_NO_NAME = re.compile(r"(?:it|this|that|there|here|them|again|on|at|coordinates?|position)\b|\W*$|它", re.I)


def named_target(text: str, any_verb: bool = False) -> str:
    """The last control that the text says to click. With `any_verb`, other verbs count too."""
    text = text[-2_000:]
    phrases = re.findall(rf"\b{_CLICK}{_REST}", text, re.IGNORECASE) or _CHINESE.findall(text)
    if any_verb and not phrases:
        phrases = re.findall(rf"\b{_OTHER_VERBS}{_REST}", text, re.IGNORECASE)
    if not phrases:
        return ""
    phrase = phrases[-1] + " "
    phrase = phrase[: next((end.start() for end in _END.finditer(phrase) if end[1]), None)].strip()
    if quoted := ["".join(parts) for parts in _QUOTED.findall(phrase)]:
        return " > ".join(quoted) if ">" in phrase else quoted[0]
    return "" if _NO_NAME.match(phrase) or len(phrase.split()) > 8 else phrase


def site_of(url: str) -> str:
    try:
        address = urlsplit(url)
    except ValueError:
        return ""
    return (address.hostname or "").removeprefix("www.") if address.scheme in ("http", "https") else ""

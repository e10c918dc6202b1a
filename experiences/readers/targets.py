"""Finds an action's control in the agent's own words, for logs that have no field for it."""

import re
from urllib.parse import urlsplit

_CLICK = r"(?:click(?:ing)?|tap(?:ping)?)"
_OTHER_VERBS = r"(?:select|choose|open|focus|press|(?:go|move|navigate|switch) to)"
_REST = r'(?: on| in| into| at)? (?!to |and )(?:the |an? )?((?:"[^"\n]{1,80}"|[^"\n,;:(]){1,120})'
_END = re.compile(
    r'"[^"]*"|([.!?](?:\s|$)| (?:to|so|and|then|which|that|because|again'
    r"|first|now|is|will|should|would|in order|with|at) )"
)
_QUOTED = re.compile(r"""["“「]([^"”」]+)["”」]|(?<!\w)'([^']+)'(?!\w)""")
_CHINESE = re.compile(r"(?:点击|单击|双击)(?:一下)?((?:“[^”]{1,40}”|(?![以来并])[^，。；！\n]){1,40})")
_NO_NAME = re.compile(
    r"(?:it|this|that|there|here|them|again|now|on|at|coordinates?|position)\b|\W*$|它", re.I
)
# An element's number is valid on one screen only.
_ID = re.compile(
    r" ?(?:\b(?:at|near|with) )?(?:\((?:b?id|index|element)[ :=]*\[?\d+\]?\)|(?<![\w\]])\[\d+\]"
    r"|\b(?:b?id|index)[ =]\d+)|(?<=\belement) \d+|(?<=\boption) \d{3,}"
)
_FIELD = re.compile(
    r"\b(?:into|in|fill(?:ing)?(?: in)?|use|using|from) the ((?:(?!the |into |in )[\w'\"“”-]+ ){1,4}?"
    r"(?:text ?box|field|box|input|bar|combo ?box|drop-?down))\b"
    r"|在([^，。；在\n]{1,12}?[框栏])[中里内]?(?:输入|填)",
    re.IGNORECASE,
)
# What an agent will click after this step is not what it clicks now.
_LATER = re.compile(r"\b(?:after(?:wards?)?|once|then|before|subsequent(?:ly)?)\b[^.!?\n]*", re.IGNORECASE)
# In `the close button of "Draft"`, the quoted name is a neighbour's.
_PART_OF = re.compile(r"""\A[^"“]*\b(?:button|icon|arrow|box) (?:of|on|for|beside|next) """, re.IGNORECASE)
_OPTION = re.compile(r"""\b(?:select|choose|tick) (?:the )?["“]([^"”\n]{1,80})["”]""", re.IGNORECASE)
# In `I open the list to select "Paid"`, this step clicks the list.
_NOT_PICKED_NOW = re.compile(
    r"(?:\b(?:open|expand) (?:the|it)\b[^,;]{0,80} to|\bnot|n't|\bnever) \Z", re.IGNORECASE
)
_PICKS = re.compile(rf"\b(?:{_CLICK}|select)", re.IGNORECASE)
_ANY_CONTROL = re.compile(
    r"(?:its|each|one of) |(?:button|link|option|icon|element|item|control|label|one)$", re.IGNORECASE
)
# As in "Let me move the mouse to the Post button" and "Now the address bar:".
_POINTS_AT = re.compile(
    r"\b(?:mov(?:e|ing)(?: (?:the|my))?(?: (?:mouse|cursor|pointer)){0,2} (?:to|over|onto)"
    r"|hover(?:ing)? over)\b"
    r"|\b(?:now|next|first),?(?= the (?:(?!(?:is|are|has|was)\b)[\w'\"-]+ ?){1,5}+:\s*\Z)",
    re.IGNORECASE,
)
_CHINESE_POINTS_AT = re.compile("移动?[到至]")
_REFERENCE = re.compile(r"\bref_\d+\b|(?<=\[ref=)\w+")
_ELEMENT_NAME = re.compile(r'"([^"\n]{1,200})"')


def without_ids(text: str) -> str:
    return _ID.sub("", text)


def sentence_on_click(text: str) -> str:
    """The last sentence that says what to click in this step, if there is one."""
    sentences = re.split(r"(?<=[.!?])\s+|\n", text[-2_000:])
    return next((each for each in reversed(sentences) if _PICKS.search(_LATER.sub("", each))), "")


def named_option(text: str) -> str:
    """The quoted name in a sentence such as `I will select the "Paid" status.`"""
    sentence = _LATER.sub("", sentence_on_click(text))
    found = _OPTION.search(sentence)
    return found[1] if found and not _NOT_PICKED_NOW.search(sentence[: found.start()]) else ""


def named_field(text: str) -> str:
    """The last field that the text says to fill."""
    names = [english or chinese for english, chinese in _FIELD.findall(without_ids(text[-2_000:]))]
    return re.sub('["“”]', "", names[-1]).strip(" '") if names else ""


def named_target(text: str, any_verb: bool = False) -> str:
    """The last control that the text says to click. With `any_verb`, other verbs count too."""
    text = without_ids(text[-2_000:])
    now = _LATER.sub("", text) if sentence_on_click(text) else text
    phrases = re.findall(rf"\b{_CLICK}{_REST}", now, re.IGNORECASE) or _CHINESE.findall(text)
    if any_verb and not phrases:
        phrases = re.findall(rf"\b{_OTHER_VERBS}{_REST}", text, re.IGNORECASE)
    if not phrases:
        return ""
    phrase = phrases[-1] + " "
    phrase = phrase[: next((end.start() for end in _END.finditer(phrase) if end[1]), None)].strip()
    if quoted := ["".join(parts) for parts in _QUOTED.findall(phrase)]:
        if not _PART_OF.search(phrase):
            return " > ".join(quoted) if ">" in phrase else quoted[0]
        phrase = re.sub('["“”]', "", phrase)
    return "" if _NO_NAME.match(phrase) or _ANY_CONTROL.match(phrase) or len(phrase.split()) > 10 else phrase


def pointed_target(text: str) -> str:
    """The control that the text says to click, or else to move the pointer to."""
    as_click = _CHINESE_POINTS_AT.sub("点击", _POINTS_AT.sub("click", text[-2_000:]))
    return named_target(text) or named_option(text) or named_target(as_click, any_verb=True)


def elements_in(page: str) -> dict[str, str]:
    """Elements' names by their references, from lines such as `button "Save" [ref_7]`."""
    found = ((_REFERENCE.search(line), _ELEMENT_NAME.search(line)) for line in page.splitlines())
    # A quoted value after `href=` or `type=` is no name.
    return {
        reference[0]: name[1] if name and not name.string[: name.start()].endswith("=") else ""
        for reference, name in found
        if reference
    }


def site_of(url: str) -> str:
    try:
        address = urlsplit(url)
    except ValueError:
        return ""
    return (address.hostname or "").removeprefix("www.") if address.scheme in ("http", "https") else ""

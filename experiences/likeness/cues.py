"""What a plan's words tell an agent to do, whether a drafter or a person wrote them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from experiences.language import QUOTED
from experiences.lesson import Blank
from experiences.likeness.requests import VALUE, WORD
from experiences.summarizing.keys import key_name
from experiences.summarizing.tools import ToolUse

LONGEST_STEP = 600
# A longer name is content, such as a product's title, which the next run need not meet.
MOST_WORDS_OF_A_NAME = 6
# Without quotes or capitals, a longer phrase describes a control and does not name it.
MOST_WORDS_OF_A_PLAIN_NAME = 3

# While a step is taken apart, each quotation is one character of the private use area.
_FIRST_STAND_IN = 0xE000
_STAND_IN = re.compile("[\ue000-\ue3ff]")
_CLICKS = r"(?:(?:double|right|triple|middle|left)[- ])?click|tap|hit|press|(?:un)?tick|(?:un)?check|toggle"
_PICKS = r"select|choose|pick|open|expand|go to|navigate to"
_TYPES = r"type|enter|input|fill(?: in| out)?|search for"
_CLICKS_ZH, _PICKS_ZH = "点击|单击|双击|右键点击|右击|点选|勾选|按下", "选择|选中|打开|展开|进入|切换到"
_TYPES_ZH = "(?:输入|键入|填写|填入)(?!框)"
_VERB = re.compile(
    rf"\b(?:(?P<click>{_CLICKS})|(?P<pick>{_PICKS})|(?P<type>{_TYPES}))(?= )"
    rf"|(?P<click_zh>{_CLICKS_ZH}|\A[点按])|(?P<pick_zh>{_PICKS_ZH})|(?P<type_zh>{_TYPES_ZH})",
    re.IGNORECASE,
)
_CHOOSES = re.compile("select|choose|pick|选择", re.IGNORECASE)
_PATH = re.compile(r" ?(?:-?>|→|›|»|＞) ?")
_BREAK = re.compile(
    rf"[,;:.] (?:and )?(?:then )?| (?:and )?then | and (?=(?:{_CLICKS}|{_PICKS}|{_TYPES}|confirm)\b)"
    "|[，；。：、](?:然后|接着|再|并)?|然后|接着"
    rf"|(?:再|并|后)(?={_CLICKS_ZH}|{_PICKS_ZH}|{_TYPES_ZH}|按)"
)
_OPENER = re.compile(
    r"\A(?:(?:step )?\d+[.):、] ?|(?:first|next|now|then|finally)\b,? |第.步[：，]?|首先|最后|先|请)+",
    re.IGNORECASE,
)
_BEFORE_A_VERB = re.compile(r"(?:(?:you|should|must|can|need to|please|just|also|always|then|\w+ly) )+", re.I)
_BRACKETS = re.compile(r" ?[(（][^()（）]*[)）]")
_ARGUMENTS = re.compile(r"[(（]\w+: |\b[a-z]+_[a-z]+\b")
_CONDITION = re.compile(
    r"\b(?:if|unless|in case|optional(?:ly)?|(?:when|as) needed|when (?:asked|prompted))\b"
    r"|如果|若|如有|如需|必要时|可选",
    re.IGNORECASE,
)
_WARNING = re.compile(r"\b(?:do not|don['’]t|never|avoid|instead of|rather than)\b|不要|切勿|避免|请勿", re.I)
_ONLY_LOOKS = re.compile(
    r"(?:scroll|wait|read|look|report|take a|hover|focus|note|review|observe|verify|make sure|ensure|locate"
    r"|find the|do nothing|replacing|switch to|(?:check|confirm) (?:that|whether))\b"
    r"|等待|读取|汇报|查看|仔细|检查|确保|核对|找到|截取|从屏幕|不执行|对.执行 (?:hover|focus)|.*滚动",
    re.IGNORECASE,
)
# What follows these is the agent's own prose about what it read.
_EXTRACTS = ("Extract from the page:", "从页面提取：")
_SCENE = re.compile(
    r"(?:the|a|an|this|that|it|which|so|in|on|at|from|under|when|after|once)\b|在|此时|这", re.I
)
_MODIFIER = r"(?:ctrl|control|alt|shift|win|cmd|command|meta)"
_CHORD = re.compile(
    rf"(?<![a-z])(?:{_MODIFIER} ?\+ ?)+(?:page (?:up|down)|[a-z0-9]+|\S)"
    r"|(?<![a-z0-9])(?<!cell )F\d\d?(?![a-z0-9])",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"(?:the )?(enter|return|回车|tab|esc|escape|space|up|down|left|right|home|end|page up|page down|delete"
    r"|backspace|win|alt)(?: key\b.*| to .*| ?键.*)?",
    re.IGNORECASE,
)
_PRESSES = re.compile(r"\A(?:press|hit|use)\b|\b(?:with|using|via) \w+ ?\+|按|快捷键", re.IGNORECASE)
_PLACE = re.compile(r" (?:in|into|on|from|under|at|to|for|with|next to|beside|so|until)\b|以(?=..)|来(?=..)")
_FIELD = re.compile(r" (?:in|into) (?:the )?([\ue000-\ue3ff])|在([\ue000-\ue3ff])")
_OR = re.compile(r" or |或者?")
_CAPITALS = re.compile(r"[A-Z][\w&/-]*(?: (?:(?:and|&|of|as|to) )?[A-Z0-9][\w&/-]*)*", re.ASCII)
_KIND_OF_CONTROL = re.compile(
    r"(?<=\S) ?(?:\b(?:tab|button|menu item|menu|link|option|command|icon|check ?box|drop-?down|box|field)"
    r"|选项卡|按钮|下拉菜单|菜单|命令|选项|复选框|图标|标签页?|输入框|框)\Z",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"\b(?:an?|any\w*|each|every|first|second|last|that|which|it|them|its|your|right|correct|desired|relevant"
    r"|matching|requested|cell|row|column|result|item|point|somewhere|outside|empty|blank|inside)\b"
    r"|\A(?:file|folder|document|image|picture|text|slide|message|email|chart|table|word|文件夹?|图片)\Z"
    r"|任意|每个|第.|最后|所需|需要|对应|相应|目标|单元格|空白|坐标|未命名|一个|要"
)
CELL = re.compile(r"[a-z]{1,2}\d+")
_DATA = re.compile(r"\$?[A-Z]{1,2}\$?\d+(?::\S+)?|[\d\W]+|.*\w\.[A-Za-z][A-Za-z0-9]{1,3}")
_INCIDENTAL = re.compile(
    r"(?:page )?(?:\d+|next|previous)|(?:clear|reset) (?:all|filters?)|view (?:all|more)"
)
# These only move the focus or confirm, which a click does as well.
_MINOR_KEYS = {"enter", "tab", "esc", "space", "up", "down", "left", "right", "home", "end", "ctrl+a"}
_MINOR_KEYS |= {"page up", "page down", "backspace"}

# "Firm" is missed if no action matches it. "Vague" may have been done in words that we cannot match.
Force = Literal["firm", "vague", "optional"]


@dataclass(frozen=True)
class Cue:
    """One thing to do. Its texts are as `plain` gives them."""

    # The step of the plan, counted from 1.
    step: int
    kind: Literal["click", "type", "press", "run", "other"]
    force: Force
    # The control, the field, the keys or the command. Any one of them will do.
    names: tuple[str, ...] = ()
    # The names stand in quotes, so they are whole.
    is_quoted: bool = False
    # What is typed.
    value: str = ""
    # The whole clause.
    words: str = ""


def plain(text: str) -> str:
    """Its words in lower case, with a space between any two, also in Chinese."""
    return " ".join(word for word in WORD.findall(text[:LONGEST_STEP].casefold()) if word != "the")


def plain_name(name: str) -> str:
    """Without a count, a shortcut or a kind: "Bold (Ctrl+B)" and "Bold button" are both "bold"."""
    name = name[:LONGEST_STEP].strip()
    return plain(_KIND_OF_CONTROL.sub("", _BRACKETS.sub("", name).strip() or name))


def length_of(name: str) -> float:
    """In words. A Chinese word has about two characters."""
    return sum(1 if word.isascii() or len(word) > 1 else 0.5 for word in name.split())


def cues_of(plan: Sequence[str], blanks: Sequence[Blank] = ()) -> list[Cue]:
    cues: list[Cue] = []
    for number, step in enumerate(plan, 1):
        step = step[:LONGEST_STEP].replace(VALUE, " ")
        for blank in blanks:
            step = step.replace(blank.in_braces, VALUE)
        if not step.startswith(_EXTRACTS):
            cues += _Step(number, step).cues()
    return cues


class _Step:
    def __init__(self, number: int, text: str) -> None:
        self.number = number
        self.quotations: list[str] = []
        text = QUOTED.sub(self._stand_in, _STAND_IN.sub("", " ".join(text.split())))
        # As the built-in drafter words a call that it does not know: "Insert table (rows: 3)".
        self.is_a_call = bool(_ARGUMENTS.search(text))
        self.is_optional = any(
            _CONDITION.search(aside) for aside in re.findall(r"[(（][^:：]{,20}[)）]", text)
        )
        self.text = _BRACKETS.sub("", text).rstrip(".。")

    def _stand_in(self, found: re.Match[str]) -> str:
        self.quotations.append(found[0])
        return chr(_FIRST_STAND_IN + len(self.quotations) - 1)

    def _quoted(self, stand_in: str) -> str:
        return self.quotations[ord(stand_in) - _FIRST_STAND_IN][1:-1]

    def _spelt_out(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: f" {self._quoted(found[0])} ", text)

    def cues(self) -> Iterator[Cue]:
        is_optional = self.is_optional
        for place, clause in enumerate(_BREAK.split(_OPENER.sub("", self.text))):
            # A condition holds for the rest of its step.
            is_optional = is_optional or bool(_CONDITION.search(clause))
            parts = _PATH.split(_WARNING.split(clause)[0].strip())
            for part in filter(None, parts):
                if cue := self._cue(part, is_in_a_path=len(parts) > 1, is_first=not place):
                    yield replace(cue, force="optional") if is_optional else cue

    def _cue(self, clause: str, *, is_in_a_path: bool, is_first: bool) -> Cue | None:
        cue = Cue(self.number, "other", "vague", words=plain(self._spelt_out(clause)))
        if filler := _BEFORE_A_VERB.match(clause):
            clause = clause[filler.end() :]
        verb = _VERB.search(clause)
        # "Read the page that you open" tells nobody to open anything.
        if verb and verb.start() and verb[0].isascii() and not _SCENE.match(clause):
            verb = None
        if not cue.words or (_ONLY_LOOKS.match(clause) and not (verb and verb.start())):
            return None
        how = (verb.lastgroup or "").removesuffix("_zh") if verb else ""
        rest = clause[verb.end() :].strip().removeprefix("on ") if verb else clause
        if how == "type":
            return self._typing(cue, clause, rest)
        if keys := self._keys(clause, rest):
            force: Force = "optional" if _MINOR_KEYS.issuperset(keys) else "firm"
            return replace(cue, kind="press", force=force, names=keys)
        if (first := _STAND_IN.search(clause)) and re.match("Run |运行", clause):
            command = self._quoted(first[0])
            # There are many ways to look at a file, and none is another way to do the task.
            force = "vague" if ToolUse("run", command).only_looks else "firm"
            return replace(cue, kind="run", force=force, names=(plain(command),))
        if verb or is_in_a_path:
            # "Open Excel" is no click, but "Choose Landscape" is.
            chooses = bool(_CHOOSES.match(clause) and _CAPITALS.match(rest))
            return self._clicking(cue, rest, is_sure=how == "click" or is_in_a_path or chooses)
        if _SCENE.match(clause):
            return replace(self._clicking(cue, clause.partition(" ")[2], is_sure=False), force="optional")
        if first or _CAPITALS.fullmatch(_KIND_OF_CONTROL.sub("", clause)):
            # "Use 'Format Painter'", or the end of "Click View, then Freeze Panes".
            named = self._clicking(cue, clause[first.start() :] if first else clause, is_sure=True)
            is_sure = self.is_a_call or not (first and first.start())
            return named if is_sure or named.force != "firm" else replace(named, force="vague")
        return replace(cue, force="optional" if not is_first else "firm" if self.is_a_call else "vague")

    def _keys(self, clause: str, rest: str) -> tuple[str, ...]:
        is_pressed = _PRESSES.search(clause.replace("按钮", ""))
        if not (is_pressed or _CHORD.match(clause)) or re.search("while holding|按住", clause):
            return ()
        if chords := _CHORD.findall(self._spelt_out(clause)):
            return tuple("+".join(map(key_name, re.split(r"\+(?=.)", each))).casefold() for each in chords)
        key = _KEY.fullmatch(self._spelt_out(rest).strip())
        return (key_name(key[1].replace("回车", "Enter")).casefold(),) if key else ()

    def _typing(self, cue: Cue, clause: str, rest: str) -> Cue:
        field = _FIELD.search(clause)
        names = (plain_name(self._quoted(field[1] or field[2])),) if field else ()
        value = plain(self._quoted(rest[0])) if _STAND_IN.match(rest) else VALUE
        return replace(cue, kind="type", force="firm", names=names, is_quoted=True, value=value)

    def _clicking(self, cue: Cue, rest: str, *, is_sure: bool) -> Cue:
        """`is_sure` says that the verb is one that only a control follows."""
        found = [self._name(each, is_sure=is_sure) for each in _OR.split(rest)]
        names = tuple(name for name, _, _ in found if name)
        _, force, is_quoted = found[0]
        if names and _INCIDENTAL.fullmatch(names[0]) and names[0] != "next":
            force = "optional"
        return replace(cue, kind="click", force=force, names=names, is_quoted=is_quoted)

    def _name(self, text: str, *, is_sure: bool) -> tuple[str, Force, bool]:
        # The control comes before its place in English, and after it in Chinese.
        text = re.split("[中下上里内]的", text)[-1].strip().removeprefix("the ")
        thing = _PLACE.split(text)[0]
        if quotation := _STAND_IN.search(thing):
            quoted = self._quoted(quotation[0])
            name = plain_name(quoted)
            is_data = _DATA.fullmatch(quoted) and not CELL.fullmatch(name)
            if is_data or length_of(name) > MOST_WORDS_OF_A_NAME:
                return name, "vague", True
            return name, "firm", True
        is_sure = is_sure or bool(_KIND_OF_CONTROL.search(thing))
        capitals = _CAPITALS.match(text)
        if capitals and not _DATA.fullmatch(capitals[0]):
            return plain_name(capitals[0]), "firm" if is_sure else "vague", False
        name = plain_name(thing)
        is_a_name = 0 < length_of(name) <= MOST_WORDS_OF_A_PLAIN_NAME and not _DESCRIBES.search(thing)
        is_a_name = is_a_name and VALUE not in name and not _DATA.fullmatch(thing) and "的" not in thing
        return name, "firm" if is_sure and is_a_name else "vague", False

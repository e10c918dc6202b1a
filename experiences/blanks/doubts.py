"""How much there is against taking a stretch of a request as the value of a slot."""

import math
import re

from experiences.blanks.patterns import Slot
from experiences.blanks.requests import APPLICATION, CJK
from experiences.language import NOTHING, items_of, terms_of

IMPOSSIBLE = math.inf
# The start of a value says enough about its kind.
_ENOUGH = 200

_NUMBER_WORD = re.compile(
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty"
    r"|fifty|hundred|half|first|second|third|\w+th)\b|[零一二两三四五六七八九十百千万半]",
    re.IGNORECASE,
)
_KINDS = {
    "email": re.compile(r"<email\w*>|\S+@\S+\.\w+"),
    "number": re.compile(r"<(?:phone|card|id-number)\w*>|[\W\d]*\d[\W\d]*"),
    "address": re.compile(r"\S*[/\\].*|.*\w\.[A-Za-z]\w{1,4}"),
    "code": re.compile(rf"<[\w-]+>|[^\s{CJK}]*[\d_][^\s{CJK}]*"),
    "name": re.compile(r"(?:[^\Wa-z]\S*(?: (?:of|the|and|on|at|in|de|&))*(?: |\Z))+"),
}
_DETERMINER = "(?:the|a|an|my|our|your|this|that|these|those|all|every|each|any|some|both|its|whatever)"
_PRONOUN = re.compile(
    rf"{_DETERMINER}|it|them|him|her|me|us|something|everything|anything|here|there"
    "|它们?|他们?|她们?|[这那][个些里]?|一[个下些]|所有|全部",
    re.IGNORECASE,
)
# "The cheapest one" tells the agent what to look for. It is not what to type.
_DESCRIPTION = re.compile(rf"{_DETERMINER} [a-z]|[这那][个些]|所有|全部|每[个一]|当前")
_PHRASE = re.compile(
    rf" (?:in|into|on|from|of|for|with|to|at|as|using|under) {_DETERMINER} "
    r"| (?:that|which|whose|if|so|but|except|every) "
)
_PLACE = re.compile(r" (?:from|in|on|under) the [a-z -]+\Z")
_GOES_ON = re.compile(r" and .*\w[.@]\w")
_IN_APPLICATION = re.compile(rf" (?:in|using|with) (?:Microsoft )?{APPLICATION.pattern}\Z")


def kind_of(value: str) -> str:
    return next((kind for kind, form in _KINDS.items() if form.fullmatch(value[:_ENOUGH])), "text")


def doubt(value: str, slot: Slot, *, is_quoted: bool, is_clicked: bool) -> float:
    """0 for a value just like the example, and over 1 for one that is probably something else."""
    if is_clicked and not is_quoted and _ends_in_a_place(value) and not _PHRASE.search(slot.example):
        return IMPOSSIBLE
    if slot.blank and slot.blank.is_list and not is_quoted:
        examples = items_of(slot.example) or [""]
        items = items_of(value[: 10 * _ENOUGH])
        return max(
            (min(_unlike(item, example) for example in examples[:3]) for item in items[:20]), default=0.0
        )
    if is_quoted:
        return 0.0 if slot.is_quoted or kind_of(value) == kind_of(slot.example) else 0.1
    if is_clicked and len(items_of(value[:_ENOUGH])) != len(items_of(slot.example)):
        return IMPOSSIBLE
    # "b.txt and c.txt to d.txt" is the value and a further request.
    if " and " not in slot.example and _GOES_ON.search(value[:_ENOUGH]):
        return IMPOSSIBLE
    if (
        is_clicked
        and kind_of(slot.example) in ("address", "name")
        and kind_of(value) != kind_of(slot.example)
    ):
        is_a_name_and_more = kind_of(slot.example) == "name" and bool(
            re.fullmatch("[A-Z].* [a-z]+", value[:_ENOUGH])
        )
        if is_a_name_and_more or kind_of(slot.example) == "address":
            return _unlike(value[:_ENOUGH], slot.example[:_ENOUGH]) + 0.8
    # Whoever quoted the example may leave the marks out, but not around a whole phrase.
    is_phrase = slot.is_quoted and bool(_DESCRIPTION.match(value) or _PHRASE.search(value[:_ENOUGH]))
    return _unlike(value[:_ENOUGH], slot.example[:_ENOUGH]) + 0.7 * is_phrase


def _ends_in_a_place(value: str) -> bool:
    """In "Peru from the list", the last words say where the control is, and are no part of its name."""
    place = _PLACE.search(value[-_ENOUGH:])
    return place is not None and terms_of(place[0])[-1].role == "thing"


def _unlike(value: str, example: str) -> float:
    if value.casefold() == example.casefold():
        return 0.0
    if _PRONOUN.fullmatch(value) or value.casefold() in NOTHING:
        return IMPOSSIBLE
    kind, wanted = kind_of(value), kind_of(example)
    found = 0.0
    if example and kind != wanted:
        has_number = re.search(r"\d", value) or _NUMBER_WORD.search(value)
        found += 1.5 if wanted == "number" and not has_number else 0.25
        found += 0.3 * (wanted in ("email", "address") and kind == "text")
    # "6:15" is an hour and its minutes, and not an hour.
    if example.isdigit() and re.search(r"\d[:/]\d", value):
        found += 1.5
    if example:
        found += 0.15 * abs(math.log2(_size(value) / _size(example)))
    if _DESCRIPTION.match(value) and not _DESCRIPTION.match(example):
        found += 0.5
    # "As a PDF" gives a kind of file, and not its name.
    if value.startswith(("a ", "an ")) and wanted not in ("text", "name"):
        found += 1.0
    if _IN_APPLICATION.search(value) and not _IN_APPLICATION.search(example):
        found += 2.0
    if _PHRASE.search(value) and not _PHRASE.search(example):
        found += 0.6
    return found


def _size(text: str) -> float:
    """In words, of which two Chinese characters make one."""
    return 0.5 + len(text.split()) + len(re.findall(f"[{CJK}]", text)) / 2

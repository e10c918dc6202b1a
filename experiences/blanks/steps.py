"""What the words of a plan's steps say was typed and clicked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from experiences.blanks.texts import names_in
from experiences.language import QUOTED
from experiences.lesson import Blank
from experiences.lib.caches import bounded

# "Addressed" is a web address, and "passed" is any other argument, such as a command.
How = Literal["typed", "chosen", "clicked", "addressed", "passed"]

_TYPES = re.compile(
    r"(?:\b(?:type|enter|input|write|search(?: \w+){0,2} for|text:|value:)|输入|搜索|填写|键入) ?\Z", re.I
)
_CHOOSES = re.compile(r"(?:\b(?:options?:|select|choose|pick)|选择) ?\Z", re.IGNORECASE)
_CLICKS = re.compile(
    r"(?:\b(?:click|click on|tap|tick|check|open)|点击|单击|双击|勾选|打开) ?\Z", re.IGNORECASE
)
_INTO = re.compile(r" (?:in|into) (?:the )?'([^']*)'")
_INTO_IN_CHINESE = re.compile("在“([^”]*)”中")
_ADDRESS = re.compile(r"(?:Open|Read|打开|读取) (https?://\S+)")
_HAS_OPTION = re.compile(r"[(（]options?: ")


@dataclass(frozen=True)
class Use:
    """One text that a step typed, chose or clicked."""

    text: str
    how: How
    # Counted from 1.
    step: int
    # The control into which it was typed, or from which it was chosen.
    field: str = ""
    # What the screen had shown until then.
    seen: str = ""


def uses_in(plan: Sequence[str]) -> Iterator[Use]:
    for number, step in enumerate(plan, 1):
        previous = ""
        for found in QUOTED.finditer(step):
            text, before = found[0][1:-1], step[max(found.start() - 30, 0) : found.start()]
            if _TYPES.search(before):
                field = _INTO.match(step, found.end()) or _INTO_IN_CHINESE.match(step)
                yield Use(text, "typed", number, field[1] if field else "")
            elif _CHOOSES.search(before) and not _HAS_OPTION.search(step, found.end()):
                yield Use(text, "chosen", number, previous)
            elif _CLICKS.search(before):
                yield Use(text, "clicked", number)
            elif found[0].startswith("`") or before.endswith(": "):
                yield Use(text, "passed", number)
            previous = text
        if address := _ADDRESS.fullmatch(step):
            yield Use(address[1], "addressed", number)


# Its result is small, so a plan counts as a tenth of its length.
@bounded(1024, lambda plan, blanks: sum(map(len, [*plan, *(blank.example for blank in blanks)])) // 10)
def clicked_blanks(plan: tuple[str, ...], blanks: tuple[Blank, ...]) -> frozenset[str]:
    """The blanks that are only clicked. Each names one control, so it cannot hold just any text."""
    picked: set[str] = set()
    typed: set[str] = set()
    for use in uses_in(plan):
        (picked if use.how == "clicked" else typed).update(names_in(use.text, blanks))
    return frozenset(picked - typed)

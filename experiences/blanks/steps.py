"""What the words of a plan's steps say was typed and clicked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from experiences.blanks.texts import names_in
from experiences.language import QUOTED
from experiences.lesson import Lesson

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
    is_secret: bool = False


def uses_in(plan: list[str]) -> Iterator[Use]:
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


def clicked_blanks(lesson: Lesson) -> set[str]:
    """The blanks that only name something on the screen, and so cannot hold just any text."""
    by_use: dict[bool, set[str]] = {True: set(), False: set()}
    for use in uses_in(lesson.plan):
        by_use[use.how not in ("clicked", "chosen")].update(names_in(use.text, lesson.blanks))
    return by_use[False] - by_use[True]

"""What a run did, in the terms in which a plan's cues are matched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from experiences.likeness.cues import CELL, Cue, cues_of, length_of, plain, plain_name
from experiences.likeness.requests import VALUE
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, name_of, only_looks, sort_of, value_of
from experiences.summarizing.episodes import Attempt, attempts_of
from experiences.summarizing.tools import tool_name, tool_use

_ENTER_DOES_IT = re.compile("ok|go|search|submit|find|apply|确 定|搜 索|提 交|查 询")
# The built-in step for a list with no name.
_ONLY_SELECTS = re.compile(r"(?:执 行 )?select\w*(?: dropdown)?(?: option)?")
# "Don't save" holds "Save", and is not it.
_UNDOES = re.compile(r"(?:don t|do not|no|cancel|remove|clear|不|取 消|清 除)\b")


class Match(IntEnum):
    NONE = 0
    # It could be that step, as any typing could be "Type '{name}'".
    POSSIBLE = 1
    SURE = 2


@dataclass(frozen=True)
class Deed:
    """One action. Its texts are as `plain` gives them."""

    kind: str
    worked: bool
    # The control, or the keys that were pressed.
    name: str = ""
    # What it typed, chose or ran.
    value: str = ""
    # The name of a function that is neither a click nor a key, such as "insert table".
    function: str = ""
    # Its name or its value stands in the request.
    is_asked_for: bool = False
    # It only points or confirms, so it is no step of another way.
    is_minor: bool = False

    @property
    def is_blind(self) -> bool:
        """A click at a point could have been on anything."""
        return self.kind == "click" and not self.name

    def match(self, cue: Cue) -> Match:
        if self.function and stands_in(self.function, cue.words) and cue.kind != "type":
            return Match.SURE
        if cue.kind == "press":
            return Match.SURE if self.kind == "press" and self.name in cue.names else Match.NONE
        if cue.kind == "type":
            return self._as_typing(cue)
        if self.kind == "press":
            confirms = self.name == "enter" and any(map(_ENTER_DOES_IT.fullmatch, cue.names))
            return Match.POSSIBLE if confirms else Match.NONE
        if self.kind == "tool" or cue.kind == "run":
            return self._as_tool(cue)
        if self.kind == "select" and _ONLY_SELECTS.fullmatch(cue.words):
            return Match.POSSIBLE
        if cue.kind == "other":
            if cue.force == "firm" or not stands_in(self.name, cue.words):
                return Match.NONE
            # "Insert" stands in "Insert a chart of the sales", and does little of it.
            return Match.SURE if 2 * length_of(self.name) > length_of(cue.words) else Match.POSSIBLE
        if self.kind == "select" and not self.name and cue.words.startswith("select "):
            return max([Match.POSSIBLE, *(self._as_click(name, cue) for name in cue.names)])
        return max((self._as_click(name, cue) for name in cue.names), default=Match.NONE)

    def _as_click(self, name: str, cue: Cue) -> Match:
        ours = [self.name, self.value] if self.kind == "select" else [self.name]
        if name == VALUE:
            if self.kind == "type":
                return Match.NONE
            return Match.SURE if self.is_asked_for else Match.POSSIBLE
        if CELL.fullmatch(name) and CELL.fullmatch(self.name) and name != self.name:
            return Match.POSSIBLE
        if bool(_UNDOES.match(name)) != bool(_UNDOES.match(self.name)):
            ours = ours[1:]
        if cue.is_quoted:
            is_it = any(_fits(name, each) for each in ours)
        else:
            # People shorten a name, or describe its control around it.
            is_it = any(stands_in(name, each) for each in ours)
            is_it = is_it or any(stands_in(each, name) for each in ours if cue.force != "firm" or " " in each)
        return Match.SURE if is_it else Match.NONE

    def _as_typing(self, cue: Cue) -> Match:
        if self.kind not in ("type", "select"):
            return Match.NONE
        if cue.value != VALUE and _fits(cue.value, self.value):
            return Match.SURE
        # An earlier run's value may stand in the plan, so the field decides.
        if cue.names and self.name:
            field = cue.names[0]
            is_it = _fits(field, self.name) or stands_in(field, self.name) or stands_in(self.name, field)
            return Match.SURE if is_it else Match.NONE
        is_sure = stands_in(self.name, cue.words) or (cue.value == VALUE and self.is_asked_for)
        return Match.SURE if is_sure else Match.POSSIBLE

    def _as_tool(self, cue: Cue) -> Match:
        if self.kind != "tool":
            return Match.NONE
        if cue.kind == "run":
            command = cue.names[0]
            if _fits(command, self.value):
                return Match.SURE
            # The same program, on this run's own files.
            shared = [a == b for a, b in zip(command.split()[:2], self.value.split(), strict=False)]
            return Match(sum(shared)) if shared[:1] == [True] else Match.NONE
        said = [plain(text) for text in self.name.split("\n")]
        if any(_fits(cue.words, text) for text in said):
            return Match.SURE
        is_same_verb = any(cue.words.split()[:1] == text.split()[:1] for text in said)
        return Match.POSSIBLE if is_same_verb else Match.NONE


def stands_in(part: str, text: str) -> bool:
    return bool(part) and f" {part} " in f" {text} "


def _fits(pattern: str, text: str) -> bool:
    """Whether they are equal, if each blank of `pattern` may stand for anything."""
    if VALUE not in pattern:
        return bool(text) and pattern == text
    first, *middle, last = (part.strip() for part in pattern.split(VALUE))
    place = len(first)
    for part in middle:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return bool(text) and text.startswith(first) and text[place:].endswith(last)


def deeds_of(episode: EpisodeRecord) -> list[Deed]:
    """All that it did or tried, detours too, but not where it only looked at the screen."""
    request = plain(f"{episode.request} {episode.round_request}")
    return [
        replace(deed, is_asked_for=stands_in(deed.value or deed.name, request))
        for attempt in attempts_of(episode)
        if not attempt.is_own_slip and (tool_use(attempt.action) or not only_looks(attempt.action))
        for deed in _deeds(attempt)
    ]


def _deeds(attempt: Attempt) -> Iterator[Deed]:
    action, sort, worked = attempt.action, sort_of(attempt.action), attempt.worked
    control = plain_name(action.control)
    if use := tool_use(action):
        said = "\n".join(describe_action(action, language) for language in ("en", "zh"))
        yield Deed("tool", worked, said, plain(use.subject), is_minor=use.only_looks)
    elif sort == "press":
        for cue in cues_of([attempt.words]):
            if cue.kind == "type":
                yield Deed("type", worked, control, cue.value)
            else:
                keys = cue.names[0] if cue.kind == "press" else cue.words
                yield Deed("press", worked, keys, is_minor=cue.force == "optional")
    elif sort in ("type", "select"):
        yield Deed(sort, worked, control, plain(value_of(action)))
        if value_of(action).endswith(("\n", "{ENTER}")):
            yield Deed("press", worked, "enter", is_minor=True)
    elif sort in ("click", "hover", "focus"):
        yield Deed("click", worked, control, is_minor=sort != "click")
    else:
        words = plain(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", tool_name(action)))
        yield Deed("other", worked, control, function="drag" if "drag" in name_of(action) else words)

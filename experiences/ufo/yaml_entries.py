"""The top-level entries of a hand-edited YAML file, each readable even when another is broken."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from experiences.lib.textfiles import storable
from experiences.readers.jsontext import check_values
from experiences.readers.records import Limits, ReadError
from experiences.ufo.fields import is_record, plain_key

RECORD_NAME = re.compile(r"""^["']?example[ _-]?\d+""", re.IGNORECASE | re.MULTILINE)
_ANY_START = re.compile(r"^(?:- |[^\s#][^\n]*:)", re.MULTILINE)
_FAST_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Elsewhere a bare No, 007 or 12:30 is text. Under these keys numbers and switches keep their type.
_TYPED_KEYS = {"args", "arguments", "experiencebase"}
_NUMBER = re.compile(
    r"-?(?:0|[1-9]\d{0,999})(\.\d+(?:e[-+]\d{1,2}|e-\d{3}|e\+[12]\d\d|e\+30[0-8])?)?", re.ASCII
)


@dataclass(frozen=True)
class Entry:
    name: str
    line: int
    # A ReadError if it cannot be read.
    value: Any


def read_entries(text: str, limits: Limits) -> list[Entry]:
    check_values(text, limits)
    # Old Windows tools add an end mark, and text from a chat comes in a fence.
    text = re.sub(r"\A```\w*$|^```\s*\Z", "", text.rstrip("\x1a"), flags=re.MULTILINE)
    try:
        return _Builder(text, limits).entries(text, 0, _FAST_PARSER)
    except (yaml.YAMLError, ReadError):
        pass
    builder = _Builder(text, limits)
    pattern = RECORD_NAME if RECORD_NAME.search(text) else _ANY_START
    starts = sorted({0, *(match.start() for match in pattern.finditer(text))})
    entries, line = [], 0
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        entries += _read_part(text[start:end], line, builder)
        line += text.count("\n", start, end)
    return entries


def _read_part(text: str, line: int, builder: "_Builder") -> list[Entry]:
    try:
        for attempt in (text, _respaced(text, 4), _respaced(text, 8)):
            with suppress(yaml.YAMLError):
                return builder.entries(attempt, line, _FAST_PARSER)
        # Only the slow parser takes JSON's escapes for emoji.
        return builder.entries(_respaced(text, 2), line, yaml.SafeLoader)
    except ReadError as error:
        fault = error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {line + mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        fault = ReadError(f"It is not valid YAML{place}: {cause}.")
    name = RECORD_NAME.match(text)
    return [Entry(name[0].lstrip("\"'") if name else "", line + 1, fault)]


def _respaced(text: str, tab_width: int) -> str:
    """Editors indent with tabs, and text from a web page has no-break spaces."""
    text = re.sub(r"(?m)^[ \t\xa0]+", lambda gap: gap[0].replace("\xa0", " ").expandtabs(tab_width), text)
    return re.sub(r"(?m)^( *[\w-]+:)\xa0", r"\1 ", text)


class _Builder:
    """Plain values from the parser's events. Tags are ignored; depth and aliases are counted on the way."""

    def __init__(self, text: str, limits: Limits) -> None:
        self.nesting = limits.nesting
        # How much the aliases may still add, in characters.
        self.room = 10 * len(text) + 100_000
        self.size = 0
        self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.events: Iterator[Any] = iter(())

    def entries(self, text: str, line: int, parser: Any) -> list[Entry]:
        self.events = yaml.parse(text, parser)
        entries: list[Entry] = []
        for event in self.events:
            if isinstance(event, yaml.SequenceStartEvent):
                for item in self._until(yaml.SequenceEndEvent):
                    entries.append(Entry("", line + item.start_mark.line + 1, self._value(item, 1, False)))
            elif isinstance(event, yaml.MappingStartEvent):
                pairs = [Entry(key, line + at, value) for key, at, value in self._pairs(1, False)]
                whole = {entry.name: entry.value for entry in pairs}
                alone = is_record(whole) and not any(map(RECORD_NAME.match, whole))
                if alone and sum(is_record(entry.value) for entry in pairs) < 2:
                    repeated = ReadError("It repeats a key. Put each record under a name such as example0.")
                    pairs = [Entry("", pairs[0].line, whole if len(whole) == len(pairs) else repeated)]
                entries += pairs
        return entries

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def _pairs(self, depth: int, typed: bool) -> Iterator[tuple[str, int, Any]]:
        for event in self._until(yaml.MappingEndEvent):
            key = str(self._value(event, depth, False))
            value = self._value(next(self.events), depth, typed or plain_key(key) in _TYPED_KEYS)
            yield (
                key if event.__class__ is not yaml.ScalarEvent else _key(event),
                event.start_mark.line + 1,
                value,
            )

    def _value(self, event: Any, depth: int, typed: bool) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), depth)
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        self._grow(len(getattr(event, "value", "")) + 1, depth)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event, typed)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1, typed) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(depth + 1, typed)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _mapping(self, depth: int, typed: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, _, value in self._pairs(depth, typed):
            if key == _MERGE:
                for other in value if isinstance(value, list) else [value]:
                    merged = (other if isinstance(other, dict) else {}) | merged
            elif own.setdefault(key, value) != value:
                raise ReadError(f"It gives {key[:100]} twice, with different values.")
        return merged | own

    def _alias(self, anchor: str, depth: int) -> Any:
        if anchor not in self.anchors:
            raise ReadError(f"It refers to *{anchor[:100]}, which is not defined above it.")
        value, size, height = self.anchors[anchor]
        if size > self.room:
            raise ReadError("Its YAML aliases repeat too much; the limit is 10 times the file's size.")
        self.room -= size
        self._grow(size, depth + height)
        return value

    def _grow(self, size: int, depth: int) -> None:
        if depth > self.nesting:
            raise ReadError(f"It is nested too deeply; the limit is {self.nesting} levels.")
        self.size += size
        self.deepest = max(self.deepest, depth)


# No key that was read holds a NUL.
_MERGE = "\0<<"


def _key(event: Any) -> str:
    return _MERGE if event.value == "<<" and not event.style else storable(event.value)


def _scalar(event: Any, typed: bool) -> Any:
    text = storable(event.value)
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return text
    if text in ("", "~", "null", "Null", "NULL"):
        return None
    if typed and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if typed and (number := _NUMBER.fullmatch(text)):
        return storable(float(text)) if number[1] else int(text)
    return text

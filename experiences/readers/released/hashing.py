"""Frozen: how release 0.1.0 hashed requests, thoughts, calls and results."""

import re
from typing import Any

from experiences.readers.jsontext import as_text, parse_json_text, row_hash
from experiences.readers.originals import without_inline_images
from experiences.readers.records import Limits, ReadError, ReleasedRun

_LONGEST_RESULT = 4_000
_ADDED_TAGS = ("system-reminder", "environment_context", "user_instructions", "local-command-stdout")
_REQUEST_TAGS = ("user_request", "user_query", "pr_description")
_NOT_A_THOUGHT = re.compile(r"</?think(?:ing)?>|^\[tool call\]$|^Tool calls: \[.*", re.MULTILINE)
_COMPUTER_TOOLS = ("computer", "computer_action", "computer_call", "computer_use", "browser")
_POINTS = {"coordinate": "", "start_coordinate": "start_"}


class Hasher:
    def __init__(self, name: str, limits: Limits) -> None:
        self.run = ReleasedRun(name)
        self.steps = 0
        self._limits = limits
        self._is_in_step = False
        # The id of each call that has no result yet, and the number of its step.
        self._unanswered: list[tuple[str, int]] = []

    def identify(self, *values: object) -> None:
        self.run.row_hashes.append(row_hash({"values": list(values)}))

    def ask(self, text: str) -> None:
        self.next_turn()
        if not self.run.request and (text := _own_words(text)):
            self.run.request = text
            self.identify(text)

    def next_turn(self) -> None:
        self._is_in_step = False

    def think(self, text: str) -> None:
        if text := _NOT_A_THOUGHT.sub("", text.strip()).strip():
            self.identify(text)

    def step(self) -> None:
        if not self._is_in_step:
            self._is_in_step, self._unanswered = True, self._unanswered[-100:]
            self.steps += 1

    def call(self, name: object, given: object, call_id: object = None) -> None:
        function, arguments = as_text(name), self._arguments(given)
        if function.lower().rpartition("__")[2] in _COMPUTER_TOOLS:
            verb = next((key for key in ("action", "type") if isinstance(arguments.get(key), str)), None)
            function = arguments.pop(verb).strip().lower() if verb else function
        for key, prefix in _POINTS.items():
            point = arguments.get(key)
            if isinstance(point, list) and len(point) == 2:
                arguments[f"{prefix}x"], arguments[f"{prefix}y"] = arguments.pop(key)
        self.step()
        self._unanswered.append((as_text(call_id), self.steps))
        self.run.call_ids += filter(None, [as_text(call_id)])
        self.identify(function or "unnamed tool", arguments, as_text(call_id))

    def answer(self, call_id: object, text: str) -> None:
        wanted = as_text(call_id)
        for index, (known, step) in enumerate(self._unanswered):
            if known == wanted if wanted and known else step == self.steps:
                del self._unanswered[index]
                self.identify(without_inline_images(text).strip()[:_LONGEST_RESULT])
                return

    def _arguments(self, given: object) -> dict[str, Any]:
        value = given
        if isinstance(given, str) and given.lstrip().startswith("{"):
            try:
                value = parse_json_text(given, self._limits)
            except ReadError:
                value = None
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        return {"input": text} if (text := as_text(given)) else {}


def between_tags(text: str, tag: str) -> str:
    inside, closed, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return inside.strip() if closed else ""


def _own_words(text: str) -> str:
    for tag in _ADDED_TAGS:
        first, *rest = text.split(f"<{tag}>")
        text = first + "".join(
            part.partition(f"</{tag}>")[2] if f"</{tag}>" in part else part for part in rest
        )
    text = without_inline_images(text).replace("\r\n", "\n").strip()
    return next(filter(None, (between_tags(text, tag) for tag in _REQUEST_TAGS)), text)

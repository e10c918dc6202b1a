"""How a lesson appears in UFO's prompt, and which lessons a run's request.log shows that it got."""

import json
import re
from dataclasses import dataclass
from typing import Any

from experiences.lesson import Lesson
from experiences.readers import Limits, ReadError
from experiences.readers.jsontext import as_dict, as_list, as_text, scan_rows
from experiences.ufo.records import to_follow, to_record

_BLOCK = re.compile(
    r"\[User Request\]:(?P<request>.*?)\[Sub-Task\]:(?P<rest>.*?)(?=\[User Request\]:|\Z)", re.DOTALL
)


@dataclass(frozen=True)
class Shown:
    request: str
    # Its tips as they are, and its example as JSON.
    text: str

    def is_of(self, lesson: Lesson) -> bool:
        """Ids never reach a prompt, so an experience is known by its words."""
        return self.is_as_served(lesson) or self._is_from_an_older_store(lesson)

    def is_as_served(self, lesson: Lesson) -> bool:
        served = to_follow(lesson)
        return self._holds(served, served.example["Plan"])

    def _is_from_an_older_store(self, lesson: Lesson) -> bool:
        """Stores of format 1 hold the lesson's own example, whatever its first step is."""
        return not lesson.blanks and self._holds(lesson, lesson.plan[1:])

    def _holds(self, lesson: Lesson, later_steps: list[str]) -> bool:
        if lesson.request != self.request:
            return False
        parts = lesson.tip_texts
        if lesson.kind == "procedure":
            parts += [f'"thought": {json.dumps(lesson.first_step.thought)}', *map(json.dumps, later_steps)]
        text = "".join(self.text.replace('"Thought":', '"thought":').split())
        return all("".join(part.split()) in text for part in parts)


def as_in_prompt(lesson: Lesson, version: int) -> str:
    """As in the AppAgent's system message with ACTION_SEQUENCE off. UFO escapes all but ASCII in the JSON."""
    record = to_record(lesson, version)
    response = json.dumps(record["example"])
    if version == 1:
        # The tips and the example are in different parts of its message.
        return f"{record['Tips']}\n\n{response}".strip()
    parts = {
        "User Request": record["request"],
        "Sub-Task": record["Sub-task"],
        "Tips": record["Tips"],
        "Response": response,
    }
    return "\n".join(f"[{name}]:\n    {text}" for name, text in parts.items())


def shown_in(request_log: str, limits: Limits) -> set[Shown] | None:
    """For the log's last run. None where the log cannot tell, as in UFO up to 1.2.0."""
    shown: set[Shown] | None = None
    try:
        for row in scan_rows(request_log, lambda row: "step" in row and "prompt" in row, limits):
            if not isinstance(row, dict):
                continue
            if row.get("step") == 0:
                shown = None
            if "dynamic_examples" in row:
                shown = (shown or set()) | _listed(row) | _in_system_message(row)
    except ReadError:
        return None
    return shown


def _listed(row: dict[str, Any]) -> set[Shown]:
    examples = map(as_dict, as_list(row.get("experience_examples", row["dynamic_examples"])))
    return {
        Shown(as_text(e.get("Request")).strip(), f"{as_text(e.get('Tips'))} {json.dumps(e.get('Response'))}")
        for e in examples
    }


def _in_system_message(row: dict[str, Any]) -> set[Shown]:
    """UFO 3 logs the lists empty, whatever it was shown."""
    system = as_text(as_dict(next(iter(as_list(row.get("prompt"))), None)).get("content"))
    return {Shown(block["request"].strip(), block["rest"]) for block in _BLOCK.finditer(system)}

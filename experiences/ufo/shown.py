"""Which experiences a run's prompts held, by its request.log."""

import json
import re
from dataclasses import dataclass
from typing import Any

from experiences.lesson import Lesson
from experiences.readers import Limits, ReadError
from experiences.readers.jsontext import as_dict, as_list, as_text, scan_rows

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
        example = [lesson.first_step.thought, *lesson.plan[1:]] if lesson.kind == "procedure" else []
        parts = [*lesson.tip_texts, *(json.dumps(part) for part in example)]
        text = "".join(self.text.split())
        return lesson.request == self.request and all("".join(part.split()) in text for part in parts)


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

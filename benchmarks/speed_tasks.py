"""Real requests as tasks with blanks, which `speed.py` stores and then asks for with other values."""

import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.plans.common import read_rows
from experiences.lesson import LONGEST_BLANK_NAME

_QUOTED_OR_NUMBER = re.compile(r'(?<=["“])[^"“”\s][^"“”]*(?=["”])|(?<![A-Za-z0-9])[0-9]+(?![A-Za-z0-9])')
TRIES_FOR_A_REQUEST = 200


@dataclass(frozen=True)
class Task:
    text: str
    # The same, with `{name}` in place of each of its values.
    template: str
    values: dict[str, str]

    def with_values(self, values: dict[str, str]) -> str:
        return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), self.template)


def tasks_of(texts: list[str], values_file: Path | None) -> list[Task]:
    """A request's values are those that the file gives it, or else its quoted texts and numbers."""
    rows = read_rows(values_file, "request", "values") if values_file else []
    known = {row["request"].strip(): row["values"] for row in rows}
    return [_task(text, known.get(text) or _plain_values(text)) for text in texts]


def variations(tasks: list[Task], places: list[int], count: int) -> list[tuple[int, str]]:
    """Different requests, each the task at one of `places` with values that other tasks give those names."""
    choices = defaultdict(list)
    for task in tasks:
        for name, value in task.values.items():
            choices[name].append(value)
    chooser, texts = random.Random(0), {task.text for task in tasks}
    found: dict[str, int] = {}
    for place in chooser.choices(places, k=TRIES_FOR_A_REQUEST * count) if places else []:
        task = tasks[place]
        text = task.with_values({name: chooser.choice(choices[name]) for name in task.values})
        if text not in texts:
            found[text] = place
        if len(found) == count:
            return [(place, text) for text, place in found.items()]
    sys.exit(f"The sets' values make only {len(found)} new requests; {count} are needed. Add --values.")


def _plain_values(text: str) -> dict[str, str]:
    values = dict.fromkeys(_QUOTED_OR_NUMBER.findall(text))
    return {f"{'number' if value.isdigit() else 'text'}{n}": value for n, value in enumerate(values, 1)}


def _task(text: str, values: dict[str, str]) -> Task:
    values = {re.sub(r"\W", "_", name)[:LONGEST_BLANK_NAME]: value for name, value in values.items()}
    names = {value: name for name, value in values.items()}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    whole = rf"(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9])"
    template = re.sub(whole, lambda found: f"{{{names[found[0]]}}}", text) if names else text
    return Task(text, template, {name: value for name, value in values.items() if f"{{{name}}}" in template})

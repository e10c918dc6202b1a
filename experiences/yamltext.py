"""YAML settings and templates, refused where aliases or nesting would blow them up."""

from typing import Any

import yaml

MOST_LEVELS = 100
MOST_GROWTH = 10


def load_yaml(text: str) -> Any:
    """As `yaml.safe_load`, once the parser's events have shown what it would build."""
    room = MOST_GROWTH * len(text) + 100_000
    anchored: dict[str | None, int] = {}
    # The anchor of each open list or mapping, and the size so far where it began.
    opened: list[tuple[str | None, int]] = []
    size = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            anchored[event.anchor] = room  # Inside itself, it repeats without end.
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 0)
        if size > room:
            raise _refusal(
                event, f"aliases repeat too much; the limit is {MOST_GROWTH} times the file's size"
            )
        if len(opened) > MOST_LEVELS:
            raise _refusal(event, f"nested too deeply; the limit is {MOST_LEVELS} levels")
    return yaml.safe_load(text)


def _refusal(event: Any, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)

"""YAML, refused where aliases or nesting would blow it up. The server and the client each hold a copy."""

from dataclasses import dataclass
from typing import Any

import yaml

MOST_LEVELS = 100
MOST_GROWTH = 10


@dataclass
class _Node:
    anchor: str | None = None
    # With every alias in it written out.
    size: int = 1
    levels: int = 0


def load_yaml(text: str, loader: Any = yaml.SafeLoader) -> Any:
    """As `yaml.safe_load`, once the parser's events have shown what it would build."""
    room = MOST_GROWTH * len(text) + 100_000
    anchored: dict[str | None, _Node] = {}
    opened = [_Node()]
    for event in yaml.parse(text, loader):
        node = _Node(size=0)
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(_Node(event.anchor, levels=1))
            anchored[event.anchor] = _Node(size=room)  # Inside itself, it repeats without end.
        elif isinstance(event, yaml.CollectionEndEvent):
            node = opened.pop()
            anchored[node.anchor] = node
        elif isinstance(event, yaml.ScalarEvent):
            node = anchored[event.anchor] = _Node(size=len(event.value) + 1)
        elif isinstance(event, yaml.AliasEvent):
            node = anchored.get(event.anchor, node)
        parent = opened[-1]
        parent.size += node.size
        parent.levels = max(parent.levels, node.levels + 1)
        if parent.size > room:
            problem = f"aliases repeat too much; the limit is {MOST_GROWTH} times the file's size"
            raise _refusal(event, problem)
        if len(opened) - 1 + node.levels > MOST_LEVELS:
            raise _refusal(event, f"nested too deeply; the limit is {MOST_LEVELS} levels")
    return yaml.load(text, loader)


class TooMuchYaml(yaml.MarkedYAMLError):
    pass


def _refusal(event: Any, problem: str) -> TooMuchYaml:
    return TooMuchYaml(problem=problem, problem_mark=event.start_mark)

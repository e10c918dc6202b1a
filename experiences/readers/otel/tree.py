"""Where each span of a trace stands among the others."""

from dataclasses import dataclass, replace

from experiences.readers.otel.spans import Span


@dataclass(frozen=True)
class Place:
    # The nearest agent, model or tool span above.
    above: Span | None = None
    # The id of the nearest agent span above.
    agent: str = ""
    # Inside a tool, a prompt is written by a program or a model, and not by the person.
    is_in_tool: bool = False
    depth: int = 0

    def under(self, span: Span) -> "Place":
        kind = span.kind
        if kind == "other":
            return replace(self, depth=self.depth + 1)
        agent = span.id if kind == "agent" else self.agent
        return Place(span, agent, self.is_in_tool or kind == "tool", self.depth + 1)


def places_of(spans: list[Span]) -> dict[str, Place]:
    """A span whose parent is missing stands at the top, and so do spans that are each other's parents."""
    children: dict[str, list[Span]] = {}
    for span in spans:
        children.setdefault(span.parent_id, []).append(span)
    places = {span.id: Place() for span in spans}
    waiting = [span for span in spans if span.parent_id not in places]
    while waiting:
        span = waiting.pop()
        below = children.get(span.id, [])
        places |= dict.fromkeys((child.id for child in below), places[span.id].under(span))
        waiting += below
    return places

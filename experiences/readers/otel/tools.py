"""Joins each tool span to the call that a model asked for, so that the two make one action."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from operator import itemgetter

from experiences.readers.otel.conversation import NEIGHBOURS, Turn, signature
from experiences.readers.otel.messages import Call, Contents, Message
from experiences.readers.otel.spans import Span
from experiences.readers.otel.tree import Place

Execution = tuple[Span, Call]


def with_tools(
    turns: list[Turn], spans: list[Span], places: dict[str, Place], contents: Contents
) -> list[Turn]:
    """The turns in order of time. A tool span that no model asked for is a turn of its own."""
    asked = [(turn.time, call) for turn in turns for call in turn.message.calls]
    left = _executions(spans, places, contents)
    joined: set[Call] = set()
    # Google ADK gives a call one id in the model's span and another in the tool's.
    marks: list[Callable[[Call], str]] = [
        lambda call: call.id and f"{call.id} {signature(call)}",
        lambda call: call.id,
        signature,
        lambda call: call.name,
    ]
    for mark in marks:
        waiting: dict[str, list[tuple[int, Call]]] = defaultdict(list)
        for time, call in asked:
            if call not in joined and mark(call):
                waiting[mark(call)].append((time, call))
        unjoined = []
        for span, executed in left:
            if found := _take(waiting[mark(executed)], span.start, is_by_id=mark in marks[:2]):
                _join(found, executed)
                joined.add(found)
            else:
                unjoined.append((span, executed))
        left = unjoined
    own = [
        Turn(span.start, Message("assistant", calls=[call]), places[span.id].is_in_tool)
        for span, call in left
    ]
    return sorted([*turns, *own], key=lambda turn: turn.time)


def _take(calls: list[tuple[int, Call]], start: int, is_by_id: bool) -> Call | None:
    """The first call of the latest reply before `start`. An id holds even if two machines' clocks differ."""
    before = bisect_right(calls, start, key=itemgetter(0))
    if not before:
        return calls.pop(0)[1] if calls and is_by_id else None
    return calls.pop(bisect_left(calls, calls[before - 1][0], key=itemgetter(0)))[1]


def _join(call: Call, executed: Call) -> None:
    call.id, call.name = executed.id or call.id, call.name or executed.name
    call.arguments = executed.arguments if call.arguments is None else call.arguments
    call.result = call.result if executed.result is None else executed.result
    call.error, call.is_answered = executed.error or call.error, True


def _executions(spans: list[Span], places: dict[str, Place], contents: Contents) -> list[Execution]:
    """One for each time that a tool ran, however many libraries recorded it."""
    kept: list[Execution] = []
    first_records: dict[str, Call] = {}
    for span in sorted(spans, key=lambda span: (places[span.id].depth, span.start)):
        if span.kind != "tool":
            continue
        call, above = contents.executed(span), places[span.id].above
        outer = first_records.get(above.id) if above else None
        # An MCP client or server records the call again, perhaps without the name's prefix.
        if outer and (outer.name.endswith(call.name) or (call.id and call.id == outer.id)):
            first: Call | None = outer
        else:
            first = next((each[1] for each in kept[-NEIGHBOURS:] if _is_twin((span, call), each)), None)
        if first:
            first.id = first.id or call.id
            first.arguments = call.arguments if first.arguments is None else first.arguments
            first.result = call.result if first.result is None else first.result
            first.error = first.error or call.error
        else:
            kept.append((span, call))
        first_records[span.id] = first or call
    return sorted(kept, key=lambda each: (each[0].start, each[0].end, each[0].id))


def _is_twin(one: Execution, other: Execution) -> bool:
    (span, call), (other_span, other_call) = one, other
    if call.name != other_call.name or not span.overlaps(other_span):
        return False
    if None not in (call.arguments, other_call.arguments) and call.arguments != other_call.arguments:
        return False
    return call.id == other_call.id if call.id and other_call.id else span.scope != other_span.scope

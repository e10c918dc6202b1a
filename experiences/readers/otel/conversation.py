"""One conversation from the model calls of a trace, each of which repeats much of those before it."""

from collections import defaultdict
from dataclasses import dataclass, field

from experiences.readers.follow_ups import is_small_talk, weigh
from experiences.readers.jsontext import as_text, row_hash
from experiences.readers.otel.messages import Call, Contents, Message
from experiences.readers.otel.spans import Span
from experiences.readers.otel.tree import Place

Key = tuple[str, ...]
# How many spans back a second record of the same call is looked for.
NEIGHBOURS = 50


@dataclass
class Turn:
    # When the span that shows it began, or the span before it if it is known only from a later input.
    time: int
    message: Message
    is_in_tool: bool = False


@dataclass
class _Exchange:
    span: Span
    place: Place
    time: int
    sent: list[Message]
    reply: list[Message] = field(default_factory=list)

    @property
    def uses_tools(self) -> bool:
        return any(message.calls or message.results for message in [*self.sent, *self.reply])

    @property
    def requests(self) -> set[str]:
        return {message.text for message in self.sent if message.is_request}


def signature(call: Call) -> str:
    return row_hash({call.name: call.arguments or {}})


def conversation_in(spans: list[Span], places: dict[str, Place], contents: Contents) -> "Conversation":
    exchanges = _model_exchanges(spans, places, contents)
    # A call that names the chat or checks the request is no part of the work.
    if working := [each for each in exchanges if each.uses_tools]:
        requests = {text for each in working for text in each.requests}
        exchanges = [each for each in exchanges if each.uses_tools or each.requests & requests]
    for span in spans:
        if span.kind == "agent":
            place, sent = places[span.id].under(span), contents.sent(span)
            whole = contents.whole_run(span) or [*sent, *contents.received(span)]
            exchanges += [
                _Exchange(span, place, span.start - 1, sent),
                _Exchange(span, place, span.end, whole),
            ]
    conversation = Conversation(has_calls=any(each.uses_tools for each in exchanges))
    for exchange in sorted(exchanges, key=lambda each: each.time):
        if exchange.sent or exchange.reply:
            conversation.add(exchange)
    return conversation


def _model_exchanges(spans: list[Span], places: dict[str, Place], contents: Contents) -> list[_Exchange]:
    """One for each call of a model, however many libraries recorded it. The innermost record counts."""
    found = {
        span.id: _Exchange(span, places[span.id], span.start, contents.sent(span), contents.received(span))
        for span in spans
        if span.kind == "model"
    }
    wrappers = set()
    for inner in sorted(found.values(), key=lambda each: -each.place.depth):
        if inner.place.above and (outer := found.get(inner.place.above.id)):
            if (inner.reply and (_said(inner) or not _said(outer))) or inner.span.id in wrappers:
                wrappers.add(outer.span.id)
                inner.sent = inner.sent if inner.requests else outer.sent or inner.sent
            else:
                outer.sent, inner.sent, inner.reply = outer.sent or inner.sent, [], []
    kept: list[_Exchange] = []
    for exchange in found.values():
        if exchange.span.id not in wrappers and not any(_is_twin(exchange, e) for e in kept[-NEIGHBOURS:]):
            kept.append(exchange)
    return kept


def _said(exchange: _Exchange) -> list[str]:
    calls = [signature(call) for message in exchange.reply for call in message.calls]
    return calls or [message.text for message in exchange.reply if message.text]


def _is_twin(one: _Exchange, other: _Exchange) -> bool:
    if not (one.span.overlaps(other.span) and one.place.agent == other.place.agent):
        return False
    return bool(said := _said(one)) and said == _said(other)


class Conversation:
    def __init__(self, has_calls: bool) -> None:
        self.turns: list[Turn] = []
        self.is_sequel = False
        self._has_calls = has_calls
        self._known: dict[Key, list[Call]] = defaultdict(list)
        self._texts: set[tuple[str, str]] = set()
        # By agent, the calls of its latest reply. An agent is here once its model has been called.
        self._latest: dict[str, list[Call]] = {}
        self._has_request = False
        self._time = 0

    def add(self, exchange: _Exchange) -> None:
        agent, sent = exchange.place.agent, exchange.sent
        start, is_sequel = (0, False) if agent in self._latest else _start_of_run(sent, has_agent=bool(agent))
        self.is_sequel |= is_sequel and not self.turns
        unmatched = _Unmatched(self._known)
        calls, results = self._latest.get(agent, []), list[Call]()
        for number, message in enumerate(sent):
            if message.role == "assistant":
                _answer(calls, results)
                pairs = [(call, unmatched.take(call)) for call in message.calls]
                calls, results = [known or call for call, known in pairs], []
                new = [call for call, known in pairs if not known]
                unmatched.taken.update(new)
                self._note(Message("assistant", message.texts, calls=new), exchange, number < start)
                if message.text:
                    self._texts.add(("assistant", message.text))
            elif message.role in ("user", "tool"):
                if message.images and calls:
                    calls[-1].images = message.images
                self._note(message, exchange, is_history=number < start, is_mid_task=bool(calls))
            results += message.results
        _answer(calls, results)
        self._time = exchange.time
        # Several replies to one call of a model are alternatives, of which agents take the first.
        for message in exchange.reply[:1]:
            self._register(message)
            _answer(message.calls, message.results)
            self.turns.append(Turn(self._time, message, exchange.place.is_in_tool))
            self._latest[agent] = message.calls
        if exchange.span.kind == "model":
            self._latest.setdefault(agent, [])

    def _note(
        self, message: Message, exchange: _Exchange, is_history: bool, is_mid_task: bool = False
    ) -> None:
        """Add a message of an input, unless it is known already or is from an earlier trace."""
        is_new = bool(message.calls) or (
            bool(message.text) and (message.role, message.text) not in self._texts
        )
        self._register(message)
        if is_history or not is_new:
            return
        place = exchange.place
        if message.role != "assistant":
            # Agents' programs also speak as the user, to show a result or the screen.
            is_next_run = place.agent not in self._latest and bool(place.agent)
            is_programs = not is_next_run and (is_mid_task or not self._has_calls)
            if place.is_in_tool or not message.is_request or (self._has_request and is_programs):
                return
            self._has_request = True
        self.turns.append(Turn(self._time, message, place.is_in_tool))

    def _register(self, message: Message) -> None:
        self._texts.add((message.role, message.text))
        for call in message.calls:
            mark = signature(call)
            for key in [(call.id, mark), (mark,), *([(call.id, call.name)] if call.id else [])]:
                self._known[key].append(call)


class _Unmatched:
    """The known calls that one input has not yet shown. Ids may be missing, or be used again."""

    def __init__(self, known: dict[Key, list[Call]]) -> None:
        self.taken: set[Call] = set()
        self._known = known
        self._passed: dict[Key, int] = defaultdict(int)

    def take(self, call: Call) -> Call | None:
        mark = signature(call)
        keys: list[Key] = [(call.id, mark), ("", mark), (call.id, call.name)] if call.id else [(mark,)]
        for key in keys:
            calls = self._known.get(key, [])
            while self._passed[key] < len(calls):
                known = calls[self._passed[key]]
                self._passed[key] += 1
                if known not in self.taken:
                    self.taken.add(known)
                    return known
        return None


def _start_of_run(sent: list[Message], has_agent: bool) -> tuple[int, bool]:
    """Where this run's request stands, and whether it only follows up work that an earlier trace began."""
    start, request, reply = 0, "", ""
    is_mid_task = is_asking = has_acted = is_sequel = False
    for number, message in enumerate(sent):
        if message.is_request and not is_asking and (has_agent or not is_mid_task):
            guess = weigh(message.text, request, reply, is_mid_turn=False, has_acted=has_acted)
            follows = bool(request) and not is_small_talk(request) and not guess.is_new_request
            # An answer to the agent's question belongs to a request on which nothing has been done yet.
            if has_acted or not follows:
                start, request, has_acted, is_sequel = number, message.text, False, follows
            is_asking = True
        elif message.role == "assistant":
            is_mid_task, is_asking, reply = bool(message.calls), False, message.text
            has_acted |= is_mid_task
    return start, is_sequel


def _answer(calls: list[Call], results: list[Call]) -> None:
    """Google ADK numbers calls and results apart, so ids count only if all of them agree."""
    by_id = {call.id: call for call in calls if call.id}
    if len(by_id) == len(calls) and all(result.id in by_id for result in results):
        pairs = [(by_id[result.id], result) for result in results]
    else:
        pairs = list(zip(calls, results, strict=False))
    for call, result in pairs:
        if not call.is_answered and as_text(result.name) in ("", call.name):
            call.result, call.error, call.is_answered = result.result, result.error, True

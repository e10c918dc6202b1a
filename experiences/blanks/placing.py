"""Values from a request in other words: each is known by its look, and by the words beside it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from experiences.blanks.aligning import Reading
from experiences.blanks.doubts import doubt, kind_of
from experiences.blanks.patterns import MOST_SLOTS, Pattern, Slot
from experiences.blanks.requests import CJK, LIST_JOINT, Request, Span
from experiences.language import VALUE, Term, terms_of

# These bound the search, so that its time grows only with the length of the request.
MOST_CANDIDATES = 40
READINGS_KEPT = 8
_REACH = 40
# What speaks for a value must come to this much, and beat any other value by the margin.
LEAST_SUPPORT = 0.75
MARGIN = 0.08
IN_ORDER = 0.12

_ARTICLES = r"(?:(?:the|a|an|my) )?"
# Whether a value is where something comes from or where it goes, by the words before and after it.
_SOURCE_BEFORE = re.compile(
    rf"(?:\b(?:from|by|instead of|in place of|out of|sender) {_ARTICLES}|从|来自|把|将|替换掉?|代替)\W*\Z"
)
_SOURCE_AFTER = re.compile(
    r"\W?(?:['’]s\b| (?:has |had |just )?(?:sent|wrote|emailed|mailed)\b|发来?的|写的)"
)
_TARGET_BEFORE = re.compile(rf"(?:\b(?:to|into|with|as|recipient) {_ARTICLES}|[成为到给至用]|叫做?)\W*\Z")
_RECEIVER = re.compile(rf"\b(?:send|give|show|forward|email|pass|let|want|like|sure) {VALUE}(?!['’]s)")
# "Type X as the password" names the value after it.
_NAMED_AFTER = re.compile(r"\W{0,2}(?:(?:as|for|in|into)\b|作为|填入|输入到)")
_BREAK = re.compile(rf"[,;.，；。、]|\band\b|\bthen\b|[{VALUE}\"“”]")
_INDEFINITE = re.compile(r"\ban? \Z")
_DETERMINER = re.compile(r"\b(?:an?|the|this|my) \Z")
_CHINESE_EDGES = frozenset("的给为成到至把将是从和在叫用里发写")
_CHINESE_NAME = re.compile(f"[{CJK}]{{2,4}}")
# What follows one of these is a message, though it has no quotes.
_SAYS = re.compile(
    r"(?:\b(?:saying|(?:that )?says?|(?:text|message|words):)|: |：|内容[是为]|说)[:：，]? ?(?=\w)"
)
_UNIT = re.compile(f"[{CJK}]|[^\\W{CJK}]+|{VALUE}")


@dataclass(frozen=True)
class _Context:
    """What stands around a value. `before` and `after` have the nearest word first."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    # The things that are named beside it, such as "password".
    labels: frozenset[str]
    side: str


def place(
    asked: Request,
    pattern: Pattern,
    slots: Sequence[Slot],
    others: Sequence[Pattern],
    clicked: Collection[str],
) -> Reading:
    """`others` are the lesson's other wordings, which show more of what may stand beside each blank."""
    if len(slots) > MOST_SLOTS:
        return Reading(spans=(None,) * len(slots))
    known = frozenset().union(*(each.fixed.concepts for each in [pattern, *others]))
    contexts = [_contexts_of(slot, pattern, others) for slot in slots]
    sides: dict[object, set[str]] = defaultdict(set)
    for slot, own in zip(slots, contexts, strict=True):
        sides[slot.is_quoted, kind_of(slot.example) == "number", slot.blank is None].add(own[0].side)
    candidates = {span: _context(asked, span) for span in _candidates(asked, known, slots)}

    readings = [Reading()]
    for slot, own in zip(slots, contexts, strict=True):
        is_clicked = slot.blank is not None and slot.blank.name in clicked
        # "From" and "to" need only tell apart two values that look alike.
        has_rival = len(sides[slot.is_quoted, kind_of(slot.example) == "number", slot.blank is None]) > 1
        beside = {
            span: max(_agreement(context, theirs, has_rival) for theirs in own)
            for span, context in candidates.items()
        }
        support = {
            span: _support(asked, span, slot, is_clicked) + beside[span] - _is_torn_out(asked, span, beside)
            for span in candidates
        }
        options = sorted(
            (span for span in support if support[span] >= LEAST_SUPPORT), key=lambda s: -support[s]
        )
        longer = []
        for reading in readings:
            taken = [span for span in reading.spans if span]
            longer.append(Reading(reading.doubt, (*reading.spans, None)))
            for span in options[:READINGS_KEPT]:
                if not any(span.overlaps(other) for other in taken):
                    in_order = IN_ORDER * all(other.start < span.start for other in taken)
                    longer.append(Reading(reading.doubt - support[span] - in_order, (*reading.spans, span)))
        readings = sorted(longer, key=lambda reading: reading.doubt)[:READINGS_KEPT]
    return readings[0].agreed_with(readings[1:], MARGIN)


def _contexts_of(slot: Slot, pattern: Pattern, others: Sequence[Pattern]) -> list[_Context]:
    contexts = [_context(pattern.fixed, slot.span)]
    for other in others if slot.blank else ():
        contexts += [
            _context(other.fixed, twin.span) for twin in other.slots[:MOST_SLOTS] if twin.blank == slot.blank
        ]
    return contexts


def _context(request: Request, span: Span) -> _Context:
    quoted = request.is_quoted(span.start)
    start, end = span.start - quoted, span.end + quoted
    left = request.text[max(start - _REACH, request.start) : start].casefold()
    right = request.text[end : min(end + _REACH, request.end)].casefold()
    labels = _things(_BREAK.split(left)[-1])[-1:]
    if _NAMED_AFTER.match(right):
        labels += _things(_BREAK.split(right)[0])[:2]
    if _SOURCE_AFTER.match(right) or _SOURCE_BEFORE.search(left):
        side = "source"
    else:
        is_target = _TARGET_BEFORE.search(left) or _RECEIVER.search(f"{left[-9:]}{VALUE}{right[:2]}")
        side = "target" if is_target else ""
    return _Context(_words(left)[::-1][:2], _words(right)[:2], frozenset(labels), side)


def _words(text: str) -> tuple[str, ...]:
    """Articles say nothing, and a word that the lexicon knows stands for its synonyms too."""
    concepts = {term.start: term for term in terms_of(text) if term.role not in ("filler", "word")}
    words, position = [], 0
    for found in _UNIT.finditer(text):
        if found.start() >= position and found[0] not in ("the", "a", "an", "my", "please"):
            term = concepts.get(found.start())
            words.append(term.concept if term else found[0])
            position = term.end if term else found.end()
    return tuple(words)


def _things(text: str) -> list[str]:
    return [term.concept for term in terms_of(text) if term.role in ("thing", "word")]


def _agreement(ours: _Context, theirs: _Context, sides_matter: bool) -> float:
    found = 0.0
    for mine, wanted, weights in (
        (ours.before, theirs.before, (0.7, 0.3)),
        (ours.after, theirs.after, (0.5, 0.3)),
    ):
        if not (mine or wanted):
            found += 0.3
        elif mine[:1] == wanted[:1]:
            found += weights[0] + weights[1] * (mine == wanted)
    found += 0.6 * bool(ours.labels & theirs.labels)
    if ours.side and theirs.side:
        found += 0.6 if ours.side == theirs.side else -1.2 * sides_matter
    return found


def _support(asked: Request, span: Span, slot: Slot, is_clicked: bool) -> float:
    """What speaks for the value by its look alone."""
    value, is_quoted = asked[span], span.mark == "quoted"
    if (slot.blank is None and not span.mark) or (
        span.mark == "list" and not (slot.blank and slot.blank.is_list)
    ):
        return -3.0
    if slot.blank is None and value.casefold() == slot.example.casefold():
        return 3.0
    if is_quoted or span.mark == "said":
        is_quoted = is_quoted or slot.is_quoted
        look = 1.3 if slot.is_quoted else 0.9
    elif span.mark == "list":
        look = 1.3
    elif span.mark and " " not in value and kind_of(slot.example) == "text" and _goes_on(asked, span):
        look = -0.3
    elif slot.is_quoted and all(term.role != "word" for term in asked.terms_in(span.start, span.end)):
        look = 0.0
    elif span.mark and kind_of(value) == kind_of(slot.example):
        look = 0.6 if slot.is_quoted else 0.95
    elif _CHINESE_NAME.fullmatch(value) and kind_of(slot.example) in ("name", "text"):
        look = 0.3
    else:
        look = 0.5 * (bool(span.mark) and kind_of(value) != "number")
    # "The current date" and "a PDF" describe a value, unless the wording has the same word before its blank.
    describing = _INDEFINITE if span.mark else _DETERMINER
    if (
        not is_quoted
        and describing.search(asked.text, max(span.start - 6, 0), span.start)
        and not slot.has_article
    ):
        look -= 3
    terms = () if span.mark else asked.terms_in(span.start, span.end)
    look -= 0.6 * any(_cuts(term) and term.role != "filler" for term in terms[:-1])
    # A blank has the first claim to a value that a constant could take as well.
    return look - doubt(value, slot, is_quoted=is_quoted, is_clicked=is_clicked) - 0.5 * (slot.blank is None)


def _goes_on(asked: Request, span: Span) -> bool:
    """Whether an unknown word follows, as in "Launch prep" or "5 minutes", and may belong to the value."""
    following = asked.terms_in(span.end, span.end + 2)
    return any(
        term.role in ("word", "thing") and not term.after_pause and not term.is_quoted for term in following
    )


def _is_torn_out(asked: Request, span: Span, beside: Mapping[Span, float]) -> bool:
    """In "the bus stop near CMU", the name is not the value: the whole phrase stands where the blank does."""
    return span.mark != "quoted" and any(
        whole.start <= span.start
        and span.end <= whole.end
        and fits >= beside[span] + 0.5
        and len(asked.terms_in(whole.start, whole.end)) >= len(asked.terms_in(span.start, span.end)) + 3
        for whole, fits in beside.items()
    )


def _candidates(asked: Request, known: frozenset[str], slots: Sequence[Slot]) -> list[Span]:
    marked = asked.marked[:MOST_CANDIDATES]
    spans = {(span.start, span.end): span for span in marked}
    for span in _free_runs(asked, known):
        if len(spans) < 2 * MOST_CANDIDATES and not asked.crosses_parts(span):
            spans.setdefault((span.start, span.end), span)
    for number in (span for span in marked if asked[span].isdigit() and _goes_on(asked, span)):
        end = asked.terms_in(number.end, number.end + 2)[0].end
        if any(re.fullmatch(r"\d+ ?[^\W\d]+", slot.example) for slot in slots):
            spans[number.start, end] = Span(number.start, end, "code")
    said = _SAYS.search(asked.text, asked.start, asked.end)
    if (
        said
        and not asked.is_quoted(said.start())
        and not any(quote.end > said.start() for quote in asked.quotes)
    ):
        spans[said.end(), asked.end] = Span(said.end(), asked.end, "said")
    if any(slot.blank and slot.blank.is_list for slot in slots):
        for whole in _lists(asked, marked):
            spans = {edges: span for edges, span in spans.items() if not span.overlaps(whole)}
            spans[whole.start, whole.end] = whole
    return list(spans.values())


def _free_runs(asked: Request, known: frozenset[str]) -> Iterator[Span]:
    """The longest stretches that hold no word of the lesson's wordings, less small words at their edges."""

    def is_free(term: Term) -> bool:
        is_fixed = term.role != "filler" and term.concept in known and not _may_be_in_a_name(term)
        return not (is_fixed or asked.is_quoted(term.start))

    for part in asked.parts[:MOST_CANDIDATES]:
        for free, run in groupby(asked.terms_in(part.start, part.end), is_free):
            terms = list(run) if free else []
            pieces = [list(piece) for is_cut, piece in groupby(terms, _cuts) if not is_cut]
            for piece in [terms, *pieces]:
                telling = [term for term in piece if term.role != "filler" or _may_be_in_a_name(term)]
                if telling and (telling[0].role != "verb" or _may_be_in_a_name(telling[0])):
                    yield _widened(asked, Span(telling[0].start, telling[-1].end))


def _cuts(term: Term) -> bool:
    """In "from ann to bob" there are two values, and in "the road to Rome" one. Both readings are tried."""
    is_chinese_verb = bool(term.senses) and term.role != "thing" and not term.text.isascii()
    is_joint = term.role == "filler" and (term.concept != "of" or not term.text.isascii())
    is_edge = term.text[:1] in _CHINESE_EDGES and (
        len(term.text) == 1 or (term.role != "thing" and term.text[0] in "发写")
    )
    return (term.role == "verb" or is_chinese_verb or is_joint or is_edge) and not _may_be_in_a_name(term)


def _may_be_in_a_name(term: Term) -> bool:
    """Most Chinese characters are words by themselves too, so only a few show where a value ends."""
    return len(term.text) == 1 and not term.text.isascii() and term.text not in _CHINESE_EDGES


def _widened(asked: Request, span: Span) -> Span:
    """A run never cuts an address or a name in two."""
    touched = [
        mark for mark in asked.marked[:MOST_CANDIDATES] if mark.overlaps(span) and mark.mark != "quoted"
    ]
    return Span(min(each.start for each in [span, *touched]), max(each.end for each in [span, *touched]))


def _lists(asked: Request, marked: Sequence[Span]) -> Iterator[Span]:
    runs: list[list[Span]] = []
    for span in marked:
        if runs and LIST_JOINT.fullmatch(asked.text, runs[-1][-1].end, span.start):
            runs[-1].append(span)
        else:
            runs.append([span])
    for first, *_, last in (run for run in runs if len(run) > 1):
        yield Span(first.start - (first.mark == "quoted"), last.end + (last.mark == "quoted"), "list")

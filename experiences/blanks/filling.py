"""A lesson's blanks, filled from the asker's own request and from nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from experiences.blanks.aligning import Reading, align
from experiences.blanks.patterns import Pattern, Slot, pattern_of
from experiences.blanks.placing import place
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import clicked_blanks
from experiences.blanks.texts import Piece, advice_texts, names_in, steps_of, with_values
from experiences.language.marks import language_of
from experiences.lesson import Blank, Lesson, Tip

# More wordings than this are not compared with a request.
MOST_WORDINGS = 40

_WHAT_TO_PUT = {
    "en": (
        "{} is a blank, not text to type. Put in its place: {}",
        "its value for this request. The request does not give one, so work it out or ask.",
    ),
    "zh": (
        "{} 是待填项，不要照原样输入。请换成：{}",
        "本次请求对应的值。请求里没有给出，需要自行确定或询问。",
    ),
}


@dataclass(frozen=True)
class Found:
    """What a request holds for one of a lesson's wordings."""

    pattern: Pattern
    # Whether the request has the wording's very words, values aside.
    is_aligned: bool
    doubt: float = 0.0
    values: dict[str, str] = field(default_factory=dict)
    # Where those stand in the request.
    spans: dict[Span, str] = field(default_factory=dict)
    # For each value in the wording that is no blank, what stands in its place.
    constants: dict[Span, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Filling:
    # Plain text, with a tip for each blank that stays open.
    lesson: Lesson
    values: dict[str, str]
    open: list[str]
    # The text that was filled.
    template: Lesson

    @property
    def steps(self) -> list[list[Piece]]:
        return steps_of(self.template.plan, self.template.blanks, self.values)


def fill(request: str, lesson: Lesson) -> Filling:
    return filled(lesson, find(Request(request), lesson).values if lesson.blanks else {})


def filled(lesson: Lesson, values: dict[str, str]) -> Filling:
    unfilled = open_blanks(lesson, values)
    plain = with_values(lesson, values)
    if unfilled:
        # Released clients and UFO know nothing of `open`, but they do read tips.
        plain = plain.changed(
            tips=[*plain.tips, *(Tip(text=what_to_put(blank, lesson)) for blank in unfilled)]
        )
    return Filling(plain, values, [blank.name for blank in unfilled], lesson)


def open_blanks(lesson: Lesson, values: dict[str, str]) -> list[Blank]:
    if all(blank.name in values for blank in lesson.blanks):
        return []
    standing = {
        name for text in [lesson.request, *advice_texts(lesson)] for name in names_in(text, lesson.blanks)
    }
    return [blank for blank in lesson.blanks if blank.name in standing and blank.name not in values]


def what_to_put(blank: Blank, lesson: Lesson) -> str:
    sentence, unknown = _WHAT_TO_PUT[language_of(lesson.request)]
    return sentence.format(blank.in_braces, blank.source or unknown)


def find(asked: Request, lesson: Lesson) -> Found:
    patterns = patterns_of(lesson)
    clicked = clicked_blanks(tuple(lesson.plan), tuple(lesson.blanks)) if lesson.blanks else frozenset()
    aligned = [found for pattern in patterns if (found := _aligned(asked, pattern, clicked))]
    if aligned:
        return min(
            aligned, key=lambda found: (-len(found.values), found.doubt - 0.3 * found.pattern.word_count)
        )
    closest = max(patterns, key=lambda pattern: _shared(asked, pattern))
    found = _placed(asked, closest, patterns, clicked)
    # The closest wording may name no values, although the request does.
    fuller = [pattern for pattern in patterns if len(pattern.slots) > len(closest.slots)]
    if fuller and len(asked.marked) > len(found.spans) + len(found.constants):
        other = _placed(asked, max(fuller, key=lambda pattern: _shared(asked, pattern)), patterns, clicked)
        if len(other.spans) == len(other.pattern.slots) and not other.spans.keys() & found.constants.keys():
            return other
    return found


def _placed(asked: Request, pattern: Pattern, patterns: list[Pattern], clicked: frozenset[str]) -> Found:
    slots = _with_constants(pattern)
    others = [other for other in patterns if other is not pattern]
    reading = place(asked, pattern, slots, others, clicked) if slots else Reading()
    return _found(asked, pattern, slots, reading, is_aligned=False)


def patterns_of(lesson: Lesson) -> list[Pattern]:
    blanks = tuple(lesson.blanks)
    return [pattern_of(wording, blanks) for wording in lesson.all_wordings[:MOST_WORDINGS]]


def _aligned(asked: Request, pattern: Pattern, clicked: frozenset[str]) -> Found | None:
    for slots in [pattern.slots, _with_constants(pattern)] if pattern.constants else [pattern.slots]:
        if reading := align(asked, pattern, slots, clicked):
            return _found(asked, pattern, slots, reading, is_aligned=True)
    return None


def _with_constants(pattern: Pattern) -> list[Slot]:
    return sorted([*pattern.slots, *pattern.constants], key=lambda slot: slot.span.start)


def _shared(asked: Request, pattern: Pattern) -> float:
    ours, theirs = asked.concepts, pattern.fixed.concepts
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _found(
    asked: Request, pattern: Pattern, slots: Sequence[Slot], reading: Reading, *, is_aligned: bool
) -> Found:
    found = Found(pattern, is_aligned, reading.doubt)
    seen: dict[str, set[str]] = {}
    for slot, span in zip(slots, reading.spans, strict=True):
        if span and slot.blank and asked[span] == slot.blank.in_braces:
            continue  # A subtask that was handed on with its blank still open.
        if span and slot.blank:
            found.spans[span] = slot.blank.name
            found.values.setdefault(slot.blank.name, asked[span])
            seen.setdefault(slot.blank.name, set()).add(asked[span].casefold())
        elif span:
            found.constants[span] = slot.example
    # A blank that stands twice in the wording cannot be two things.
    for name in (name for name, texts in seen.items() if len(texts) > 1):
        del found.values[name]
    return found

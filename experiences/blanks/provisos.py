"""Words that narrow or change what is asked for, and that a lesson knows nothing of."""

import re
from collections.abc import Iterator
from itertools import pairwise

from experiences.blanks.overlap import Overlap, credit
from experiences.blanks.requests import Request, Span
from experiences.language import Term

_CONDITION = re.compile(
    r"\b(?:(?:only )?if(?! (?:you|possible|that))|unless|but(?! please)|except"
    r"|every (?:day|week|month|year))\b"
    r"|如果|除非|除了|但是?|每[天周月年]",
    re.IGNORECASE,
)
_ORDINALS = frozenset("first second third last only 第一 第二 第三 最后".split())
_MOST_READ = 200


def provisos(overlap: Overlap) -> Iterator[Span]:
    if overlap.found.is_aligned:
        return
    asked = overlap.asked
    yield from _conditions(overlap)
    words = overlap.words_in(Span(0, len(asked.text)))[:_MOST_READ]
    unknown = [term for term in words if not credit(term, overlap.told)]
    for term in unknown:
        if _singles_out(term, overlap) or _continues_a_value(term, overlap):
            yield Span(term.start, term.end)
        elif span := _replaces_a_thing(term, overlap):
            yield span


def forbidden(overlap: Overlap) -> str:
    """The words with which the request rules out something that the lesson does, such as "do not send"."""
    if any(term.concept in ("not", "without") for term in overlap.found.pattern.fixed.terms):
        return ""
    terms = overlap.asked.terms[:_MOST_READ]
    for negation, action in pairwise(terms):
        is_ruled_out = (
            negation.concept in ("not", "without") and action.role == "verb" and not action.is_quoted
        )
        is_in_a_value = any(span.start <= action.start < span.end for span in overlap.found.spans)
        if (
            is_ruled_out
            and not is_in_a_value
            and action.concept in overlap.told
            and not overlap.found.is_aligned
        ):
            return overlap.asked.text[negation.start : action.end]
    return ""


def _conditions(overlap: Overlap) -> Iterator[Span]:
    asked = overlap.asked
    if _CONDITION.search(overlap.found.pattern.fixed.text):
        return
    for part in asked.parts[:_MOST_READ]:
        for found in _CONDITION.finditer(asked.text, part.start, part.end):
            span = Span(found.start(), part.end)
            is_in_a_value = any(value.start <= span.start < value.end for value in overlap.found.spans)
            if not (is_in_a_value or asked.is_quoted(span.start)):
                yield span
                break


def _singles_out(term: Term, overlap: Overlap) -> bool:
    """As in `the first "cat"` or "the last line of", where the lesson takes all of it."""
    if not overlap.lesson.blanks or term.text.casefold() not in _ORDINALS:
        return False
    following = overlap.asked.terms_in(term.end, term.end + 3)[:1]
    is_of_a_known_thing = any(credit(other, overlap.told) and not other.is_quoted for other in following)
    return (
        bool(following)
        and following[0].role != "verb"
        and not (is_of_a_known_thing and term.concept == "last")
    )


def _continues_a_value(term: Term, overlap: Overlap) -> bool:
    """In "the subject Review and sign", the value may not end where it was cut."""
    ends = (span.end for span in overlap.found.spans if span.mark != "quoted")
    is_last = not overlap.words_in(Span(term.end, len(overlap.asked.text)))
    return is_last and any(overlap.asked.text[end : term.start] == " and " for end in ends)


def _replaces_a_thing(term: Term, overlap: Overlap) -> Span | None:
    """In "count the words in" for "count the lines in", one noun between the same neighbours has changed."""
    if term.role == "verb" or not overlap.lesson.blanks:
        return None
    fixed = overlap.found.pattern.fixed
    for lost in (other for other in overlap.missing if other.role != "verb"):
        around = _neighbours(fixed, lost)
        if len(around) >= 2 and around == _neighbours(overlap.asked, term):
            return Span(term.start, term.end)
    return None


def _neighbours(request: Request, term: Term) -> list[str]:
    before = request.terms_in(max(term.start - 30, 0), term.start)[-2:]
    return [other.text.casefold() for other in (*before, *request.terms_in(term.end, term.end + 30)[:1])]

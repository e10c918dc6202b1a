"""What tells a value in a request from the words that name its task."""

import re
from collections.abc import Collection
from itertools import islice

from experiences.blanks.requests import CJK, Request, Span
from experiences.blanks.values import Values
from experiences.language import Term
from experiences.lesson import application_key

# A name after one of these is a value. After "turn on" or "insert" it is the task.
_PICKING = ("select", "click", "go")
_ADDRESSING = ("reply", "tell", "send", "forward", "call", "invite", "remind", "ask", "follow", "block")
_PLACE_BEFORE = re.compile(r"(?:\b(?:in|into|to|from|under) (?:the|my|our) |在)\Z")
_LEADS_IN = frozenset("给把将从按向到为跟和与对")


def may_be_a_value(span: Span, values: Values) -> bool:
    """Not if it is the task's own verb, or leaves no words by which to know the task."""
    request = values.request
    terms = request.terms_in(span.start, span.end)
    opens_a_part = any(
        not _words(request, part.start, span.start) for part in request.parts if part.overlaps(span)
    )
    is_verb = span.mark != "quoted" and opens_a_part and len(terms) == 1 and terms[0].role == "verb"
    return not is_verb and _words_left(span, values, ()) > 0


def clicked_value(span: Span, values: Values, apps: Collection[str], varying: Collection[str]) -> Span | None:
    """Most of what is clicked is the way to do the task, so a value must stand out in the request."""
    request = values.request
    if span.mark == "quoted":
        return span
    terms = _words(request, span.start, span.end)
    # Of "Tab #2", only the number changes.
    number = re.search(r"(?<=[^\W\d])[ #]+(\d+)\Z", request[span])
    if number and terms and (terms[0].role == "thing" or ("#" in number[0] and len(terms) == 2)):
        return Span(span.start + number.start(1), span.end, "code")
    if request[span].casefold() in varying:
        return span if may_be_a_value(span, values) else None
    least = 1 if span.mark == "code" or (span.mark == "name" and values.found) else 2
    is_value = _stands_out(span, request) and may_be_a_value(span, values)
    return span if is_value and _words_left(span, values, apps) >= least else None


def _stands_out(span: Span, request: Request) -> bool:
    text, following = request[span], request.text[span.end : span.end + 6]
    is_listed = request.text[max(span.start - 2, 0) : span.start].strip() in (",", "、")
    is_listed |= (span.mark == "name" and bool(re.match(", [A-Z]", following))) or _ends_a_list(span, request)
    if span.mark == "code" or following.startswith(("'s", "’s")):
        return True
    terms, before = _words(request, span.start, span.end), _words(request, 0, span.start)[-1:]
    gap = request.text[before[0].end : span.start].strip() if before else ""
    is_object = bool(before) and before[0].role in ("verb", "choice") and gap in ("", "a", "an", "the")
    is_unknown = all(term.role == "word" and not term.senses for term in terms)
    if is_listed and not any(term.role == "verb" for term in terms):
        return is_unknown or span.mark == "name"
    if is_object and before[0].concept in _PICKING:
        # "Click Submit" and "press login" name the way, and not a value.
        return is_unknown or (span.mark == "name" and not all(t.senses or t.role == "choice" for t in terms))
    # "In the sales channel" and 在下载里 name one place among many.
    if _PLACE_BEFORE.search(request.text, max(span.start - 12, 0), span.start) and _names_a_place(
        span, request
    ):
        return not any(term.role in ("verb", "choice") for term in terms)
    if span.mark == "name":
        # A format such as PDF usually decides which controls there are to click.
        is_the_task = (is_object and before[0].concept not in _ADDRESSING) or bool(
            re.fullmatch("[A-Z]{2,5}", text)
        )
        is_receiver = bool(re.match(" (?:the|my|a|that|this) ", following))
        is_command = gap in ("to", "and", "then") and all(term.senses for term in terms)
        return is_receiver or not (is_the_task or is_command or all(term.role == "choice" for term in terms))
    # Chinese has no capitals. A name there is a stretch of unknown words that is not the verb's object.
    is_chinese = bool(re.fullmatch(f"[{CJK}]{{2,}}", text))
    is_led_in = request.text[max(span.start - 1, 0) : span.start] in _LEADS_IN
    return is_chinese and is_unknown and (following.startswith(("的", "发")) or is_led_in)


def _ends_a_list(span: Span, request: Request) -> bool:
    return span.mark == "name" and bool(
        re.search(r", [A-Z]\w* and \Z", request.text[max(span.start - 40, 0) : span.start])
    )


def _names_a_place(span: Span, request: Request) -> bool:
    following = request.terms_in(span.end, span.end + 2)[:1]
    return request.text[span.end : span.end + 1] in ("里", "中") or any(
        term.role in ("thing", "word") for term in following
    )


def _words(request: Request, start: int, end: int) -> list[Term]:
    return [term for term in request.terms_in(start, end) if term.role != "filler"]


def _words_left(span: Span, values: Values, apps: Collection[str]) -> int:
    """How many words of the request are no values, counted up to two."""
    gone = [span, *(value.span for value in values.found if value.span)]
    left = (
        term
        for term in values.request.terms
        if term.role != "filler"
        and application_key(term.text) not in apps
        and not any(value.start <= term.start < value.end for value in gone)
    )
    return len(list(islice(left, 2)))

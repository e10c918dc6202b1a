"""The separate things that one request asks for."""

import re
from collections.abc import Iterator, Sequence

from experiences.language.marks import VALUE
from experiences.language.terms import Term, terms_of

Span = tuple[int, int]

_EDGES = " \t\r\n,;.，；。、"
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）|\[[^\[\]]*\]")
_NUMBERING = re.compile(r"\s*\d{1,2}[.)、]\s*(?=\D)")
_NEXT_NUMBER = re.compile(r"\s\d{1,2}[.)、]?\s*\Z")
_LEADING = frozenset(["please", "want", "i", "not", "to", "first", "next"])
# The place or the object may stand before the verb.
_OPENERS = frozenset([*"把将在给用从向对", "in", "using"])
_WISHING = re.compile(r"(?i)you|u|want|wanna|need|like|must|have to|can|could|how|help|please|帮|想|要|请")
_DICTATING = frozenset(["reply", "tell", "say", "send", "type", "comment", "remind"])
_LOOK_AROUND = 20


def parts_of(text: str) -> list[Span]:
    """Their spans, in the order in which to do them, without the words that join them."""
    terms = terms_of(_ASIDE.sub(lambda found: VALUE * len(found[0]), text))
    spans, start = [], 0
    for end, next_start, is_earlier in _joints(terms, text):
        spans.append((start, end, is_earlier))
        start = next_start
    spans.append((start, len(text), False))
    ordered: list[Span] = []
    goes_before = False
    for start, end, is_earlier in spans:
        if not ordered and len(spans) > 1 and terms[0].concept in ("after", "before"):
            start, is_earlier = terms[0].end, terms[0].concept == "before"
        ordered.insert(len(ordered) - goes_before, _trimmed(text, start, end))
        goes_before = is_earlier
    return [(start, end) for start, end in ordered if start < end]


def _joints(terms: Sequence[Term], text: str) -> Iterator[tuple[int, int, bool]]:
    """Where a part ends, where the next begins, and whether the next is to be done first."""
    verb: Term | None = None
    is_dictated, place = False, 0
    while place < len(terms):
        first = place
        while first < len(terms) and _joins(terms, first):
            first += 1
        if first == len(terms):
            return
        term, joints = terms[place], {joint.concept for joint in terms[place:first]}
        if verb and verb.concept in _DICTATING:
            # What follows "saying" or a colon is the message, however much it sounds like a request.
            gap = text[terms[place - 1].end : term.start].strip()
            is_dictated = is_dictated or gap in (":", "：") or term.text in ("saying", "说")
        # The verbs of "copy and paste the text" share their object.
        is_pair = verb is not None and joints == {"and"} and not text[verb.end : term.start].strip()
        is_joint = (joints or term.after_pause) and not is_dictated and not (is_pair and term.text.isascii())
        # ", then" ends a part even if the lists lack its verb.
        is_certain = "then" in joints and bool(
            verb or (place and term.after_pause and terms[0].concept != "if")
        )
        if is_certain or (verb and is_joint and _asks(terms, first, text)):
            is_earlier = "after" in joints and term.text.isascii()
            yield term.start, terms[first - 1].end if joints else term.start, is_earlier
            verb, is_dictated = None, False
        if not verb and _is_asked_for(terms, first, text):
            verb = terms[first]
        place = first + 1


def _joins(terms: Sequence[Term], place: int) -> bool:
    term = terms[place]
    if term.role == "filler":
        return term.concept in ("and", "then")
    if term.concept not in ("after", "before", "next") or term.is_quoted or not 0 < place < len(terms) - 1:
        return False
    ahead = [other for other in terms[place + 1 : place + 3] if other.text != "you"]
    is_before_verb = bool(ahead) and (ahead[0].role == "verb" or ahead[0].concept == "object")
    return is_before_verb and (term.text.isascii() or term.concept == "after")


def _asks(terms: Sequence[Term], first: int, text: str) -> bool:
    """Whether the clause that begins at `first` asks for something of its own."""
    is_fronted = False
    for place in range(first, min(first + _LOOK_AROUND, len(terms))):
        term = terms[place]
        if place > first and term.after_pause and not (is_fronted and term.text.isascii()):
            return False
        if _is_asked_for(terms, place, text):
            return not (term.after_pause and term.role == "verb" and term.text.endswith("ing"))
        is_fronted = is_fronted or term.text.casefold() in _OPENERS
        if not is_fronted and term.concept not in _LEADING:
            return False
    return False


def _is_asked_for(terms: Sequence[Term], place: int, text: str) -> bool:
    """Whether a verb stands there, and not in a statement such as "I will call you"."""
    term = terms[place]
    if term.role == "word" and term.text.isascii() and term.text.isalpha() and not term.is_quoted:
        # A word that the lists lack is a verb where it opens a clause and an article follows.
        opens = place == 0 or term.after_pause or terms[place - 1].concept in ("and", "then", "please")
        return opens and text.startswith((" the ", " a ", " an ", " my ", " it"), term.end)
    if term.role != "verb":
        return False
    lead: list[Term] = []
    while (
        place
        and len(lead) < _LOOK_AROUND
        and not terms[place].after_pause
        and terms[place - 1].role == "filler"
    ):
        place -= 1
        lead.append(terms[place])
    is_statement = any(other.concept == "i" for other in lead)
    return not is_statement or any(_WISHING.search(other.text) for other in lead)


def _trimmed(text: str, start: int, end: int) -> Span:
    if _NUMBERING.match(text):
        piece = text[start:end].lstrip(_EDGES)
        number = _NUMBERING.match(piece)
        start = end - len(piece) + (number.end() if number else 0)
        if end < len(text) and (following := _NEXT_NUMBER.search(text, start, end)):
            end = following.start()
    piece = text[start:end]
    return end - len(piece.lstrip(_EDGES)), start + len(piece.rstrip(_EDGES))

"""The separate things that one request asks for."""

from experiences.language.terms import Term, terms_of

_JOINING = frozenset(["and", "then"])
_LEADING = frozenset(["please", "want", "i", "not", "to", "first"])
_EDGES = " \t\r\n,;.，；。、"
# In Chinese the place or the object may stand before the verb.
_CHINESE_OPENERS = frozenset("把将在给用从向对")
_LOOK_AHEAD = 30


def parts_of(text: str) -> list[tuple[int, int]]:
    """Their spans, in the order in which to do them, without the words that join them."""
    terms = terms_of(text)
    spans = []
    start, has_asked, place = 0, False, 0
    while place < len(terms):
        term, first = terms[place], place
        while first < len(terms) and terms[first].role == "filler" and terms[first].concept in _JOINING:
            first += 1
        if (
            has_asked
            and first < len(terms)
            and (first > place or term.after_pause)
            and _asks(terms, place, first)
        ):
            spans.append(_trimmed(text, start, term.start))
            start, has_asked = terms[first - 1].end if first > place else term.start, False
        place = min(max(first, place), len(terms) - 1)
        has_asked = has_asked or terms[place].role == "verb"
        place += 1
    spans.append(_trimmed(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def _asks(terms: tuple[Term, ...], joint: int, first: int) -> bool:
    """Whether the clause that begins at `first` asks for something of its own."""
    if any(term.concept == "then" for term in terms[joint:first]):
        return True
    ahead = terms[first : first + _LOOK_AHEAD]
    is_fronted = False
    for place, term in enumerate(ahead):
        if place and term.after_pause:
            return False
        if term.role == "verb":
            return True
        is_fronted = is_fronted or term.text in _CHINESE_OPENERS
        if not is_fronted and term.concept not in _LEADING:
            return False
    return False


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return end - len(piece.lstrip(_EDGES)), start + len(piece.rstrip(_EDGES))

"""What a person typed into a search box, and where a text holds it.

Letter case, character width and sentence punctuation make no difference. Signs such as + % # / do.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

MOST_TERMS = 20
LONGEST = 2000

_MARKS = r"""'"`“”„‟‘’‚«»‹›「」『』《》〈〉【】()\[\]{}.,:;!?¿¡。、・،؛؟।\-‐–—"""
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A line break ends a step or a tip, so no phrase runs across one.
_GAP = rf"[ \t{_MARKS}]"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\s{_MARKS}{_UNSPACED}]+")
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]").match
_LETTER = rf"[^\W{_UNSPACED}]"
_PHRASE = re.compile(
    r'["“”„]([^"“”„]+)["“”]|「([^」]+)」|『([^』]+)』|«([^»]+)»|《([^》]+)》'
    # An apostrophe inside a word neither opens nor closes a phrase.
    rf"|(?<!{_LETTER})['‘](.+?)['’](?!{_LETTER})"
)
_BETWEEN_TERMS = re.compile(r"[\s;!?。、]|,(?!\d)")

Span = tuple[int, int]


def fold(text: str) -> str:
    """The form in which texts are compared."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Term:
    """Words that must stand together, in this order. A quoted term matches whole words only."""

    words: tuple[str, ...]
    is_quoted: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        first, last = self.words[0], self.words[-1]
        pattern = re.escape(first)
        if self.is_quoted and re.match(_LETTER, first):
            # Looking back after the word is much quicker than looking back at every character.
            pattern += rf"(?<!{_LETTER}.{{{len(first)}}})"
        for before, word in zip(self.words, self.words[1:], strict=False):
            pattern += _GAP + ("*" if _IS_UNSPACED(before) or _IS_UNSPACED(word) else "+") + re.escape(word)
        if self.is_quoted and re.match(_LETTER, last[-1]):
            pattern += f"(?!{_LETTER})"
        return re.compile(pattern)


class Typed:
    """A text matches if it holds every term."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text[:LONGEST].split())
        folded = fold(self.text)
        quoted = [Term(_words(phrase[phrase.lastindex or 0]), True) for phrase in _PHRASE.finditer(folded)]
        loose = [Term(_words(piece)) for piece in _BETWEEN_TERMS.split(_PHRASE.sub(" ", folded))]
        terms = [term for term in dict.fromkeys([*quoted, *loose]) if term.words]
        # Punctuation is looked for when nothing else was typed.
        self.terms = (terms or [Term((piece,)) for piece in folded.split()])[:MOST_TERMS]
        self._as_phrase = Term(_words(folded) or (folded,), True)

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def has_phrase(self) -> bool:
        return any(term.is_quoted for term in self.terms)

    def is_in(self, folded: str) -> bool:
        return all(term.pattern.search(folded) for term in self.terms)

    def is_phrase_in(self, folded: str) -> bool:
        """All that was typed stands there together, in its order and as whole words."""
        return bool(self._as_phrase.pattern.search(folded))

    def terms_in(self, text: str) -> set[Term]:
        folded = fold(text)
        return {term for term in self.terms if term.pattern.search(folded)}

    def spans(self, text: str) -> list[Span]:
        """Where the terms stand in `text` as it is written, in order and without overlaps."""
        if not self.terms:
            return []
        folded, origins = _folded_with_origins(text.replace("\n", " "))
        # Where the whole phrase stands, its small words are not marked elsewhere too.
        terms = [self._as_phrase] if self.is_phrase_in(folded) else self.terms
        spans: list[Span] = []
        for first, last in sorted(found.span() for term in terms for found in term.pattern.finditer(folded)):
            start, end = (origins[first][0], origins[last - 1][1]) if origins else (first, last)
            if spans and start <= spans[-1][1]:
                start, earlier_end = spans.pop()
                end = max(end, earlier_end)
            spans.append((start, end))
        return spans


def _words(folded: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(folded))


def _folded_with_origins(text: str) -> tuple[str, list[Span]]:
    """Also where each folded character came from, unless every one keeps its place."""
    if text.isascii():
        return text.lower(), []
    pieces = [(fold(text[start:end]), (start, end)) for start, end in _letters(text)]
    return "".join(folded for folded, _ in pieces), [span for folded, span in pieces for _ in folded]


def _letters(text: str) -> Iterator[Span]:
    """Each character, with the accents and the like that join it."""
    start = 0
    for place, character in enumerate(text[1:], 1):
        if not (unicodedata.combining(character) or character in "ﾞﾟ" or "\u1160" <= character <= "\u11ff"):
            yield start, place
            start = place
    yield start, len(text)

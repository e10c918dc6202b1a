"""How alike two texts are in their words, in scripts with spaces and without."""

import itertools
import math
import operator
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from experiences.language import concepts_of, remembered
from experiences.search import background

# Kana, Han and Hangul, which are matched by characters and their pairs.
_CJK = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Digits are left out: requests that differ only in a number are the same task.
_WORD = re.compile(rf"[^\W\d_{_CJK}]+")
_RUN = re.compile(f"[{_CJK}]+")
# Cutting words short stands in for stemming, in any language.
STEM = 5
_STEM = re.compile(rf"([^\W\d_{_CJK}]{{1,{STEM}}})[^\W\d_{_CJK}]*")


@dataclass(frozen=True, slots=True)
class Words:
    terms: frozenset[str]
    # Neighbouring words.
    pairs: frozenset[str]
    length: float
    script: str
    # What its words mean, whatever the language.
    concepts: frozenset[str]
    concepts_length: float

    def likeness(self, other: "Words") -> float:
        """The cosine of the two, from 0 to 1, with common words counting for little."""
        shared = self.terms & other.terms
        return _weight_of(shared, self.pairs & other.pairs) / (self.length * other.length) if shared else 0.0

    def kinship(self, other: "Words") -> float:
        """The mean of their similarity in words and in concepts. Across scripts, only concepts count."""
        if not self.concepts and not other.concepts:
            return self.likeness(other)
        meant = 0.0
        if shared := self.concepts & other.concepts:
            meant = _sum(_RARITY_OF_CONCEPT, shared) / (self.concepts_length * other.concepts_length)
        return (self.likeness(other) + meant) / 2 if self.script == other.script else meant


@remembered(10_000)
def words_of(text: str) -> Words:
    text = unicodedata.normalize("NFKC", text)
    (terms, pairs), concepts = _terms(text), concepts_of(text)
    length, concepts_length = (
        math.sqrt(_weight_of(terms, pairs)),
        math.sqrt(_sum(_RARITY_OF_CONCEPT, concepts)),
    )
    return Words(terms, pairs, length, _script(text), concepts, concepts_length)


def shared_words(request: str, wording: str) -> list[str]:
    """The uncommon words of `request` that `wording` has too, in order and as `request` spells them."""
    text, others = unicodedata.normalize("NFKC", request), words_of(wording).terms
    found = [
        (m.start(), m[0])
        for m in _WORD.finditer(text)
        if _is_shared_and_uncommon(m[0].casefold()[:STEM], others)
    ]
    for run in _RUN.finditer(text):
        pairs = [i for i in range(len(run[0]) - 1) if _is_shared_and_uncommon(run[0][i : i + 2], others)]
        kept = "".join(c if i in pairs or i - 1 in pairs else " " for i, c in enumerate(run[0]))
        found += [(run.start() + m.start(), m[0]) for m in re.finditer(r"\S+", kept)]
    return list(dict.fromkeys(word for _, word in sorted(found)))


def telling_terms(text: str, count: int) -> list[str]:
    """Up to `count` casefolded fragments to look for in other texts, the rarest first."""
    return sorted(words_of(text).terms, key=lambda term: (len(term) == 1, _SEEN_IN[term], -len(term), term))[
        :count
    ]


def _terms(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms and the pairs of a normalised text."""
    terms = _STEM.findall(text.casefold())
    pairs = frozenset(map(" ".join, itertools.pairwise(terms)))
    for run in () if text.isascii() else _RUN.findall(text):
        terms += [*run, *map(operator.add, run, run[1:])]
    return frozenset(terms), pairs


def _script(text: str) -> str:
    if text.isascii():
        return "LATIN"
    scripts = {"CJK": sum(map(len, _RUN.findall(text)))}
    for word in _WORD.findall(text):
        script = unicodedata.name(word[0], "?").split()[0]
        scripts[script] = scripts.get(script, 0) + 1
    return max(reversed(scripts), key=scripts.__getitem__)


def _rarities(seen_in: Counter[str]) -> dict[str, float]:
    """The squares of the inverse document frequencies."""
    return {term: math.log((len(background.TEXTS) + 1) / (count + 1)) ** 2 for term, count in seen_in.items()}


# Rarity is judged by the background, not by the library, so that a score never depends on what else is kept.
_SEEN_IN = Counter(
    term
    for text in background.TEXTS
    for terms in _terms(unicodedata.normalize("NFKC", text))
    for term in terms
)
_COMMON_FROM = 5
_RARITY = _rarities(_SEEN_IN)
_RARITY_OF_CONCEPT = _rarities(Counter(concept for text in background.TEXTS for concept in concepts_of(text)))
_UNSEEN = math.log(len(background.TEXTS) + 1) ** 2


def _weight_of(terms: frozenset[str], pairs: frozenset[str]) -> float:
    """A pair of words counts half, which is a quarter when squared."""
    return _sum(_RARITY, terms) + (_sum(_RARITY, pairs) / 4 if pairs else 0.0)


def _sum(rarity: dict[str, float], terms: frozenset[str]) -> float:
    # fsum is exact, so the order of a set cannot change a score.
    return math.fsum(map(rarity.get, terms, itertools.repeat(_UNSEEN)))


def _is_shared_and_uncommon(term: str, among: frozenset[str]) -> bool:
    return term in among and _SEEN_IN[term] < _COMMON_FROM

"""How alike two texts are in their words, in scripts with spaces and without."""

import functools
import itertools
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from experiences.search import background

# Kana, Han and Hangul, which are matched by characters and their pairs.
_CJK = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Digits are left out: requests that differ only in a number are the same task.
_WORD = re.compile(rf"[^\W\d_{_CJK}]+")
_RUN = re.compile(f"[{_CJK}]+")
# Cutting words short stands in for stemming, in any language.
STEM = 5


@dataclass(frozen=True, slots=True)
class Words:
    terms: frozenset[str]
    length: float
    script: str

    def likeness(self, other: "Words") -> float:
        """The cosine of the two, from 0 to 1, with common words counting for little."""
        shared = self.terms & other.terms
        return _weight_of(shared) / (self.length * other.length) if shared else 0.0


@functools.lru_cache(maxsize=10_000)
def words_of(text: str) -> Words:
    terms = _terms(text)
    return Words(terms, math.sqrt(_weight_of(terms)), _script(text))


def shared_words(request: str, wording: str) -> list[str]:
    """The telling words of `request` that `wording` has too, in order and as `request` spells them."""
    text, others = unicodedata.normalize("NFKC", request), _terms(wording)
    found = [(m.start(), m[0]) for m in _WORD.finditer(text) if _is_telling(m[0].casefold()[:STEM], others)]
    for run in _RUN.finditer(text):
        pairs = [i for i in range(len(run[0]) - 1) if _is_telling(run[0][i : i + 2], others)]
        kept = "".join(c if i in pairs or i - 1 in pairs else " " for i, c in enumerate(run[0]))
        found += [(run.start() + m.start(), m[0]) for m in re.finditer(r"\S+", kept)]
    return list(dict.fromkeys(word for _, word in sorted(found)))


def telling_terms(text: str, count: int) -> list[str]:
    """Up to `count` casefolded fragments to look for in other texts, the rarest first."""
    terms = [term for term in _terms(text) if " " not in term]
    return sorted(terms, key=lambda term: (len(term) == 1, -_weight(term), -len(term), term))[:count]


def _terms(text: str) -> frozenset[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    stems = [word[:STEM] for word in _WORD.findall(text)]
    terms = stems + [f"{first} {second}" for first, second in itertools.pairwise(stems)]
    for run in _RUN.findall(text):
        terms += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return frozenset(terms)


def _script(text: str) -> str:
    if text.isascii():
        return "LATIN"
    scripts = Counter(unicodedata.name(word[0], "?").split()[0] for word in _WORD.findall(text))
    scripts["CJK"] = sum(map(len, _RUN.findall(text)))
    return scripts.most_common(1)[0][0]


# Rarity is judged by the background, not by the library, so that a score never depends on what else is kept.
_SEEN_IN = Counter(term for text in background.TEXTS for term in _terms(text))
_COMMON_FROM = 5


@functools.lru_cache(maxsize=50_000)
def _weight(term: str) -> float:
    """The square of the term's inverse document frequency. A pair of words counts half."""
    rarity = math.log((len(background.TEXTS) + 1) / (_SEEN_IN[term] + 1))
    return (rarity / 2 if " " in term else rarity) ** 2


def _weight_of(terms: frozenset[str]) -> float:
    return math.fsum(map(_weight, terms))  # Exact, so the order of a set cannot change a score.


def _is_telling(term: str, among: frozenset[str]) -> bool:
    return term in among and _SEEN_IN[term] < _COMMON_FROM

"""Whether one request has a word in the very place where another has its contrary."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from experiences.language.lexicon import CONTRARIES, ENTRIES, NEGATING, OPPOSITES, TOKEN

# A longer stretch is a value, in which any word may stand.
LONGEST_STRETCH = 2
# Aligning takes quadratic time, so later tokens are not compared.
MOST_TOKENS = 600
# The letters of a stem that two words share. "Into" is no negation of "to".
SHORTEST_STEM, LONGEST_STEM = 3, 20
# These are words too, so they negate only as a part of one.
_ALSO_WORDS = frozenset(["in", "im", "il", "de", "un", "counter"])


def differ_by_contraries(first: str, second: str) -> bool:
    """Such as "valid" and "invalid", "allowlist" and "blocklist", or 前缀 and 后缀."""
    ours, theirs = (TOKEN.findall(text.casefold())[:MOST_TOKENS] for text in (first, second))
    for kind, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        one, other = ours[a:b], theirs[c:d]
        if kind == "equal" or max(len(one), len(other)) > LONGEST_STRETCH:
            continue
        if not (one and other):
            if "".join(one + other) in NEGATING - _ALSO_WORDS:
                return True
        elif any(_are_contrary(*pair) for pair in [*product(one, other), ("".join(one), "".join(other))]):
            return True
    return False


def _are_contrary(one: str, other: str) -> bool:
    return any(
        second in CONTRARIES.get(first, ()) or _undo_each_other(first, second)
        for first, second in _without_stem(one, other)
    ) or any(
        word == prefix + stem and len(stem) >= SHORTEST_STEM
        for word, stem in ((one, other), (other, one))
        for prefix in NEGATING
    )


def _without_stem(one: str, other: str) -> Iterator[tuple[str, str]]:
    """The two words, and what is left of them without each ending or beginning that they share."""
    yield one, other
    for ending in ("s", "ed", "er", "ly"):
        if one.endswith(ending) and other.endswith(ending):
            yield one.removesuffix(ending), other.removesuffix(ending)
    for size in range(SHORTEST_STEM, min(len(one), len(other), LONGEST_STEM)):
        if one[-size:] == other[-size:]:
            yield one[:-size], other[:-size]
        if one[:size] == other[:size]:
            yield one[size:], other[size:]


def _undo_each_other(one: str, other: str) -> bool:
    """Their actions do, though they may stand as no verbs here: "open issues" and "closed issues"."""
    ours, theirs = (set(ENTRIES[word].senses[:1]) if word in ENTRIES else set() for word in (one, other))
    return any(OPPOSITES.get(sense, frozenset()) & theirs for sense in ours)

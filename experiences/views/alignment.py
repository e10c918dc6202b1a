"""Which item or word of a new text stands for which of the old one. The work is bounded for any texts."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from experiences.lesson import BLANK_NAME

# Chinese and Japanese have no spaces, so each of their characters counts as a word. So does a whole blank.
WORD = re.compile(rf"\{{{BLANK_NAME}\}}|[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.")
# Two items that share less of their words than this are a removal and an addition.
LEAST_SHARED = 0.4
# Both limits are on the product of two lengths. Past the first, only rare pieces are matched.
THOROUGH = 40_000
TOO_LONG = 25_000_000

# An item's place in the old list and in the new one. It has none in a list that lacks it.
Pair = tuple[int | None, int | None]


def paired_items(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    pairs: list[Pair] = []
    for is_equal, before, after in _stretches(old, new):
        if is_equal or len(before) * len(after) > THOROUGH:
            pairs += zip_longest(before, after)
        else:
            pairs += _most_alike({i: _words(old[i]) for i in before}, {j: _words(new[j]) for j in after})
    return pairs


def paired_words(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Both texts in pieces, side by side. Spaces alone never make a match."""
    old_spaces, old_words = _spaced(old)
    new_spaces, new_words = _spaced(new)
    for is_equal, before, after in _stretches(old_words, new_words):
        removed = [piece for i in before for piece in (old_spaces[i], old_words[i])]
        added = [piece for j in after for piece in (new_spaces[j], new_words[j])]
        if is_equal:
            pieces = list(zip(removed, added, strict=True))
        elif removed and added:
            pieces = [(removed[0], added[0]), ("".join(removed[1:]), "".join(added[1:]))]
        else:
            pieces = [("".join(removed), "".join(added))]
        yield from filter(any, pieces)


def _spaced(text: str) -> tuple[list[str], list[str]]:
    """The space before each word, and the words. An empty word at the end holds any space that is left."""
    spaces, words = [""], []
    for piece in WORD.findall(text):
        if piece.isspace():
            spaces[-1] = piece
        else:
            words.append(piece)
            spaces.append("")
    return spaces, [*words, ""]


def _stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, range, range]]:
    """Whether each stretch is the same in both, and its places in each."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    before, after = range(start, len(old) - end), range(start, len(new) - end)
    work = len(before) * len(after)
    yield True, range(start), range(start)
    if not 0 < work <= TOO_LONG:
        yield False, before, after
    else:
        matcher = SequenceMatcher(None, old[start : before.stop], new[start : after.stop], work > THOROUGH)
        for change, i, j, k, m in matcher.get_opcodes():
            yield change == "equal", before[i:j], after[k:m]
    yield True, range(before.stop, len(old)), range(after.stop, len(new))


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (place for place, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _words(item: str) -> set[str]:
    return {word for word in WORD.findall(item.casefold()) if word[0].isalnum() or word[0] == "{"} or {item}


def _most_alike(old: dict[int, set[str]], new: dict[int, set[str]]) -> Iterator[Pair]:
    """The pairing, in order, in which the items share most words."""
    before, after = list(old), list(new)
    # best[i][j] is the most that the items from i on can share with those from j on.
    best = [[0.0] * (len(after) + 1) for _ in range(len(before) + 1)]
    for i in reversed(range(len(before))):
        words, row, below = old[before[i]], best[i], best[i + 1]
        for j in reversed(range(len(after))):
            other = new[after[j]]
            shared = 2 * len(words & other) / (len(words) + len(other))
            row[j] = max(below[j], row[j + 1], below[j + 1] + shared if shared >= LEAST_SHARED else 0)
    i = j = 0
    while i < len(before) or j < len(after):
        if i < len(before) and best[i][j] == best[i + 1][j]:
            yield before[i], None
            i += 1
        elif i == len(before) or best[i][j] == best[i][j + 1]:
            yield None, after[j]
            j += 1
        else:
            yield before[i], after[j]
            i, j = i + 1, j + 1

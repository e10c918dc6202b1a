"""Two people's edits of one list, put together item by item."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True)
class Combined(Generic[Item]):
    items: list[Item]
    # Where both changed one item in different ways: my version of it, or None if I deleted it.
    clashes: list[Item | None]


def combined(
    base: Sequence[Item], mine: Sequence[Item], theirs: Sequence[Item], *, mine_wins: bool
) -> Combined[Item]:
    (my_fates, my_additions), (their_fates, their_additions) = _edits(base, mine), _edits(base, theirs)
    new_of_theirs = set(theirs) - set(base)
    items: list[Item | None] = []
    clashes: list[Item | None] = []
    for place in range(len(base) + 1):
        items += their_additions[place]
        known = {*new_of_theirs, *their_additions[place]}
        items += [item for item in my_additions[place] if item not in known]
        if place == len(base):
            break
        old, my_item, their_item = base[place], my_fates[place], their_fates[place]
        is_clash = old not in (my_item, their_item) and my_item != their_item
        if is_clash:
            clashes.append(my_item)
        items.append(their_item if my_item == old or (is_clash and not mine_wins) else my_item)
    return Combined([item for item in items if item is not None], clashes)


def _edits(base: Sequence[Item], edited: Sequence[Item]) -> tuple[list[Item | None], dict[int, list[Item]]]:
    """What became of each item of `base`, and what was added before each place."""
    fates: list[Item | None] = []
    additions: dict[int, list[Item]] = defaultdict(list)
    for _, start, end, new_start, new_end in SequenceMatcher(None, base, edited, False).get_opcodes():
        new, count = list(edited[new_start:new_end]), end - start
        fates += [*new[:count], *[None] * (count - len(new))]
        additions[end] += new[count:]
    return fates, additions

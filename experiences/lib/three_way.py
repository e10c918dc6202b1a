"""Two people's edits of one list, put together item by item."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)
# An item that is in the base is known by its place there, and a new one by its value and occurrence.
Key = int | tuple[Hashable, int]

# Two texts with this share of their words in common are one item, reworded.
LEAST_SHARED = 0.4
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


@dataclass(frozen=True)
class Clash(Generic[Item]):
    """Both changed `old`, in different ways. `mine` is None if I deleted it."""

    old: Item
    mine: Item | None


@dataclass(frozen=True)
class Combined(Generic[Item]):
    items: list[Item]
    clashes: list[Clash[Item]]


def combined(
    base: Sequence[Item], mine: Sequence[Item], theirs: Sequence[Item], *, mine_wins: bool
) -> Combined[Item]:
    my_items, their_items = _traced(base, mine), _traced(base, theirs)
    values: dict[Key, Item | None] = {**my_items, **their_items}
    clashes = []
    for place, old in enumerate(base):
        my_item, their_item = my_items.get(place), their_items.get(place)
        is_clash = old not in (my_item, their_item) and my_item != their_item
        if is_clash:
            clashes.append(Clash(old, my_item))
        values[place] = their_item if my_item == old or (is_clash and not mine_wins) else my_item
    is_my_order = _is_reordered(my_items) and (mine_wins or not _is_reordered(their_items))
    leading, other = (my_items, their_items) if is_my_order else (their_items, my_items)
    items = [values[key] for key in _woven(list(leading), list(other))]
    return Combined([item for item in items if item is not None], clashes)


def _traced(base: Sequence[Item], edited: Sequence[Item]) -> dict[Key, Item]:
    """The edited list, with each item under the key of what it was before it was moved or reworded."""
    blocks = SequenceMatcher(None, base, edited, autojunk=False).get_opcodes()
    origins = {
        new + n: old + n for how, old, end, new, _ in blocks if how == "equal" for n in range(end - old)
    }
    gone = {old: _words(base[old]) for old in set(range(len(base))) - set(origins.values())}
    come = {new: _words(edited[new]) for new in set(range(len(edited))) - set(origins)}
    pairs = [
        (base[old] == edited[new], _shared(gone[old], come[new]), -abs(old - new), old, new)
        for old, new in product(gone, come)
    ]
    for is_same, shared, _, old, new in sorted(pairs, reverse=True):
        if (is_same or shared >= LEAST_SHARED) and old in gone and new in come:
            origins[new] = old
            del gone[old], come[new]
    # Where as many came as went in one spot, they were typed over.
    for _, start, end, new_start, new_end in blocks:
        went = [old for old in range(start, end) if old in gone]
        came = [new for new in range(new_start, new_end) if new in come]
        if len(went) == len(came):
            origins.update(zip(came, went, strict=True))
    traced: dict[Key, Item] = {}
    for place, item in enumerate(edited):
        traced[origins.get(place, (item, list(edited[:place]).count(item)))] = item
    return traced


def _words(item: Hashable) -> set[str]:
    return set(_WORD.findall(str(item).casefold()))


def _shared(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _is_reordered(traced: dict[Key, Item]) -> bool:
    places = [key for key in traced if isinstance(key, int)]
    return places != sorted(places)


def _woven(leading: list[Key], other: list[Key]) -> list[Key]:
    """`leading`, with each key that only `other` has after the one that it follows there."""
    order, place = list(leading), 0
    for key in other:
        if key not in order:
            # Where both added something in one spot, the leading list's comes first.
            while place < len(order) and order[place] not in other:
                place += 1
            order.insert(place, key)
        place = order.index(key) + 1
    return order

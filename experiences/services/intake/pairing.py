"""Which steps and episodes of two readings of one log are the same ones."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from experiences.readers.records import StepRecord

Key = Callable[[StepRecord], object]

# Beyond this, a step that is repeated all through a run is not searched for, which would take minutes.
_MOST_COMPARISONS = 400 * 400

# A better reader may word an action differently, so what one key leaves unpaired is tried with the next.
_KEYS: tuple[Key, ...] = (
    lambda step: [[each.function, each.arguments, each.result, step.thought] for each in step.actions],
    lambda step: [[each.function, each.arguments] for each in step.actions],
    lambda step: step.thought,
    lambda step: [each.result for each in step.actions if each.result],
    lambda step: [each.function for each in step.actions[:1]],
)


def paired_steps(
    old: Sequence[StepRecord], new: Sequence[StepRecord], keys: Sequence[Key] = _KEYS
) -> dict[int, int]:
    """The index in `old` of each step of `new` that is among them. The order of steps is kept."""
    if not keys:
        return {index: index for index in range(len(new))} if len(old) == len(new) else {}
    before, after = _marks(old, keys[0]), _marks(new, keys[0])
    pairs: dict[int, int] = {}
    matcher = SequenceMatcher(None, before, after, autojunk=len(old) * len(new) > _MOST_COMPARISONS)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            pairs.update(zip(range(new_start, new_end), range(start, end), strict=True))
        elif kind == "replace":
            rest = paired_steps(old[start:end], new[new_start:new_end], keys[1:])
            pairs.update({new_start + index: start + was for index, was in rest.items()})
    return pairs


def _marks(steps: Sequence[StepRecord], key: Key) -> list[object]:
    """A step that has nothing under this key equals no other."""
    return [json.dumps(value, sort_keys=True) if (value := key(step)) else object() for step in steps]


def paired_episodes(
    shared: Counter[tuple[int, int]], old_requests: Sequence[str], new_requests: Sequence[str]
) -> dict[int, int]:
    """The old episode that each new one goes on as. `shared` counts the steps of each (old, new) pair.

    An episode that is split goes on as the part that has its request or, failing that, as its first part.
    """
    same = [
        (old, new)
        for old, asked in enumerate(old_requests)
        for new, request in enumerate(new_requests)
        if request == asked and (old == new or shared[old, new])
    ]
    pairs: dict[int, int] = {}
    for old, new in [*sorted(same, key=lambda pair: -shared[pair]), *sorted(shared)]:
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs


def closeness(old: Sequence[StepRecord], new: Sequence[StepRecord]) -> float:
    """How many steps the two share, each counted by the part of the keys that it agrees on."""
    agreements = [
        [key(old[was]) == key(new[index]) for key in _KEYS if key(old[was]) or key(new[index])]
        for index, was in paired_steps(old, new).items()
    ]
    return sum(sum(agreed) / len(agreed) for agreed in agreements if agreed)

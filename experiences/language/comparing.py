"""Whether a request is another task than a lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from experiences.language.lexicon import (
    ALIKE_FOR_FEATURES,
    ITEMS,
    KIN,
    LOOSELY_ALIKE,
    OPPOSITES,
    SET_OF,
    undone,
)
from experiences.language.reading import Act, Reading, reading_of

_LONGEST_QUOTE = 60


@dataclass(frozen=True, slots=True)
class Conflict:
    asked: str
    taught: str
    # Whether another wording of the lesson says what the request does on this point.
    is_answered_by: Callable[[Reading], bool]
    is_opposite: bool = True


def difference(asked: str, wordings: Sequence[str]) -> str:
    """A sentence on why `asked` is another task than the lesson with these wordings, or "" if nothing shows it."""
    request = reading_of(asked)
    readings = [reading_of(wording) for wording in wordings]
    found = [_conflict(request, reading) for reading in readings]
    conflicts = [conflict for conflict in found if conflict]
    if not conflicts:
        return ""
    conflict = next((conflict for conflict in conflicts if conflict.is_opposite), conflicts[0])
    answers = [not other and conflict.is_answered_by(r) for r, other in zip(readings, found, strict=True)]
    if conflict.is_opposite:
        stands = (sum(c.is_opposite for c in conflicts), bool(found[0])) > (sum(answers), answers[0])
    else:
        stands = not any(answers) and (bool(found[0]) or 2 * len(conflicts) > len(found))
    if not stands:
        return ""
    return f'The request says "{_short(conflict.asked)}" where the lesson says "{_short(conflict.taught)}".'


def _short(words: str) -> str:
    words = " ".join(words.replace("\ufffc", "…").split())
    return words if len(words) <= _LONGEST_QUOTE else f"{words[:20]}…{words[-20:]}"


def _conflict(asked: Reading, taught: Reading) -> Conflict | None:
    for check in (
        _opposite_act,
        _other_choice,
        _exclusion,
        _negated_quote,
        _swapped_sides,
        _other_act,
        _other_thing,
    ):
        if conflict := check(asked, taught):
            return conflict
    return None


def _are_opposite(one: Act, other: Act) -> bool:
    if one.senses & other.senses or one.is_question or other.is_question:
        return False
    return any(
        undone(sense) in other.senses or OPPOSITES.get(sense, frozenset()) & other.senses
        for sense in one.senses
    )


def _agree(one: Act, other: Act) -> bool:
    if one.senses & other.senses:
        return True
    if _are_opposite(one, other):
        return False
    tables = [KIN] if ITEMS & one.about.keys() & other.about.keys() else [KIN, ALIKE_FOR_FEATURES]
    return any(other.senses & table.get(sense, frozenset()) for table in tables for sense in one.senses)


def _overlap(one: Act, other: Act) -> int:
    return len(one.about.keys() & other.about.keys())


def _has_match(act: Act, reading: Reading, overlap: int = 0) -> bool:
    return any(_agree(act, other) and _overlap(act, other) >= overlap for other in reading.acts)


def _act_conflict(ours: Act, theirs: Act, *, is_opposite: bool) -> Conflict:
    return Conflict(ours.said, theirs.said, lambda reading: _has_match(ours, reading), is_opposite)


def _opposite_act(asked: Reading, taught: Reading) -> Conflict | None:
    for ours in asked.acts:
        for theirs in taught.acts:
            if _are_opposite(ours, theirs):
                overlap = _overlap(ours, theirs)
                if not _has_match(ours, taught, overlap) and not _has_match(theirs, asked, overlap):
                    return _act_conflict(ours, theirs, is_opposite=True)
    return None


def _other_act(asked: Reading, taught: Reading) -> Conflict | None:
    ours = next((act for act in asked.main_acts if not _has_match(act, taught)), None)
    theirs = next((act for act in taught.main_acts if not _has_match(act, asked)), None)
    if not ours or not theirs:
        return None
    if (ours.is_vague or theirs.is_vague) and _agreement(asked, taught) < 0.5:
        return None
    return _act_conflict(ours, theirs, is_opposite=False)


def _agreement(one: Reading, other: Reading) -> float:
    count = len(one.plain) + len(other.plain)
    return 2 * len(one.plain & other.plain) / count if count else 1.0


def _concept_conflict(concept: str, asked: str, taught: str, *, is_opposite: bool = True) -> Conflict:
    return Conflict(asked, taught, lambda reading: concept in reading.about, is_opposite)


def _other_choice(asked: Reading, taught: Reading) -> Conflict | None:
    theirs = {SET_OF[c]: taught.about[c] for c in sorted(taught.plain - asked.plain) if c in SET_OF}
    for concept in sorted(asked.plain - taught.plain) if theirs else ():
        if other := theirs.get(SET_OF.get(concept, -1)):
            return _concept_conflict(concept, asked.about[concept].text, other.text)
    return None


def _exclusion(asked: Reading, taught: Reading) -> Conflict | None:
    for concept, words in asked.excluded.items():
        if concept in taught.about and concept not in taught.excluded:
            return Conflict(words, taught.about[concept].text, lambda reading: bool(reading.excluded))
    for concept, words in taught.excluded.items():
        if concept in asked.about and concept not in asked.excluded:
            return _concept_conflict(concept, asked.about[concept].text, words)
    return None


def _negated_quote(asked: Reading, taught: Reading) -> Conflict | None:
    """Quoted text is a value, but "Don't Save" is not just another value than "Save"."""
    if asked.quoted.keys() ^ taught.quoted.keys() != {"not"} or not asked.quoted or not taught.quoted:
        return None
    ours, theirs = (" ".join(term.text for term in side.quoted.values()) for side in (asked, taught))
    return Conflict(ours, theirs, lambda reading: reading.quoted.keys() == asked.quoted.keys())


def _swapped_sides(asked: Reading, taught: Reading) -> Conflict | None:
    source = next((concept for concept in asked.sources if concept in taught.targets), None)
    target = next((concept for concept in asked.targets if concept in taught.sources), None)
    if not source or not target:
        return None
    return Conflict(
        f"{asked.sources[source].text} to {asked.targets[target].text}",
        f"{taught.sources[target].text} to {taught.targets[source].text}",
        lambda reading: source in reading.sources and target in reading.targets,
    )


def _other_thing(asked: Reading, taught: Reading) -> Conflict | None:
    ours, theirs = asked.plain - taught.plain, taught.plain - asked.plain
    if len(ours) != 1 or len(theirs) != 1:
        return None
    one, other = asked.about[min(ours)], taught.about[min(theirs)]
    if one.role != "thing" or other.role != "thing" or other.concept in LOOSELY_ALIKE.get(one.concept, ()):
        return None
    return _concept_conflict(one.concept, one.text, other.text, is_opposite=False)

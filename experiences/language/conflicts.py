"""The ways in which two requests can be different tasks."""

from collections.abc import Callable
from dataclasses import dataclass

from experiences.language import lexicon
from experiences.language.acts import Act
from experiences.language.reading import Reading
from experiences.language.terms import Term

# The share of their other words that two requests must have in common before a weak sign counts.
OTHERWISE_ALIKE = 0.5


@dataclass(frozen=True, slots=True)
class Conflict:
    # The words of each side that show it.
    asked: str
    taught: str
    # Whether another wording of the lesson says what the request does on this point.
    is_answered_by: Callable[[Reading], bool]
    is_opposite: bool = True


def conflict_between(asked: Reading, taught: Reading) -> Conflict | None:
    for check in _CHECKS:
        if conflict := check(asked, taught):
            return conflict
    return None


def _are_related(one: Act, other: Act, table: dict[str, frozenset[str]]) -> bool:
    return any(not table[sense].isdisjoint(other.senses) for sense in one.senses if sense in table)


def _are_opposite(one: Act, other: Act) -> bool:
    if one.is_question or other.is_question or any(sense in other.senses for sense in one.senses):
        return False
    undoes = any(lexicon.undone(sense) in other.senses for sense in one.senses)
    return undoes or _are_related(one, other, lexicon.OPPOSITES)


def _agree(one: Act, other: Act) -> bool:
    if any(sense in other.senses for sense in one.senses):
        return True
    if _are_opposite(one, other):
        return False
    if _are_related(one, other, lexicon.KIN):
        return True
    objects = {act.object.concept for act in (one, other) if act.object}
    shared = one.about.keys() & other.about.keys()
    is_item = not lexicon.ITEMS.isdisjoint(objects or shared) and objects.isdisjoint(lexicon.FEATURES)
    return not is_item and _are_related(one, other, lexicon.ALIKE_FOR_FEATURES)


def _overlap(one: Act, other: Act) -> int:
    return len(one.about.keys() & other.about.keys())


def _has_match(act: Act, reading: Reading, overlap: int = 0) -> bool:
    return any(_agree(act, other) and _overlap(act, other) >= overlap for other in reading.acts)


def _agreement(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 1.0


def _over_act(ours: Act, theirs: Act, *, is_opposite: bool) -> Conflict:
    return Conflict(ours.said, theirs.said, lambda reading: _has_match(ours, reading), is_opposite)


def _over_concept(concept: str, asked: str, taught: str, *, is_opposite: bool = True) -> Conflict:
    return Conflict(asked, taught, lambda reading: concept in reading.about, is_opposite)


def _opposite_act(asked: Reading, taught: Reading) -> Conflict | None:
    for ours in asked.acts:
        for theirs in taught.acts:
            if not _are_opposite(ours, theirs):
                continue
            overlap = _overlap(ours, theirs)
            is_about_the_task = overlap or (ours in asked.main_acts and theirs in taught.main_acts)
            if is_about_the_task and not (
                _has_match(ours, taught, overlap) or _has_match(theirs, asked, overlap)
            ):
                return _over_act(ours, theirs, is_opposite=True)
    return None


def _undone_word(asked: Reading, taught: Reading) -> Conflict | None:
    """For verbs that the lists lack: "dock" and "undock", or "cast" and "stop casting"."""
    for one, other in ((asked, taught), (taught, asked)):
        for concept, term in one.about.items():
            words = [other.about[p + concept].text for p in ("un", "de", "dis") if p + concept in other.plain]
            if concept in other.about:
                stops = [
                    act for act in other.main_acts if act.senses[0] in lexicon.TAKING and concept in act.about
                ]
                words = [act.said for act in stops] if term.start == 0 and not one.acts else []
            if words and term.role == "word":
                ours, theirs = (term.text, words[0]) if one is asked else (words[0], term.text)
                return Conflict(ours, theirs, lambda reading: reading.plain >= asked.plain)
    return None


def _opposite_character(asked: Reading, taught: Reading) -> Conflict | None:
    ours, theirs = asked.characters - taught.characters, taught.characters - asked.characters
    if not ours or not theirs:
        return None
    # Where a known verb agrees, these are more likely parts of names.
    if any(act.senses[0] not in lexicon.VAGUE and _has_match(act, taught) for act in asked.main_acts):
        return None
    pairs = [(one, other) for one in ours for other in theirs & lexicon.OPPOSITE_CHARACTERS[one]]
    return Conflict(*min(pairs), lambda reading: min(pairs)[0] in reading.characters) if pairs else None


def _other_choice(asked: Reading, taught: Reading) -> Conflict | None:
    sets = lexicon.SET_OF
    theirs = {sets[c]: term for c, term in taught.about.items() if c in sets and c not in asked.about}
    for concept, term in asked.about.items() if theirs else ():
        if concept not in taught.about and (other := theirs.get(sets.get(concept, -1))):
            return _over_concept(concept, term.text, other.text)
    return None


def _exclusion(asked: Reading, taught: Reading) -> Conflict | None:
    for concept, words in asked.excluded.items():
        if _affirms(taught, concept):
            return Conflict(words, taught.about[concept].text, lambda reading: bool(reading.excluded))
    for concept, words in taught.excluded.items():
        if _affirms(asked, concept):
            return _over_concept(concept, asked.about[concept].text, words)
    return None


def _affirms(reading: Reading, concept: str) -> bool:
    """To hide the gridlines is not to want them."""
    if concept not in reading.about or concept in reading.excluded:
        return False
    negative = (
        act for act in reading.acts if act.senses[0] in lexicon.NEGATIVE or act.senses[0][:3] == "un-"
    )
    return not any(
        (concept in act.about or act.about.keys() <= {"off"})
        and (not act.object or act.object.concept == concept)
        for act in negative
    )


def _negated_quote(asked: Reading, taught: Reading) -> Conflict | None:
    """Quoted text is a value, but "Don't Save" is not just another value than "Save"."""
    if not asked.quoted or not taught.quoted or asked.quoted.keys() ^ taught.quoted.keys() != {"not"}:
        return None
    ours, theirs = (" ".join(term.text for term in side.quoted.values()) for side in (asked, taught))
    return Conflict(ours, theirs, lambda reading: reading.quoted.keys() == asked.quoted.keys())


def _swapped_sides(asked: Reading, taught: Reading) -> Conflict | None:
    source = next((concept for concept in asked.sources if concept in taught.targets), None)
    target = next((concept for concept in asked.targets if concept in taught.sources), None)
    if source and target and _agreement(asked.plain, taught.plain) >= OTHERWISE_ALIKE:
        ours = f"{asked.sources[source].text} to {asked.targets[target].text}"
        theirs = f"{taught.sources[target].text} to {taught.targets[source].text}"
    elif not all(any(act.senses[0] in lexicon.CARRYING for act in side.acts) for side in (asked, taught)):
        return None
    elif source and source in asked.origins:
        ours, theirs = f"from {asked.origins[source].text}", f"to {taught.targets[source].text}"
    elif target and target in taught.origins:
        ours, theirs = f"to {asked.targets[target].text}", f"from {taught.origins[target].text}"
    else:
        return None
    return Conflict(ours, theirs, lambda reading: source in reading.sources or target in reading.targets)


def _other_act(asked: Reading, taught: Reading) -> Conflict | None:
    unasked = [act for act in taught.main_acts if not _has_match(act, asked)]
    unserved = [act for act in asked.main_acts if not _has_match(act, taught)]
    if not unserved and len(unasked) == len(taught.main_acts):
        # "Find the email" is not served by "Find the email and delete it".
        unserved, unasked = asked.main_acts, [act for act in unasked if act.senses[0] in lexicon.WEIGHTY]
    for ours in unserved:
        for theirs in unasked:
            if _plainly_differ(ours, theirs, asked, taught):
                return _over_act(ours, theirs, is_opposite=False)
    return None


def _plainly_differ(ours: Act, theirs: Act, asked: Reading, taught: Reading) -> bool:
    verbs = {ours.senses[0], theirs.senses[0]}
    if verbs & lexicon.EMPTY and not verbs & lexicon.WEIGHTY:
        return False
    # A vague verb may leave the action to a noun: "Show the total" and "Total the column".
    for act, other in ((ours, taught), (theirs, asked)):
        is_light = not verbs.isdisjoint(lexicon.VAGUE | lexicon.GIVING) and act.senses[0] not in lexicon.VAGUE
        if is_light and any(act.senses[0] in term.senses for term in other.about.values()):
            return False
    if not verbs & lexicon.VAGUE:
        return True
    is_same_item = not lexicon.ITEMS.isdisjoint(ours.about.keys() & theirs.about.keys())
    return is_same_item or _agreement(asked.plain, taught.plain) >= OTHERWISE_ALIKE


def _other_thing(asked: Reading, taught: Reading) -> Conflict | None:
    ours, theirs = asked.plain.difference(taught.about), taught.plain.difference(asked.about)
    one: Term | None
    other: Term | None
    if len(ours) == len(theirs) == 1:
        one, other = asked.about[min(ours)], taught.about[min(theirs)]
    elif len(asked.main_acts) == 1 and taught.main_acts:
        one, other = asked.main_acts[0].object, taught.main_acts[0].object
    else:
        return None
    if not (one and other and one.is_a_thing and other.is_a_thing):
        return None
    for thing, side in ((one, taught), (other, asked)):
        if not side.about.keys().isdisjoint(lexicon.LOOSELY_ALIKE.get(thing.concept, [thing.concept])):
            return None
    return _over_concept(one.concept, one.text, other.text, is_opposite=False)


def _other_amount(asked: Reading, taught: Reading) -> Conflict | None:
    if all("view" in act.senses for act in asked.main_acts):
        return None
    for concept, (is_many, words) in asked.amounts.items():
        was_many, other_words = taught.amounts.get(concept, (is_many, ""))
        others = asked.plain.difference(taught.about) | taught.plain.difference(asked.about)
        if is_many != was_many and len(others - {"all", "both"}) <= 1:
            return Conflict(words, other_words, lambda reading: reading.amounts == asked.amounts, False)
    return None


_CHECKS = (
    _opposite_act,
    _undone_word,
    _opposite_character,
    _other_choice,
    _exclusion,
    _negated_quote,
    _swapped_sides,
    _other_act,
    _other_thing,
    _other_amount,
)

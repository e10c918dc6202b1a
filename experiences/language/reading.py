"""What a request asks for: its actions, what it speaks of, and which way things go."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiences.language.acts import Act, about_of, acts_of
from experiences.language.lexicon import OPPOSITE_CHARACTERS, PREPARING
from experiences.language.remembering import remembered
from experiences.language.terms import Term, terms_of

# How many words on either side of "to" say from what and to what.
_SIDE = 2
# The words that lead to the target after these verbs, as "to" does after any.
_TURNS = {"replace": "with", "save": "as", "export": "as"}
_ONE_IN_CHINESE = frozenset("这那该此一")


@dataclass(frozen=True, slots=True)
class Reading:
    acts: list[Act]
    # The actions without those that only lead up to them or explain them.
    main_acts: list[Act]
    # All but verbs, fillers, quotes and numbers, by concept.
    about: dict[str, Term]
    # The same without names.
    plain: frozenset[str]
    # Its Chinese characters that have an opposite, outside quotes and known nouns.
    characters: frozenset[str]
    # The words inside quotes, by concept.
    quoted: dict[str, Term]
    # What stands after "without" or "no", with those words.
    excluded: dict[str, str]
    # For each thing whose number is told: whether it is all or both of them, and the words that say so.
    amounts: dict[str, tuple[bool, str]]
    # What stands before "to" or after "from"; only the latter; and what stands after "to".
    sources: dict[str, Term]
    origins: dict[str, Term]
    targets: dict[str, Term]


@remembered(2048)
def reading_of(text: str) -> Reading:
    everything = terms_of(text)
    terms = [term for term in everything if not term.is_quoted]
    acts, about = acts_of(terms, text), about_of(terms)
    asked_for = [act for act in acts if not act.is_aside] or acts
    return Reading(
        acts,
        [act for act in asked_for if act.senses[0] not in PREPARING] or asked_for,
        about,
        frozenset(concept for concept, term in about.items() if not _is_name(term)),
        frozenset() if text.isascii() else _characters(terms),
        {term.concept: term for term in everything if term.is_quoted},
        _excluded(terms, text),
        _amounts(terms, text),
        *_sides(terms),
    )


def _is_name(term: Term) -> bool:
    is_capital = term.start > 0 and term.text[0].isupper()
    return term.role == "word" and (is_capital or not term.text.replace(" ", "").isalpha())


def _characters(terms: Sequence[Term]) -> frozenset[str]:
    loose = "".join(
        term.text for term in terms if term.senses or (len(term.text) == 1 and term.role != "filler")
    )
    return frozenset(OPPOSITE_CHARACTERS.keys() & set(loose))


def _excluded(terms: Sequence[Term], text: str) -> dict[str, str]:
    excluded, negation = {}, None
    for term in terms:
        if term.role == "filler" and term.concept in ("without", "not"):
            negation = term
        elif negation and term.concept != "the":
            if term.role not in ("verb", "filler") and not term.after_pause:
                excluded[term.concept] = text[negation.start : term.end]
            negation = None
    return excluded


def _amounts(terms: Sequence[Term], text: str) -> dict[str, tuple[bool, str]]:
    amounts: dict[str, tuple[bool, str]] = {}
    opener = None
    for term in terms:
        if term.concept in ("all", "both") or (term.concept == "the" and not opener):
            opener = term
        elif term.role == "thing" and opener:
            is_many = opener.concept != "the"
            is_one = not term.text.endswith("s") if term.text.isascii() else opener.text[0] in _ONE_IN_CHINESE
            if is_many or (is_one and "些" not in opener.text):
                amounts.setdefault(term.concept, (is_many, text[opener.start : term.end]))
            opener = None
        elif term.role in ("verb", "filler") and term.concept not in ("the", "of"):
            opener = None
    return amounts


def _sides(terms: Sequence[Term]) -> tuple[dict[str, Term], dict[str, Term], dict[str, Term]]:
    sources: list[Term] = []
    origins: list[Term] = []
    targets: list[Term] = []
    turns = {"to", *(_TURNS[term.concept] for term in terms if term.concept in _TURNS)}
    passed: list[Term] = []
    side, room = targets, 0
    for term in terms:
        # A Chinese verb after its object leads to the target, as in 把中文翻译成英文.
        is_turn = term.role == "verb" and not term.text.isascii() and term.text[-1] in "成为到至"
        if is_turn or (term.role == "filler" and term.concept in turns):
            sources += passed[-_SIDE:]
            side, room, passed = targets, _SIDE if passed else 0, []
        elif term.role == "filler" and term.concept == "from":
            side, room = origins, _SIDE
        elif term.role == "verb" or term.after_pause or term.concept in ("and", "then", "in", "for"):
            room = 0
        elif term.role != "filler" and term.text[0].isalpha():
            side += [term] if room > 0 else []
            room -= 1
            passed.append(term)
    both = {term.concept for term in sources + origins} & {term.concept for term in targets}

    def by_concept(side: list[Term]) -> dict[str, Term]:
        return {term.concept: term for term in side if term.concept not in both}

    return by_concept(sources + origins), by_concept(origins), by_concept(targets)

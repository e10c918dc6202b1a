"""How far a request and a lesson share their words, once the values are out of both."""

from collections import Counter
from collections.abc import Container, Iterable
from difflib import SequenceMatcher
from functools import cached_property

from experiences.blanks.filling import Found, patterns_of
from experiences.blanks.patterns import Pattern
from experiences.blanks.requests import Request, Span
from experiences.blanks.texts import IN_BRACES
from experiences.language import Term, terms_of
from experiences.language.lexicon import KIN
from experiences.lesson import Lesson, application_key

# Getting to something is not a task of its own beside what is then done with it.
GETTING_THERE = frozenset(["find", "open", "go", "view", "select"])
# Words that one person says and the next leaves out count for little.
_SLIGHT = GETTING_THERE | {"click", "set", "make", "change", "use", "get", "show", "icon", "text", "all"}
_UNDOING = frozenset(["cancel", "undo", "stop"])
_SLIGHT_WEIGHT = 0.35
_VALUE_WEIGHT = 0.7
# "Send" may mean "forward", and is less sure to than "forward" is.
_KIN_CREDIT = 0.75
_STEPS_READ = 50
_LEAST_TOKENS = 5
_LONGEST_COMPARED = 100


def credit(term: Term, concepts: Container[str]) -> float:
    """From 0 to 1: whether one of the concepts is what the word means."""
    if term.concept in concepts:
        return 1.0
    if any(sense in concepts for sense in term.senses):
        return 1.0 if term.role == "verb" else _KIN_CREDIT
    return _KIN_CREDIT * (term.role == "verb" and any(kin in concepts for kin in KIN.get(term.concept, ())))


def share(terms: Iterable[Term], concepts: Container[str], values: Iterable[bool] = ()) -> float:
    """The share of the words that the concepts account for. `values` says of each value if it is shared."""
    by_concept = {term.concept: term for term in terms}
    parts = [
        (_SLIGHT_WEIGHT if c in _SLIGHT else 1.0, credit(term, concepts)) for c, term in by_concept.items()
    ]
    parts += [(_VALUE_WEIGHT, is_shared) for is_shared in values]
    return sum(weight * got for weight, got in parts) / sum(weight for weight, _ in parts) if parts else 1.0


class Overlap:
    def __init__(self, asked: Request, lesson: Lesson, found: Found) -> None:
        self.asked, self.lesson, self.found = asked, lesson, found
        self._applications = set(map(application_key, lesson.applications))

    @cached_property
    def told(self) -> Counter[str]:
        """The words of the lesson: those of its closest wording and its steps, and the others' once each."""
        texts = [self.found.pattern.fixed.text, *self.lesson.plan[:_STEPS_READ]]
        terms = (term for text in texts for term in terms_of(IN_BRACES.sub("", text)))
        own = Counter(term.concept for term in terms if term.role != "filler")
        return own | Counter(
            {concept for pattern in patterns_of(self.lesson) for concept in pattern.fixed.concepts}
        )

    @cached_property
    def agreement(self) -> float:
        """From 0 to 1, for the part of the request that agrees best."""
        parts = self.asked.parts[:12] if len(self.asked.parts) > 1 else []
        return max(map(self._agreement_of, [Span(0, len(self.asked.text)), *parts]))

    @cached_property
    def explained(self) -> float:
        """The share of the request's words that the lesson has too."""
        return share(self.words_in(Span(0, len(self.asked.text))), self.told)

    @cached_property
    def missing(self) -> list[Term]:
        """The telling words of the closest wording that the request lacks."""
        meant = _meanings(self.asked.terms)
        return [
            t for t in self._words_of(self.found.pattern) if t.concept not in _SLIGHT and not credit(t, meant)
        ]

    @property
    def has_another_object(self) -> bool:
        """Whether the request lacks a thing that the wording is about, and shares no verb with it."""
        verbs = [
            t for t in self._words_of(self.found.pattern) if t.role == "verb" and t.concept not in _SLIGHT
        ]
        meant = _meanings(self.asked.terms)
        if all(term.role == "verb" for term in self.missing) or any(
            credit(verb, meant) == 1 for verb in verbs
        ):
            return False
        own = self.words_in(Span(0, len(self.asked.text)))
        has_its_own = any(
            t.role != "verb" and t.concept not in _SLIGHT and not credit(t, self.told) for t in own
        )
        return has_its_own or any(term.role == "verb" for term in self.missing)

    @property
    def has_another_verb(self) -> bool:
        """Whether the request names actions, and the lesson has none of them, as in "cancel the transfer"."""
        verbs = [term for term in self.words_in(Span(0, len(self.asked.text))) if term.role == "verb"]
        if verbs and verbs[0].concept in _UNDOING and not _UNDOING & self.told.keys():
            return True
        return any(verb.concept not in _SLIGHT for verb in verbs) and not any(
            credit(v, self.told) for v in verbs
        )

    @cached_property
    def substitutions(self) -> list[Span]:
        """Where the request has words of its own, if it is otherwise a long wording word for word.

        Those are values that the lesson's run never typed or clicked, so they did not become blanks.
        """
        taken = list(self.found.spans)
        ours = [
            t
            for t in self.asked.tokens[:_LONGEST_COMPARED]
            if not any(s.start <= t.start < s.end for s in taken)
        ]
        theirs = [token.key for token in self.found.pattern.fixed.tokens[:_LONGEST_COMPARED]]
        matcher = SequenceMatcher(None, [token.key for token in ours], theirs, autojunk=False)
        same = sum(block.size for block in matcher.get_matching_blocks())
        least = _LEAST_TOKENS * (1 if self.asked.text.isascii() else 2)
        if same < max(least, 0.7 * len(theirs), 0.55 * len(ours)):
            return []
        spans = [
            Span(ours[first].start, ours[last - 1].end)
            for change, first, last, _, _ in matcher.get_opcodes()
            if change in ("replace", "delete") and last > first
        ]
        return [
            span
            for span in spans
            if share(self.asked.terms_in(span.start, span.end), self.told) < 1 and self.words_in(span)
        ]

    def words_in(self, span: Span) -> list[Term]:
        taken = [*self.found.spans, *self.found.constants]
        terms = self._telling(self.asked.terms_in(span.start, span.end))
        return [term for term in terms if not any(value.start <= term.start < value.end for value in taken)]

    def _words_of(self, pattern: Pattern) -> list[Term]:
        matched = set(self.found.constants.values())
        gone = [slot.span for slot in pattern.constants if slot.example in matched] if matched else []
        return [
            t for t in self._telling(pattern.fixed.terms) if not any(s.start <= t.start < s.end for s in gone)
        ]

    def _telling(self, terms: Iterable[Term]) -> list[Term]:
        return [t for t in terms if t.role != "filler" and application_key(t.text) not in self._applications]

    def _agreement_of(self, span: Span) -> float:
        ours = self.words_in(span)
        meant = _meanings(ours)
        filled = {name for at, name in self.found.spans.items() if at.overlaps(span)}
        constants = [True for at in self.found.constants if at.overlaps(span)]
        explained = share(ours, self.told, [True] * len(filled) + constants)
        asked_for = 0.0
        for pattern in patterns_of(self.lesson):
            theirs = self._words_of(pattern)
            telling = [term for term in theirs if term.concept not in _SLIGHT]
            # "Set … to 120" has nothing to do with the font size unless it says so.
            if any(credit(term, meant) for term in telling) or (
                not telling and all(t.concept in meant for t in theirs)
            ):
                slots = [slot.blank is not None and slot.blank.name in filled for slot in pattern.slots]
                asked_for = max(asked_for, share(theirs, meant, slots + constants))
        return 2 * explained * asked_for / (explained + asked_for) if asked_for else 0.0


def _meanings(terms: Iterable[Term]) -> set[str]:
    return {concept for term in terms if term.role != "filler" for concept in (term.concept, *term.senses)}

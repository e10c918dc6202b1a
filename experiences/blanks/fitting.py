"""Whether a lesson is for a request, and what of the request it leaves undone.

Search, planning and folding all ask here. A changed value is the same task; a changed verb or direction is not.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from experiences.blanks.doubts import kind_of
from experiences.blanks.filling import Filling, Found, filled, find, open_blanks, patterns_of
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import uses_in
from experiences.blanks.texts import IN_BRACES, names_in
from experiences.language import Term, difference, terms_of
from experiences.language.marks import language_of
from experiences.lesson import Lesson, application_key

# With this share of their words in common, values aside, two requests are surely for one task.
SURELY_SAME = 0.7
# With less than this, only their values made them look alike.
LEAST_AGREEMENT = 0.45
# A part of a request is served if the lesson accounts for this share of its words.
LEAST_OF_A_PART = 0.5
# Getting to something is not a task of its own beside what is then done with it.
_GETTING_THERE = frozenset(
    term.concept for term in terms_of("Find it. Open it. Go to it. Look at it. Select it.")
)
_APPLICATION = re.compile(
    r"(?<![A-Za-z])(?:Excel|Word|PowerPoint|Outlook|OneNote|Notepad|Edge|Chrome)(?![A-Za-z])"
)
_APPLICATIONS = {application_key(name) for name in re.findall(r"[A-Z]\w{2,}", _APPLICATION.pattern)}
TOO_LITTLE_IN_COMMON = "Values aside, the request and the lesson have too few words in common."


@dataclass(frozen=True)
class Fit:
    asked: Request
    lesson: Lesson

    @cached_property
    def found(self) -> Found:
        return find(self.asked, self.lesson)

    @cached_property
    def filling(self) -> Filling:
        return filled(self.lesson, self.found.values if self.lesson.blanks else {})

    @cached_property
    def difference(self) -> str:
        """Why the request is for another task. Empty if nothing shows that."""
        if not self.lesson.blanks:
            return difference(self.asked.text, self.lesson.all_wordings)
        if self.found.is_aligned and not self.changed:
            return ""
        wordings = [pattern.fixed.text for pattern in patterns_of(self.lesson)]
        if said := difference(self.asked.without(list(self.found.spans)), wordings):
            return said
        # Across languages, the words that the lexicon lacks can never agree.
        is_comparable = language_of(self.asked.text) in map(language_of, wordings)
        too_little = self.found.pattern.slots and is_comparable and self.agreement < LEAST_AGREEMENT
        return TOO_LITTLE_IN_COMMON if too_little else ""

    @cached_property
    def agreement(self) -> float:
        """From 0 to 1: how far the request and the lesson's closest wording share their words, values aside."""
        if self.found.is_aligned:
            return 1.0
        spans = [self._whole, *self.asked.parts] if len(self.asked.parts) > 1 else [self._whole]
        return max(self._agreement_of(span) for span in spans[:12])

    @property
    def is_worth_a_look(self) -> bool:
        """A quick test, without which no values need be looked for."""
        asked = self.asked.concepts
        return any(len(p.fixed.concepts & asked) >= 0.5 * p.word_count for p in patterns_of(self.lesson))

    @property
    def is_sure(self) -> bool:
        """The words alone show it to be the task, whatever an embedding makes of the values."""
        has_values = all(
            slot.blank and slot.blank.name in self.found.values for slot in self.found.pattern.slots
        )
        return has_values and self.agreement >= SURELY_SAME and not self.difference

    @cached_property
    def changed(self) -> dict[Span, str]:
        """Values of the request that stand where the lesson has others, which are no blanks."""
        constants = self.found.constants.items()
        return {span: old for span, old in constants if self.asked[span].casefold() != old.casefold()}

    @cached_property
    def stale(self) -> list[str]:
        """What the steps type or click because the lesson's own request said so, and this one does not."""
        own = " ".join(pattern.fixed.text for pattern in patterns_of(self.lesson)[:1]).casefold()
        asked, replaced = self.asked.text.casefold(), {old.casefold() for old in self.changed.values()}
        stale = []
        for use in uses_in(self.lesson.plan):
            text = use.text.casefold()
            if not text.strip() or names_in(use.text, self.lesson.blanks) or _stands_in(text, asked):
                continue
            is_value = _stands_in(text, own) and (use.how == "typed" or self._is_swapped(use.text))
            if is_value or any(_stands_in(old, text) for old in replaced):
                stale.append(use.text)
        steps = "\n".join(self.lesson.plan).casefold()
        stale += [old for old in self.changed.values() if _stands_in(old.casefold(), steps) and not stale]
        return list(dict.fromkeys(stale))

    @cached_property
    def earlier_values(self) -> list[str]:
        """As `stale`. A lesson with no blanks may never have been checked for values, so all that it types counts."""
        typed = [
            use.text for use in uses_in([] if self.lesson.blanks else self.lesson.plan) if use.how == "typed"
        ]
        asked = self.asked.text.casefold()
        return list(
            dict.fromkeys([*self.stale, *(text for text in typed if not _stands_in(text.casefold(), asked))])
        )

    @cached_property
    def uncovered(self) -> list[str]:
        """The parts and the values of the request that no step serves."""
        parts = self.unserved_parts
        values = [span for span in self._unused_values if not any(span.overlaps(part) for part in parts)]
        spans = sorted([*parts, *values], key=lambda span: span.start)
        if self.stale and not spans:
            return [self.asked.text]
        return list(dict.fromkeys(self.asked[span] for span in spans))

    @cached_property
    def unserved_parts(self) -> list[Span]:
        parts = self.asked.parts
        elsewhere = [part for part in parts if len(parts) > 1 and self._names_another_application(part)]
        if self.found.is_aligned or len(parts) < 2:
            return elsewhere
        # Each word of the lesson accounts for one word of the request, so a task asked twice is served once.
        left, unserved = Counter(self._told), []
        for part in sorted(parts, key=lambda part: -_share(self._terms_in(part), left)):
            terms = self._terms_in(part)
            verbs = [term.concept for term in terms if term.role == "verb"][:1]
            has_value = any(span.overlaps(part) for span in self.found.spans)
            others = [term for term in terms if term.concept not in verbs]
            if (
                verbs
                and verbs[0] in _GETTING_THERE
                and (has_value or _share(others, Counter(self._told)) == 1)
            ):
                continue
            share = _share(terms, left)
            if (
                part not in elsewhere
                and all(left[verb] for verb in verbs)
                and (has_value or share >= LEAST_OF_A_PART)
            ):
                left -= Counter(term.concept for term in terms)
            else:
                unserved.append(part)
        # In another language, or in quite other words, as many parts are taken for the same parts.
        is_reworded = len(parts) <= len(self.found.pattern.fixed.parts) and len(unserved) == len(parts)
        return elsewhere if is_reworded else unserved

    @cached_property
    def unasked(self) -> list[str]:
        """The parts of the lesson's wording that the request does not ask for."""
        fixed = self.found.pattern.fixed
        if self.found.is_aligned or len(fixed.parts) <= len(self.asked.parts):
            return []
        wording, left_out = Request(self.found.pattern.wording), []
        for part in wording.parts:
            verbs = [term for term in terms_of(IN_BRACES.sub("", wording[part])) if term.role == "verb"][:1]
            if verbs and verbs[0].concept not in self.asked.concepts | _GETTING_THERE:
                left_out.append(wording[part])
        return left_out if len(left_out) < len(wording.parts) else []

    @property
    def _whole(self) -> Span:
        return Span(0, len(self.asked.text))

    @cached_property
    def _told(self) -> list[str]:
        """The words of the lesson: those of its closest wording and its steps, and the others' once each."""
        texts = [self.found.pattern.fixed.text, *self.lesson.plan[:50], *self.lesson.applications]
        own = [
            term.concept
            for text in texts
            for term in terms_of(IN_BRACES.sub("", text))
            if term.role != "filler"
        ]
        others = {concept for pattern in patterns_of(self.lesson) for concept in pattern.fixed.concepts}
        return [*own, *(others - set(own))]

    def _terms_in(self, span: Span) -> list[Term]:
        taken = [*self.found.spans, *self.changed]
        return [
            term
            for term in self.asked.terms_in(span.start, span.end)
            if term.role != "filler"
            and not any(value.start <= term.start < value.end for value in taken)
            and not self._is_application(term.text)
        ]

    def _names_another_application(self, part: Span) -> bool:
        own = set(map(application_key, self.lesson.applications))
        named = {
            application_key(name)
            for name in _APPLICATION.findall(self.asked.without(list(self.found.spans), part))
        }
        return bool(named and own & _APPLICATIONS) and not named & own

    def _is_application(self, text: str) -> bool:
        return application_key(text) in map(application_key, self.lesson.applications)

    def _agreement_of(self, span: Span) -> float:
        terms = self._terms_in(span)
        ours = {term.concept for term in terms}
        explained = _share(terms, Counter(self._told))
        replaced = {term.concept for old in self.changed.values() for term in terms_of(old)}
        asked_for = 0.0
        for pattern in patterns_of(self.lesson):
            theirs = {
                t.concept
                for t in pattern.fixed.terms
                if t.role != "filler" and not self._is_application(t.text)
            }
            theirs -= (replaced | _GETTING_THERE) - ours
            asked_for = max(asked_for, len(ours & theirs) / max(len(theirs), 1))
        return 2 * explained * asked_for / (explained + asked_for) if asked_for else 0.0

    def _is_swapped(self, control: str) -> bool:
        """Whether the request is the wording, but for another word where that names this control."""
        own = {term.concept for term in terms_of(control) if term.role != "filler"}
        missing = self.found.pattern.fixed.concepts - self.asked.concepts
        return (
            bool(missing) and missing <= own and _share(self._terms_in(self._whole), Counter(self._told)) < 1
        )

    @property
    def _unused_values(self) -> list[Span]:
        # The agent is told to work an open blank out, and these are what it would work from.
        if open_blanks(self.lesson, self.found.values):
            return []
        taken = [*self.found.spans, *self.found.constants]
        told = "\n".join([*self.lesson.all_wordings, *self.lesson.plan]).casefold()
        extra = [
            span
            for span in self.asked.marked[:40]
            if (span.mark == "quoted" or (span.mark == "code" and kind_of(self.asked[span]) != "address"))
            and self.asked[span] != "1"
            and not any(span.overlaps(other) for other in taken)
            and not _stands_in(self.asked[span].casefold(), told)
        ]
        is_context = [
            span for span in self.changed if kind_of(self.asked[span]) == "address" and not self.stale
        ]
        return [*(span for span in self.changed if span not in is_context), *extra]


def fit(request: str, lesson: Lesson) -> Fit:
    return Fit(Request(request), lesson)


def _share(terms: Iterable[Term], told: Counter[str]) -> float:
    concepts = {term.concept for term in terms}
    return sum(told[concept] > 0 for concept in concepts) / len(concepts) if concepts else 1.0


def _stands_in(part: str, text: str) -> bool:
    return part in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(part)}(?![a-z0-9])", text))

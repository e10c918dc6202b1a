"""What of a request a lesson leaves undone, and what it does that is not this request's."""

import re
from functools import cached_property

from experiences.blanks.doubts import kind_of
from experiences.blanks.filling import open_blanks, patterns_of
from experiences.blanks.overlap import GETTING_THERE, Overlap, credit, share
from experiences.blanks.provisos import provisos
from experiences.blanks.requests import APPLICATION, APPLICATIONS, LIST_JOINT, Span
from experiences.blanks.steps import uses_in
from experiences.blanks.texts import names_in
from experiences.lesson import application_key

# A part of a request is served if the lesson accounts for this share of its words.
LEAST_OF_A_PART = 0.5
# From this agreement on, the words in which two requests differ are taken for another way to say it.
CLOSE = 0.75
_MOST_READ = 40


class Coverage:
    def __init__(self, overlap: Overlap) -> None:
        self.overlap, self.asked, self.lesson, self.found = (
            overlap,
            overlap.asked,
            overlap.lesson,
            overlap.found,
        )

    @cached_property
    def uncovered(self) -> list[str]:
        """The parts and the values of the request that no step serves."""
        parts = self.unserved_parts
        spans = list(parts)
        own_words = self.overlap.substitutions if self.has_only_its_sentence else []
        for span in [*provisos(self.overlap), *own_words, *self._unused_values]:
            if not any(map(span.overlaps, spans[:_MOST_READ])):
                spans.append(span)
        spans.sort(key=lambda span: span.start)
        if self.stale and not spans:
            return [self.asked.text]
        return list(dict.fromkeys(self.asked[span] for span in spans))

    @cached_property
    def has_only_its_sentence(self) -> bool:
        """Whether the request is the lesson's sentence with unknown words in it, and otherwise not close."""
        overlap = self.overlap
        is_doubtful = not self.found.is_aligned and (overlap.agreement < CLOSE or overlap.has_another_object)
        return is_doubtful and bool(overlap.missing and overlap.substitutions)

    @cached_property
    def changed(self) -> dict[Span, str]:
        """Values of the request that stand where the lesson has others, which are no blanks."""
        constants = self.found.constants.items()
        return {span: old for span, old in constants if self.asked[span].casefold() != old.casefold()}

    @cached_property
    def stale(self) -> list[str]:
        """What the steps type or click because the lesson's own request said so, and this one does not."""
        own, asked = patterns_of(self.lesson)[0].fixed.text, self.asked.text
        stale = [
            use.text
            for use in uses_in(self.lesson.plan)
            if use.text.strip()
            and not (names_in(use.text, self.lesson.blanks) or _stands_in(use.text, asked))
            and (
                any(_stands_in(old, use.text) for old in self.changed.values())
                or (_stands_in(use.text, own) and (use.how == "typed" or self._is_swapped(use.text)))
            )
        ]
        steps = "\n".join(self.lesson.plan)
        return list(dict.fromkeys(stale or [old for old in self.changed.values() if _stands_in(old, steps)]))

    @cached_property
    def earlier_values(self) -> list[str]:
        """As `stale`. In a lesson with no blanks, all that is typed may be a value that nobody looked for."""
        typed = [
            use.text for use in uses_in([] if self.lesson.blanks else self.lesson.plan) if use.how == "typed"
        ]
        return list(
            dict.fromkeys([*self.stale, *(text for text in typed if not _stands_in(text, self.asked.text))])
        )

    @cached_property
    def unserved_parts(self) -> list[Span]:
        parts, overlap = self.asked.parts, self.overlap
        if len(parts) < 2:
            return []
        elsewhere = [part for part in parts[:_MOST_READ] if self._names_another_application(part)]
        if self.found.is_aligned:
            return elsewhere
        # Each word of the lesson accounts for one word of the request, so a task asked twice is served once.
        left, unserved = overlap.told.copy(), parts[_MOST_READ:]
        words = {part: overlap.words_in(part) for part in parts[:_MOST_READ]}
        for part in sorted(words, key=lambda part: -share(words[part], left)):
            verb = next((term for term in words[part] if term.role == "verb"), None)
            others = [term for term in words[part] if term is not verb]
            has_value = any(span.overlaps(part) for span in self.found.spans)
            if verb and verb.concept in GETTING_THERE and (has_value or share(others, overlap.told) == 1):
                continue
            is_told = (verb is None or credit(verb, left)) and (
                has_value or share(words[part], left) >= LEAST_OF_A_PART
            )
            if (
                is_told
                and (verb is None or verb.concept != "click" or share(others, left) > 0)
                and part not in elsewhere
            ):
                left.subtract(term.concept for term in words[part])
                left = +left
            else:
                unserved.append(part)
        # In another language, or in quite other words, as many parts are taken for the same parts.
        is_reworded = len(parts) == len(self.found.pattern.fixed.parts) == len(unserved)
        return elsewhere if is_reworded and not self.lesson.blanks else unserved

    @cached_property
    def unasked(self) -> list[str]:
        """The parts of the lesson's wording that the request does not ask for."""
        pattern, missing = self.found.pattern, self.overlap.missing
        if self.found.is_aligned or len(pattern.fixed.parts) < 2:
            return []
        left_out = []
        for part in pattern.fixed.parts:
            verbs = [term for term in pattern.fixed.terms_in(part.start, part.end) if term.role == "verb"]
            names = [slot.blank.name for slot in pattern.slots if slot.blank and slot.span.overlaps(part)]
            lacks_values = bool(names) and not any(name in self.found.values for name in names)
            is_asked = any(verb.concept in self.asked.concepts for verb in verbs)
            if not is_asked and (lacks_values or any(verb in missing for verb in verbs)):
                left_out.append(pattern.with_blanks(part))
        return left_out if len(left_out) < len(pattern.fixed.parts) else []

    def _names_another_application(self, part: Span) -> bool:
        own = set(map(application_key, self.lesson.applications))
        named = set(
            map(application_key, APPLICATION.findall(self.asked.without(list(self.found.spans), part)))
        )
        return bool(named and own & APPLICATIONS) and not named & own

    def _is_swapped(self, control: str) -> bool:
        """Whether the request is the wording, but for another word where that names this control."""
        missing = self.overlap.missing
        is_named = all(term.role != "verb" and _stands_in(term.text, control) for term in missing)
        return bool(missing) and is_named and self.overlap.explained < 1

    @property
    def _unused_values(self) -> list[Span]:
        # The agent is told to work an open blank out, and these are what it would work from.
        in_wording = [slot.blank for slot in self.found.pattern.slots]
        if any(blank not in in_wording for blank in open_blanks(self.lesson, self.found.values)):
            return []
        # A file that the task is done in changes no step.
        changed = [span for span in self.changed if self.stale or kind_of(self.asked[span]) != "address"]
        return [*changed, *filter(self._is_left_over, self.asked.marked[:_MOST_READ])]

    def _is_left_over(self, span: Span) -> bool:
        text, taken = self.asked[span], [*self.found.spans, *self.found.constants]
        if any(map(span.overlaps, taken)) or _stands_in(
            text, "\n".join([*self.lesson.all_wordings, *self.lesson.plan])
        ):
            return False
        gaps = ((min(span.end, other.end), max(span.start, other.start)) for other in self.found.spans)
        if (
            is_listed := any(LIST_JOINT.fullmatch(self.asked.text, *gap) for gap in gaps)
        ) or span.mark == "name":
            return is_listed
        # "Row 1" is another way to say "the top row".
        is_the_first = text == "1" and not self.lesson.blanks
        takes_files = any(kind_of(slot.example) == "address" for slot in self.found.pattern.slots)
        return span.mark == "quoted" or not ((kind_of(text) == "address" and not takes_files) or is_the_first)


def _stands_in(part: str, text: str) -> bool:
    part, text = part.casefold(), text.casefold()
    return part in text and bool(re.search(rf"(?<![a-z0-9]){re.escape(part)}(?![a-z0-9])", text))

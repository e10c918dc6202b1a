"""Whether two runs are one task, so that one plan with blanks could serve both.

Requests are read as templates. They are one task if their fixed words agree and only values differ. They are
two if a verb, a direction or a word that picks a control differs. Between those, their routes decide.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from experiences.language import are_opposites, differ_by_contraries, parts_of
from experiences.likeness.controls import Controls
from experiences.likeness.requests import WORD, are_opposed
from experiences.likeness.slots import (
    Place,
    Slot,
    Word,
    apart_from_values,
    has_blank,
    side_by_side,
    telling,
    values_in,
    without,
    words_of,
)

# The share of their words, values aside, in which two requests must agree. See docs/benchmarks.md.
SURE = 0.65
# The lower bar, for two runs whose routes agree as well.
CONFIRMED = 0.5
# With fewer fixed words than this, a template would fit too much: "Open {name}".
LEAST_FIXED = 2.5
# However long a stretch is, it is one difference.
MOST_COST_OF_A_SLOT = 2.0
# What a plain word beside a value costs, since it is likely to be a part of that value.
BESIDE_A_VALUE = 0.3
# Aligning takes quadratic time, so longer requests must be equal.
MOST_WORDS, MOST_CHARACTERS = 300, 10_000
_LOOKING = frozenset(["view", "show", "find", "tell", "get", "count", "what"])
# Each asks for its own kind of answer, while "what", "which" and "how" can ask for any.
_QUESTIONS = frozenset(["when", "where", "why", "who", "whether"])
# After these, "if" asks a question and sets no condition.
_BEFORE_WHETHER = frozenset(["know", "see", "check", "me", "us", "out", "ask", "wonder", "wondering"])
_OPENING = frozenset(["i", "want", "please", "to"])
_SETTING = frozenset(["set", "change", "make", "convert"])


@dataclass(frozen=True)
class Task:
    """One request, with what a run for it used."""

    request: str
    blanks: tuple[Place, ...] = ()
    controls: Controls = field(default_factory=Controls)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return words_of(self.request, self.blanks) if len(self.request) <= MOST_CHARACTERS else ()

    @cached_property
    def template(self) -> list[list[str]]:
        """The words before, between and after its blanks."""
        edges = [0, *(edge for start, end, _ in self.blanks for edge in (start, end)), len(self.request)]
        stretches = zip(edges[::2], edges[1::2], strict=True)
        return [WORD.findall(self.request[start:end].casefold()) for start, end in stretches]

    @cached_property
    def verb(self) -> Word | None:
        """The first verb or question word. Failing that, the first word may be a verb that the lists lack."""
        known = (word for word in self.words if word.role == "verb" or word.concept == "what")
        return next(known, None) or next((word for word in self.words[:2] if word.is_plain), None)

    @cached_property
    def question(self) -> str:
        """Its first question word, if that says what kind of answer is wanted."""
        before = ""
        for word in self.words:
            said = word.text.casefold()
            if word.concept == "what":
                return said if said in _QUESTIONS else ""
            if said == "if" and before in _BEFORE_WHETHER:
                return "whether"
            before = said.rpartition(" ")[2]
        return ""

    @cached_property
    def object(self) -> Word | None:
        """The last word of the phrase that the verb acts on. A request that only looks has none."""
        if self.verb is None or self.verb.concept in _LOOKING:
            return None
        last = None
        for word in self.words[self.words.index(self.verb) + 1 :]:
            if last and word.role in ("filler", "verb") and word.concept != "the" and word.text != "的":
                break
            last = word if telling([word]) and not (last and word.is_quoted) else last
        return last


@dataclass(frozen=True)
class Comparison:
    ours: Task
    theirs: Task

    @cached_property
    def _aligned(self) -> tuple[list[Word], list[Slot]]:
        return side_by_side(self.ours.words, self.theirs.words)

    @cached_property
    def _slots(self) -> list[Slot]:
        """Those in which the two differ."""
        return [slot for slot in self._aligned[1] if slot.differs]

    @cached_property
    def _is_comparable(self) -> bool:
        return all(0 < len(task.words) <= MOST_WORDS for task in (self.ours, self.theirs))

    @cached_property
    def agreement(self) -> float:
        """From 0 to 1: how far their words agree, values aside."""
        if not self._is_comparable:
            return 0.0
        if self._is_repeat:
            return 1.0
        return self._fixed / (self._fixed + sum(map(self._cost, self._slots)) or 1)

    @cached_property
    def is_one_task(self) -> bool:
        if self.agreement < CONFIRMED:
            return False
        if self._is_repeat:
            return not self.are_opposites
        is_sure = self.agreement >= SURE and not self._is_in_doubt
        return (is_sure or self._is_confirmed) and not self.are_opposites and not self._are_two_tasks

    @cached_property
    def are_opposites(self) -> bool:
        """A word that was clicked may have become a blank, so only typed text is left out here."""
        texts = self._without([slot for slot in self._aligned[1] if slot.has("typed")])
        return (
            are_opposites(*texts)
            or differ_by_contraries(*texts)
            or any(slot.holds_opposites for slot in self._slots)
        )

    @cached_property
    def _is_repeat(self) -> bool:
        """The same template and the same steps make the same lesson, however few its fixed words are."""
        ours, theirs = self.ours, self.theirs
        is_same_template = bool(ours.blanks) and ours.template == theirs.template
        return is_same_template and ours.controls.repeat(theirs.controls)

    @property
    def _fixed(self) -> float:
        """An opening such as "I want to" suits any task, so it does not count."""
        words = dropwhile(lambda word: word.concept in _OPENING, self._aligned[0])
        return sum(word.weight for word in words)

    def _cost(self, slot: Slot) -> float:
        plain = [sum(word.weight for word in side if self._is_own(word)) for side in slot.sides]
        if slot.is_one_sided:
            return min(max(*plain, 0.25), 2 * MOST_COST_OF_A_SLOT)
        if slot.holds_values:
            apart = sum(
                word.weight for side in slot.sides for word in apart_from_values(side) if self._is_own(word)
            )
            return min(apart + BESIDE_A_VALUE * (sum(plain) - apart), 2 * MOST_COST_OF_A_SLOT)
        return min(max(plain), MOST_COST_OF_A_SLOT)

    def _is_own(self, word: Word) -> bool:
        """Whether it is a plain word that the other request has nowhere."""
        return word.is_plain and word.concept not in self._moved

    @cached_property
    def _moved(self) -> set[str]:
        ours, theirs = ({w.concept for slot in self._slots for w in slot.sides[side]} for side in (0, 1))
        return ours & theirs

    @property
    def _is_in_doubt(self) -> bool:
        is_typed = all(slot.is_only_text for slot in self._slots)
        if self._fixed < LEAST_FIXED and not is_typed:
            return True
        if self.ours.question != self.theirs.question:
            return True
        # A shared opening such as "I need to know" says nothing about the task.
        is_about_nothing = all(word.concept in _LOOKING for word in telling(self._aligned[0]))
        if is_about_nothing and not is_typed:
            return True
        return any(self._is_addition(slot) or self._changes_the_act(slot) for slot in self._slots)

    def _is_addition(self, slot: Slot) -> bool:
        """Whether one request has a phrase or a value for which the other has no place."""
        added = [word for side in slot.sides for word in telling(side) if word.concept not in self._moved]
        if slot.is_one_sided:
            return bool(added) and (slot.is_phrase or any(w.sign or w.role != "word" for w in added))
        # "This product" is on the screen already, and a named one has to be found first.
        return len({side[0].text.casefold() in ("this", "these", "current") for side in slot.sides}) > 1

    def _changes_the_act(self, slot: Slot) -> bool:
        """Whether the verb differs, or the kind of thing that it acts on."""
        verbs = [
            word
            for task, side in zip((self.ours, self.theirs), slot.sides, strict=True)
            for word in filter(self._is_own, side)
            if word.role == "verb" or word == task.verb
        ]
        if verbs and not (self._both_look and all(verb.concept in _LOOKING for verb in verbs)):
            return True
        if slot.has("typed", "quoted", "name"):
            return False
        # "The last file that I opened" is not "the last file that I sent".
        if all(len(side) == 1 and side[0].names_an_action for side in slot.sides):
            return True
        return self.ours.object in slot.ours or self.theirs.object in slot.theirs

    @property
    def _both_look(self) -> bool:
        return all(task.verb and task.verb.concept in _LOOKING for task in (self.ours, self.theirs))

    @property
    def _is_confirmed(self) -> bool:
        ours, theirs = self.ours.controls, self.theirs.controls
        for slot in filter(self._is_addition, self._slots):
            # Further steps in the run that was asked for more are what that addition took.
            fuller, other = (ours, theirs) if telling(slot.ours) else (theirs, ours)
            if len(fuller.steps) > len(other.steps):
                return False
        return ours.resemble(theirs)

    @property
    def _are_two_tasks(self) -> bool:
        typed = [slot for slot in self._aligned[1] if slot.has("typed")]
        ours, theirs = (
            without(task.request, [word for word in task.words if word.sign == "typed"])
            for task in (self.ours, self.theirs)
        )
        if len(parts_of(ours)) != len(parts_of(theirs)):
            return True
        values = [slot for slot in self._aligned[1] if slot in typed or slot.holds_values]
        if are_opposed(*self._without(values)) or any(map(self._picks_another_control, self._slots)):
            return True
        if any(map(self._is_unexplained, self._slots)):
            return True
        # The word lists take some kinds of a thing for one, such as a bar chart and a pie chart in Chinese.
        said = {word.text.casefold() for word in self.theirs.words}
        has_synonym = any(w.role == "thing" and w.text.casefold() not in said for w in self._aligned[0])
        return has_synonym and self.ours.controls.differ_by_a_choice(self.theirs.controls)

    def _is_unexplained(self, slot: Slot) -> bool:
        """Whether one word for another left no trace in two runs that changed something.

        Nothing shows such a word to be a value, so it may be an opposite that the word lists lack.
        """
        if self._both_look or not self.ours.controls.are_same_as(self.theirs.controls):
            return False
        # Another thing to act on is left to the routes. What follows 设为 is a setting, and no such thing.
        is_object = self.ours.object in slot.ours and self.theirs.object in slot.theirs
        if is_object and self.ours.verb and self.ours.verb.concept not in _SETTING:
            return False
        return slot.is_word_for_word and all(any(map(self._is_own, side)) for side in slot.sides)

    def _picks_another_control(self, slot: Slot) -> bool:
        ours, theirs = self.ours.controls, self.theirs.controls
        for side, other, own, others in (
            (slot.ours, slot.theirs, ours, theirs),
            (slot.theirs, slot.ours, theirs, ours),
        ):
            # What stands where the other run had a blank is that blank's value.
            if has_blank(other) and not has_blank(side):
                continue
            is_short = len(side) <= 2
            fixed = [w for w in side if w.is_plain or (is_short and w.could_be_a_command)]
            if any(
                own.name(word) and not others.name(word) for word in fixed if word.concept not in self._moved
            ):
                return True
        is_plain = all(any(map(self._is_own, side)) for side in slot.sides) and not slot.holds_values
        return is_plain and ours.differ_by_a_choice(theirs)

    def _without(self, slots: Sequence[Slot]) -> tuple[str, str]:
        """Both requests without the values in these slots."""
        ours = [word for slot in slots for word in values_in(slot.ours)]
        theirs = [word for slot in slots for word in values_in(slot.theirs)]
        return without(self.ours.request, ours), without(self.theirs.request, theirs)

"""The controls that a run used, as evidence of what the words of its request meant."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from experiences.language import terms_of
from experiences.likeness.requests import VALUE
from experiences.likeness.slots import Word

# Of two routes that resemble each other, the shorter makes up this share of the longer.
LEAST_SHARE = 0.6
# A control with a longer name is content, such as a link to a product, and no command.
MOST_WORDS_OF_A_COMMAND = 3
# Later steps are not compared.
MOST_STEPS = 100


@dataclass(frozen=True)
class Controls:
    # As in `Route.steps`: "action|control", and then any keys that were pressed.
    steps: tuple[str, ...] = ()

    @cached_property
    def _names(self) -> set[str]:
        texts = {part for step in self.steps[:MOST_STEPS] for part in step.split("|")[:2]}
        terms = [term for text in texts if _is_short(text) for term in terms_of(text.replace("_", " "))]
        return {name for term in terms for name in (term.concept, term.text)}

    def name(self, word: Word) -> bool:
        """Whether the word is in the name of a command or an action that the run used."""
        return word.concept in self._names or word.text.casefold() in self._names

    def are_same_as(self, other: "Controls") -> bool:
        """Two runs that name no control may have clicked anywhere."""
        return self.steps == other.steps and any(map(_control, self.steps))

    def repeat(self, other: "Controls") -> bool:
        """Whether they took the same steps, perhaps for more items of a list."""
        return bool(self.steps) and list(dict.fromkeys(self.steps)) == list(dict.fromkeys(other.steps))

    def resemble(self, other: "Controls") -> bool:
        """One may have a few more steps, but none in place of another."""
        shorter, longer = sorted([self.steps, other.steps], key=len)
        remaining = iter(longer)
        return (
            sum(_control(step) not in ("", VALUE) for step in shorter) >= 2
            and len(shorter) >= LEAST_SHARE * len(longer)
            and all(step in remaining for step in shorter)
        )

    def differ_by_a_choice(self, other: "Controls") -> bool:
        """Whether they went the same way but for one place, where each used a command of its own."""
        ours, theirs = self.steps[:MOST_STEPS], other.steps[:MOST_STEPS]
        changes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        swapped = [(ours[a:b], theirs[c:d]) for kind, a, b, c, d in changes if kind == "replace"]
        return len(swapped) == 1 and all(
            len(steps) == 1 and _control(steps[0]) != VALUE and _is_short(_control(steps[0]))
            for steps in swapped[0]
        )


def _control(step: str) -> str:
    return step.partition("|")[2].partition("|")[0]


def _is_short(name: str) -> bool:
    """A Chinese word has about two characters, and each stands alone in a step."""
    return sum(1 if word.isascii() else 0.5 for word in set(name.split())) <= MOST_WORDS_OF_A_COMMAND

"""What an episode did, without the names and values that change from run to run."""

import re

from experiences.lesson import Frozen, Lesson, application_key
from experiences.likeness.requests import VALUE, WORD, skeleton
from experiences.readers.records import Action, EpisodeRecord
from experiences.safety import flags_of_text
from experiences.summarizing import describe_action
from experiences.summarizing.actions import only_looks
from experiences.summarizing.episodes import Attempt, attempts_of
from experiences.summarizing.marking import MARK
from experiences.summarizing.routes import route_of

# Of two routes, the shorter must make up this share of the longer.
LEAST_SHARE = 0.6

# As in "Reviews (12)" and "235 commits".
_COUNT = re.compile(r"[(（] ?\d[\d,]*[^)）]{0,8}[)）]|\A\d[\d,]* (?=\w+s\Z)")
_FILE_NAME = re.compile(r"\w\.[A-Za-z][A-Za-z0-9]{1,3}$")
# Arguments that say which action it is, rather than what it is done to.
_DECIDING_ARGUMENTS = ("keys", "key", "action", "type")


class Route(Frozen):
    """The steps that a run took, each reduced to its action and its control."""

    outcome: str
    applications: list[str]
    steps: list[str]
    failures: list[str]
    # The flagged actions, word for word but for their blanks.
    risks: list[str]
    # How many values the request gave it. None for a run from before lessons had blanks.
    values: int | None = None

    @classmethod
    def of(cls, episode: EpisodeRecord) -> "Route":
        """`episode` may have marks in place of its values."""
        tried = [attempt for attempt in attempts_of(episode) if not only_looks(attempt.action)]
        # A flagged action counts even on a detour, which the plan leaves out.
        texts = {MARK.sub(VALUE, describe_action(attempt.action)) for attempt in tried}
        return cls(
            outcome=episode.outcome,
            applications=sorted({application_key(name) for name in episode.applications}),
            steps=[signature(attempt.action) for attempt in acts_of(episode)],
            failures=sorted(
                {
                    signature(attempt.action)
                    for attempt in tried
                    if not (attempt.worked or attempt.is_own_slip)
                }
            ),
            risks=sorted(filter(flags_of_text, texts)),
            values=len(set(MARK.findall(episode.request))),
        )

    @property
    def is_telling(self) -> bool:
        """Whether it names enough controls for a match to say something about the task."""
        return sum(step.split("|")[1] not in ("", VALUE) for step in self.steps) >= 2

    def resembles(self, other: "Route") -> bool:
        """One may have a few more steps, but none in place of another: that could be Bold for Italic."""
        shorter, longer = sorted([self.steps, other.steps], key=len)
        return (
            (self.outcome, self.applications, self.risks) == (other.outcome, other.applications, other.risks)
            and (self.values == other.values or None in (self.values, other.values))
            and len(shorter) >= LEAST_SHARE * len(longer)
            and is_within(shorter, longer)
        )

    def covers(self, other: "Route") -> bool:
        """Whether `other` shows nothing that this one does not."""
        is_no_more = len(other.steps) <= len(self.steps) and set(other.failures) <= set(self.failures)
        return is_no_more and self.resembles(other)

    def joined_with(self, other: "Route") -> "Route":
        steps = max(self.steps, other.steps, key=len)
        return self.model_copy(update={"steps": steps, "failures": sorted({*self.failures, *other.failures})})

    def is_told_by(self, lesson: Lesson) -> bool:
        """For a lesson that came from no episode: whether this is a run of its plan."""
        return (
            (self.outcome, lesson.kind) == ("success", "procedure")
            and set(self.applications) <= set(map(application_key, lesson.applications))
            and not (self.failures or self.risks or flags_of_text("\n".join(lesson.plan)))
            and len(self.steps) >= LEAST_SHARE * max(len(lesson.plan), 1)
            and self.keeps_to(lesson)
        )

    def keeps_to(self, lesson: Lesson) -> bool:
        """Whether it used no control that the lesson's plan does not name."""
        told = f" {' '.join(word for step in lesson.plan for word in _words(step))} "
        controls = [step.partition("|")[2].partition("|")[0] for step in self.steps]
        return all(control == VALUE or (control and f" {control} " in told) for control in controls)


def acts_of(episode: EpisodeRecord) -> list[Attempt]:
    """The steps of its plan that worked and did more than look."""
    return [attempt for attempt in route_of(episode) if attempt.worked and not only_looks(attempt.action)]


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def signature(action: Action) -> str:
    # A blank, a file or a cell changes from run to run. Any other name is part of the task, as A4 paper is.
    is_value = (
        MARK.search(action.control) or _FILE_NAME.search(action.control) or action.control_type == "DataItem"
    )
    control = VALUE if is_value else " ".join(_words(_COUNT.sub("", action.control)))
    deciding = [str(action.arguments[name]) for name in _DECIDING_ARGUMENTS if name in action.arguments]
    if action.arguments.get("button") == "right":
        deciding.append("right")
    return "|".join([" ".join(skeleton(action.function)), control, *deciding]).casefold()[:300]


def is_within(shorter: list[str], longer: list[str]) -> bool:
    remaining = iter(longer)
    return all(step in remaining for step in shorter)

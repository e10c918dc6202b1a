"""A plan, and how one is put together from approved lessons with no model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from experiences import blanks
from experiences.blanks import Filling, Piece
from experiences.lesson import Lesson, application_key
from experiences.summarizing.outlines import Outline, Source
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language, language_of, one_line

BUILT_IN = "built-in"


@dataclass(frozen=True)
class PlanStep:
    text: str
    # The experiences that it rests on. None means the model added it.
    sources: list[int]
    application: str = field(default="", compare=False)
    # The same text, with its blanks told from its fixed words.
    pieces: list[Piece] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Subtask:
    request: str
    application: str
    source: int


@dataclass(frozen=True)
class Plan:
    steps: list[PlanStep]
    tips: list[str]
    generated_by: str
    note: str = ""
    # The parts of the request that no step serves.
    uncovered: list[str] = field(default_factory=list, compare=False)
    # The blanks that still stand in it.
    open: list[str] = field(default_factory=list, compare=False)
    subtasks: list[Subtask] = field(default_factory=list, compare=False)

    @property
    def complete(self) -> bool:
        return bool(self.steps) and not self.uncovered


def built_in_plan(outline: Outline) -> Plan:
    language = language_of(outline.request)
    steps, tips, subtasks = [], [], []
    unfilled: list[str] = []
    for stage in outline.stages:
        source = stage.source
        filling = _with_names_of_its_own(source, unfilled)
        lesson = filling.lesson
        steps += [
            PlanStep(text, [source.id], application, pieces)
            for text, pieces, application in zip(
                lesson.plan, filling.steps, applications_of(lesson), strict=False
            )
        ]
        # Two approvals of the same steps may each carry a tip that the other lacks.
        twins = [
            other
            for other in stage.others
            if other.has_steps and other.fit.filling.lesson.plan == lesson.plan
        ]
        tips += [*lesson.tip_texts, *tips_of(twins), *earlier_values(source, lesson.plan, language)]
        unfilled += filling.open
        subtasks.append(
            Subtask(stage.part or _subtask_of(source, lesson), next(iter(lesson.applications), ""), source.id)
        )
    if not steps:
        tips += tips_of(source for source in outline.sources if source.fit.lesson.kind == "procedure")
    return Plan(
        steps, distinct([*tips, *warnings_of(outline)]), BUILT_IN, "", outline.uncovered, unfilled, subtasks
    )


def warnings_of(outline: Outline) -> list[str]:
    pitfalls = (source for source in outline.sources if source.fit.lesson.kind == "pitfall")
    return distinct([say(language_of(outline.request), "warning", tip) for tip in tips_of(pitfalls)])


def tips_of(sources: Iterable[Source]) -> list[str]:
    return [
        tip
        for source in sources
        for tip in blanks.with_values(source.fit.lesson, source.fit.filling.values).tip_texts
    ]


def earlier_values(source: Source, steps: Sequence[str], language: Language) -> list[str]:
    """A tip, if the steps hold values of the run that the lesson came from."""
    held = [text for text in source.fit.coverage.earlier_values if any(text in step for step in steps)]
    quoted = ", ".join(say(language, "name", one_line(text, 60)) for text in held[:5])
    return [say(language, "earlier_values", quoted)] if held else []


def applications_of(lesson: Lesson) -> Iterator[str]:
    """For each step. A lesson that spans several applications says where it switches."""
    switches = {
        say(language, "switch", application_key(name)).casefold(): name
        for name in lesson.applications
        for language in ("en", "zh")
    }
    current = next(iter(lesson.applications), "")
    for step in lesson.plan:
        opening, _, name = step.rpartition(" ")
        current = switches.get(f"{opening} {application_key(name)}".casefold(), current)
        yield current


def distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _subtask_of(source: Source, filled: Lesson) -> str:
    """The lesson's own request, with what this request says in place of its run's values."""
    request = filled.request
    for span, old in source.fit.coverage.changed.items():
        request = request.replace(old, source.fit.asked[span])
    return request


def _with_names_of_its_own(source: Source, taken: list[str]) -> Filling:
    """Two lessons may each leave a blank called "text" open, and mean two things."""
    filling = source.fit.filling
    names: dict[str, str] = {}
    for name in set(filling.open) & set(taken):
        names[name] = blanks.unused_name(name, [*taken, *(blank.name for blank in source.fit.lesson.blanks)])
    return blanks.filled(blanks.renamed(source.fit.lesson, names), filling.values) if names else filling

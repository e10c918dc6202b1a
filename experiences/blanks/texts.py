"""A lesson's texts with values in place of their blanks."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from experiences.blanks.escaping import escaped
from experiences.language import items_of
from experiences.language.marks import Language
from experiences.lesson import BLANK_NAME, Blank, FirstStep, Lesson, Tip

IN_BRACES = re.compile(rf"\{{({BLANK_NAME})\}}")
_LOOK_BACK = 500
_REPEAT = {"en": "Repeat the last {} steps for each of {}", "zh": "对{1}的每一项重复以上 {0} 步"}
_REPEATS = re.compile(
    r"Repeat the last (\d{1,2}) steps? for each of \{.*\}\.?|对\{.*\}的每一项重复以上 ?(\d{1,2}) ?步。?"
)


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of a text: fixed words, a filled blank, or a blank that is still open."""

    text: str
    blank: str = ""
    is_open: bool = False


def pieces_of(text: str, blanks: Sequence[Blank], values: Mapping[str, str] = {}) -> list[Piece]:
    """The text is read once, so braces inside a value stay text."""
    if not blanks or "{" not in text:
        return [Piece(text)] if text else []
    by_name = {blank.name: blank for blank in blanks}
    pieces, position = [], 0
    for found in IN_BRACES.finditer(text):
        if blank := by_name.get(found[1]):
            pieces.append(Piece(text[position : found.start()]))
            if blank.name in values:
                before = text[max(found.start() - _LOOK_BACK, 0) : found.start()]
                pieces.append(Piece(escaped(values[blank.name], before), blank.name))
            else:
                pieces.append(Piece(found[0], blank.name, is_open=True))
            position = found.end()
    return [piece for piece in [*pieces, Piece(text[position:])] if piece.text or piece.blank]


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def names_in(text: str, blanks: Sequence[Blank]) -> list[str]:
    return [piece.blank for piece in pieces_of(text, blanks) if piece.blank]


def repeat_step(count: int, list_: str, language: Language) -> str:
    return _REPEAT[language].format(count, list_)


def steps_of(plan: Sequence[str], blanks: Sequence[Blank], values: Mapping[str, str]) -> list[list[Piece]]:
    steps = []
    for name, texts in _blocks(plan, [blank for blank in blanks if blank.is_list and blank.name in values]):
        for own in [{**values, name: item} for item in items_of(values[name])] if name else [values]:
            typed = _as_typed(blanks, own)
            steps += [pieces_of(text, blanks, typed) for text in texts]
    return steps


def _blocks(plan: Sequence[str], lists: Sequence[Blank]) -> list[tuple[str, list[str]]]:
    """The steps in runs, each with the list for whose every item it is repeated, if any.

    Those are the steps in a row that hold the list, or the ones that a "Repeat the last …" step counts.
    """
    steps: list[tuple[str, str]] = []
    for step in plan:
        name = next(iter(names_in(step, lists)), "")
        if name and (repeats := _REPEATS.fullmatch(step)):
            first = max(len(steps) - int(repeats[1] or repeats[2]), 0)
            steps[first:] = [(name, text) for _, text in steps[first:]]
        else:
            steps.append((name, step))
    return [(name, [text for _, text in run]) for name, run in groupby(steps, lambda step: step[0])]


def with_values(lesson: Lesson, values: Mapping[str, str]) -> Lesson:
    """The lesson as plain text. A blank with no value stays in its braces."""
    blanks = lesson.blanks
    if not blanks:
        return lesson

    def filler(own: Mapping[str, str]) -> Callable[[str], str]:
        return lambda text: joined(pieces_of(text, blanks, own)) if "{" in text else text

    lists = (blank.name for blank in blanks if blank.is_list and blank.name in values)
    first_items = {name: next(iter(items_of(values[name])), "") for name in lists}
    fill = filler(values)
    return lesson.changed(
        request=fill(lesson.request),
        wordings=list(map(fill, lesson.wordings)),
        first_step=_rewritten_step(lesson.first_step, filler(_as_typed(blanks, {**values, **first_items}))),
        plan=[joined(step) for step in steps_of(lesson.plan, blanks, values)],
        tips=_rewritten_tips(lesson.tips, fill),
        blanks=[],
    )


def examples_of(lesson: Lesson) -> dict[str, str]:
    return {blank.name: blank.example for blank in lesson.blanks if blank.example}


def as_example(lesson: Lesson) -> Lesson:
    """For where nobody is asking, as in a UFO store: one worked example."""
    return with_values(lesson, examples_of(lesson))


def example_wordings(lesson: Lesson) -> list[str]:
    """The request and its other wordings as somebody once asked them. These are what is embedded."""
    if not lesson.blanks:
        return lesson.all_wordings
    examples = examples_of(lesson)
    return list(dict.fromkeys(joined(pieces_of(t, lesson.blanks, examples)) for t in lesson.all_wordings))


def rewritten(lesson: Lesson, change: Callable[[str], str]) -> Lesson:
    """With `change` applied to every text in which a blank may stand."""
    return lesson.changed(
        request=change(lesson.request),
        wordings=list(map(change, lesson.wordings)),
        first_step=_rewritten_step(lesson.first_step, change),
        plan=list(map(change, lesson.plan)),
        tips=_rewritten_tips(lesson.tips, change),
    )


def pruned(lesson: Lesson) -> Lesson:
    """Without the blanks that stand nowhere in it."""
    texts = [*lesson.all_wordings, *advice_texts(lesson)]
    standing = {name for text in texts for name in names_in(text, lesson.blanks)}
    return lesson.changed(blanks=[blank for blank in lesson.blanks if blank.name in standing])


def with_names(text: str, names: Mapping[str, str]) -> str:
    return IN_BRACES.sub(lambda found: f"{{{names.get(found[1], found[1])}}}", text)


def renamed(lesson: Lesson, names: Mapping[str, str]) -> Lesson:
    blanks = [blank.model_copy(update={"name": names.get(blank.name, blank.name)}) for blank in lesson.blanks]
    return rewritten(lesson, lambda text: with_names(text, names)).changed(blanks=blanks)


def turned_back(lesson: Lesson, blank: Blank) -> Lesson:
    """With that one blank's example as fixed text."""
    plain = rewritten(lesson, lambda text: text.replace(blank.in_braces, blank.example))
    return plain.changed(blanks=[each for each in lesson.blanks if each != blank])


def advice_texts(lesson: Lesson) -> Iterator[str]:
    """Every text that tells an agent what to do."""
    yield from lesson.plan
    yield from lesson.tip_texts
    step = lesson.first_step
    yield from (step.observation, step.thought, step.control_text, step.comment)
    yield from _texts_in(step.args)


def _as_typed(blanks: Sequence[Blank], values: Mapping[str, str]) -> dict[str, str]:
    cases: dict[str, Callable[[str], str]] = {"": str, "upper": str.upper, "lower": str.lower}
    return {blank.name: cases[blank.letters](values[blank.name]) for blank in blanks if blank.name in values}


def _rewritten_tips(tips: list[Tip], change: Callable[[str], str]) -> list[Tip]:
    return [tip if (text := change(tip.text)) == tip.text else Tip(text=text, step=tip.step) for tip in tips]


def _rewritten_step(step: FirstStep, change: Callable[[str], str]) -> FirstStep:
    texts = {
        name: change(getattr(step, name)) for name in ("observation", "thought", "control_text", "comment")
    }
    return FirstStep(**dict(step) | texts | {"args": _rewritten_value(step.args, change)})


def _rewritten_value(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _rewritten_value(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_rewritten_value(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value

"""Keeping what people wrote in a plan when another route takes its place."""

from collections.abc import Sequence

from experiences import blanks
from experiences.lesson import Blank, Lesson
from experiences.likeness.cues import cues_of


def in_earlier_words(
    lesson: Lesson, written: Sequence[str], their_blanks: Sequence[Blank]
) -> tuple[list[str], list[str]]:
    """Its plan, with a written step wherever one does the same, and the written steps that only caution."""
    by_gist, cautions = {}, []
    for step in written:
        if blanks.names_in(step, their_blanks) != blanks.names_in(step, lesson.blanks):
            continue
        if gist := _gist(step, lesson.blanks):
            by_gist[gist] = step
        elif step not in lesson.plan:
            cautions.append(step)
    return [by_gist.get(_gist(step, lesson.blanks), step) for step in lesson.plan], cautions


def _gist(step: str, known: Sequence[Blank]) -> tuple[object, ...]:
    """Empty for a step that names nothing to do."""
    cues = [cue for cue in cues_of([step], known) if cue.force != "optional" and cue.kind != "other"]
    actions = [(cue.kind, cue.names, cue.value) for cue in cues]
    return (*actions, *blanks.names_in(step, known)) if actions else ()

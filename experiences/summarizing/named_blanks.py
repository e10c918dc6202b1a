"""The blanks of a model's draft: those that it was given, and any more that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from experiences import blanks
from experiences.lesson import BLANK_NAME, Blank, Lesson
from experiences.summarizing.marking import MARK, Marked

MOST_NAMED = 8


@dataclass(frozen=True)
class Named:
    name: str
    value: str
    source: str


def settled(draft: Lesson, marked: Marked, named: Sequence[Named]) -> Lesson:
    """With the model's own blanks declared, and no value of the run left where a blank should stand."""
    own = _believable(draft, marked, named)
    controls = "\n".join(action.control for step in marked.record.steps for action in step.actions).casefold()
    values = {
        blank.name: blank.example
        for blank in [*marked.blanks, *own]
        if len(blank.example) > 2
        and not blank.is_secret
        and (blank in own or blank.example.casefold() not in controls)
    }

    def change(text: str) -> str:
        return marked.to_marks(blanks.without_values(text, values))

    in_request = {blank.name: blank.example for blank in own if not blank.source}
    lesson = blanks.rewritten(draft, change)
    return lesson.changed(request=blanks.without_values(draft.request, in_request), blanks=own)


def holds_every_blank(wording: str, lesson: Lesson) -> bool:
    """A wording that lacks one would find the lesson and then leave it open."""
    wanted = [
        *(found[0] for found in MARK.finditer(lesson.request)),
        *blanks.names_in(lesson.request, lesson.blanks),
    ]
    return all(each in wording for each in wanted)


def _believable(draft: Lesson, marked: Marked, named: Sequence[Named]) -> list[Blank]:
    taken, own = {blank.name for blank in marked.blanks}, []
    for each in named[:MOST_NAMED]:
        if each.name in taken or not re.fullmatch(BLANK_NAME, each.name) or MARK.search(each.value):
            continue
        without = blanks.without_values(draft.request, {each.name: each.value})
        is_asked = without != draft.request and bool(
            re.search(r"\w", without.replace(f"{{{each.name}}}", ""))
        )
        taken.add(each.name)
        own.append(Blank(name=each.name, example=each.value, source="" if is_asked else each.source))
    return own

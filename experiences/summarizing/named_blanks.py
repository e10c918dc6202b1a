"""The blanks of a model's draft: those that it was given, and any more that it names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from experiences import blanks
from experiences.blanks import naming
from experiences.lesson import BLANK_NAME, Blank, Lesson
from experiences.summarizing.marking import MARK, Marked
from experiences.summarizing.text import language_of

MOST_NAMED = 8
_ANY_BLANK = rf"(?:\{{{BLANK_NAME}\}}|<blank-\d+>)"


@dataclass(frozen=True)
class Named:
    name: str
    value: str
    source: str


def settled(draft: Lesson, marked: Marked, named: Sequence[Named]) -> Lesson:
    """With the model's own blanks declared, and no value of the run left where a blank should stand."""
    request, own = _placed(draft.request, _believable(marked, named))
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

    lesson = blanks.rewritten(draft, change)
    # The values of blanks that stand side by side could not be told apart in the next request.
    wordings = [text for text in lesson.wordings if _touching(text) <= _touching(request)]
    return lesson.changed(request=request, wordings=wordings, blanks=own)


def holds_every_blank(wording: str, lesson: Lesson) -> bool:
    """A wording that lacks one would find the lesson and then leave it open."""
    wanted = [
        *(found[0] for found in MARK.finditer(lesson.request)),
        *blanks.names_in(lesson.request, lesson.blanks),
    ]
    return all(each in wording for each in wanted)


def _believable(marked: Marked, named: Sequence[Named]) -> list[Named]:
    taken, own = {blank.name for blank in marked.blanks}, []
    for each in named[:MOST_NAMED]:
        if each.name not in taken and re.fullmatch(BLANK_NAME, each.name) and not MARK.search(each.value):
            taken.add(each.name)
            own.append(each)
    return own


def _placed(request: str, named: list[Named]) -> tuple[str, list[Blank]]:
    """The request with the blanks that it can fill. The others stay open, and say where to get a value."""
    language, sources = language_of(request), {}
    # One value may stand inside another, so the longest goes first.
    for each in sorted(named, key=lambda each: -len(each.value)):
        changed = blanks.without_values(request, {each.name: each.value})
        has_words = re.search(r"\w", re.sub(_ANY_BLANK, "", changed))
        if changed != request and has_words and _touching(changed) == _touching(request):
            request = changed
        else:
            sources[each.name] = each.source or naming.source("request", each.value, language)
    own = [Blank(name=each.name, example=each.value, source=sources.get(each.name, "")) for each in named]
    return request, own


def _touching(text: str) -> int:
    """How many blanks have another right after them."""
    return len(re.findall(rf"{_ANY_BLANK}\s*(?={_ANY_BLANK})", text))

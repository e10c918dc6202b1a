"""What a reviewer should know about a lesson's blanks before approving it."""

from experiences.blanks.steps import uses_in
from experiences.blanks.texts import IN_BRACES, advice_texts, names_in
from experiences.lesson import Lesson

NO_APPLICATION = "It names no application, so an agent that asks for one, as UFO does, will never get it."
_LONGEST_QUOTE = 60


def problems_of(lesson: Lesson) -> list[str]:
    return [*blank_problems(lesson), *([] if lesson.applications else [NO_APPLICATION])]


def blank_problems(lesson: Lesson) -> list[str]:
    asked = {name for text in lesson.all_wordings for name in names_in(text, lesson.blanks)}
    advised = {name for text in advice_texts(lesson) for name in names_in(text, lesson.blanks)}
    problems = []
    for blank in lesson.blanks:
        if blank.name not in asked | advised:
            problems.append(f"The blank {blank.in_braces} stands nowhere in the text.")
        elif blank.name not in asked and not blank.source:
            problems.append(
                f"No wording can fill {blank.in_braces}. "
                "Put it into the request, or say where the agent finds its value."
            )
    declared = {blank.name for blank in lesson.blanks}
    texts = [*lesson.all_wordings, *lesson.plan, *lesson.tip_texts]
    for name in dict.fromkeys(found[1] for text in texts for found in IN_BRACES.finditer(text)):
        # {ENTER} and {TAB 2} are keys, and {0} is somebody's format.
        if name not in declared and not (name.isupper() or name.isdigit()):
            problems.append(f"{{{name}}} names no blank, so agents get it as it stands.")
    return problems


def notes_of(lesson: Lesson) -> list[str]:
    asked = "\n".join(lesson.all_wordings).casefold()
    return [
        f"Step {use.step} always {'types' if use.how == 'typed' else 'chooses'} “{_short(use.text)}”, "
        "which is not in the request."
        for use in uses_in(lesson.plan if lesson.kind == "procedure" else [])
        if use.how in ("typed", "chosen")
        and not names_in(use.text, lesson.blanks)
        and use.text.casefold() not in asked
    ]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"

"""Made-up runs, and the lessons that the built-in drafter makes of them."""

from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.safety import Masker
from experiences.services.desk import run_values
from experiences.summarizing import draft_builtin


def typed(text, field=""):
    return Action("type", {"text": text}, field)


def chosen(option, field):
    return Action("select", {"option": option}, field)


def run(request, *steps, app="app.exe", outcome="success"):
    """A text is a click on that control."""
    records = [
        step
        if isinstance(step, StepRecord)
        else StepRecord([Action("click", control=step) if isinstance(step, str) else step], app)
        for step in steps
    ]
    return EpisodeRecord(request, steps=records, outcome=outcome)


def taught(request, *steps, alikes=(), **options):
    marked = run_values.for_drafting(run(request, *steps, **options), Masker(), alikes)
    return marked.with_blanks(draft_builtin(marked.record))

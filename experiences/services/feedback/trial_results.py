"""What a trial's runs say. The sides are compared as they were drawn, whether or not a plan was followed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from experiences.lib.sequential import Comparison
from experiences.models import Concern, Decision, Library, Run, Trial, TrialRun
from experiences.services.desk import concerns
from experiences.services.faults import passed_over
from experiences.services.feedback.run_figures import RunFigures, figures_of

TRIAL = Concern.Kind.TRIAL


@dataclass(frozen=True)
class Result:
    trial: Trial
    # The runs drawn for the text on trial, and those that got the previous text or nothing.
    new: RunFigures
    old: RunFigures
    comparison: Comparison

    @property
    def answer(self) -> str:
        """One of `Trial.Answer`."""
        return self.comparison.answer

    @property
    def runs(self) -> int:
        return self.new.runs + self.old.runs

    @property
    def unjudged(self) -> int:
        return self.new.unjudged + self.old.unjudged


def result_of(trial: Trial) -> Result:
    """From the outcomes as they stand now, so late reports and corrections count."""
    new, old = (
        figures_of(Run.objects.filter(trial_runs__trial=trial, trial_runs__has_new_text=side))
        for side in (True, False)
    )
    comparison = Comparison(new.success, old.success, trial.percent / 100, standing=trial.answer)
    return Result(trial, new, old, comparison)


def ending_of(trial: Trial) -> Decision | None:
    """The decision that promoted or ended it. None if it runs, or was overtaken by another decision."""
    verdicts = [Decision.Verdict.PROMOTED, Decision.Verdict.ENDED]
    return trial.decisions.standing().filter(verdict__in=verdicts).select_related("by").order_by("pk").last()


def check_since(moment: datetime) -> None:
    """Look again at the running trials that have had an outcome since then."""
    if not Trial.objects.running().exists():
        return
    judged = TrialRun.objects.filter(run__in=Run.objects.filter(judged_at__gte=moment))
    _check_each(Trial.objects.running().filter(pk__in=judged.values("trial")))


def check_after_decisions(since_version: int) -> None:
    """A decision may have stopped a trial that had its answer, and an undo may have brought one back."""
    for concern in Concern.objects.filter(kind=TRIAL, closed_at=None).select_related("experience"):
        if concern.facts.get("trial") != concern.experience.trial_id:
            concern.delete()
    _check_each(Trial.objects.running().filter(experience__version__gt=since_version))


def check(trial: Trial) -> None:
    """Store its answer, and note it under "Needs a look" or take it back. Only a person promotes or ends."""
    result = result_of(trial)
    if not (result.answer or trial.answer):
        return
    with transaction.atomic():
        Library.lock()
        # A person may have settled it while its runs were being counted.
        running = Trial.objects.running().filter(pk=trial.pk).select_related("experience").first()
        if running is None:
            return
        Trial.objects.filter(pk=trial.pk).update(answer=result.answer)
        seen = running.experience.concerns.filter(
            kind=TRIAL, closed_at__isnull=False, facts__trial=trial.pk, facts__answer=result.answer
        )
        if result.answer and not seen.exists():
            concerns.note(TRIAL, running.experience, _facts(result))
        else:
            concerns.take_back(TRIAL, running.experience)


def _check_each(trials: Iterable[Trial]) -> None:
    for trial in trials:
        with passed_over(f"trial {trial.pk}"):
            check(trial)


def _facts(result: Result) -> dict[str, object]:
    return {
        "trial": result.trial.pk,
        "answer": result.answer,
        "new": [result.new.success.successes, result.new.success.runs],
        "old": [result.old.success.successes, result.old.success.runs],
        "has_previous": result.trial.previous_id is not None,
    }

from typing import Any

from django.db import models
from django.db.models import Count, Q
from django.utils import timezone

from experiences.models.accounts import AgentKey


class Outcome(models.TextChoices):
    SUCCESS = "success", "Succeeded"
    FAILURE = "failure", "Failed"
    UNKNOWN = "unknown", "No verdict"


class OutcomeSource(models.TextChoices):
    """Who says so. Each beats those before it."""

    NOBODY = "", "nobody"
    AGENT = "agent", "the agent's own claim"
    MODEL = "model", "a model's verdict"
    CHECKER = "checker", "a checker's score"
    PERSON = "person", "a reviewer's judgement"


class Judged(models.Model):
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNKNOWN)
    outcome_source = models.CharField(max_length=10, choices=OutcomeSource, blank=True)
    outcome_reason = models.TextField(blank=True)

    class Meta:
        abstract = True

    def judge(self, outcome: str, source: str, reason: str = "") -> bool:
        """Take this outcome unless a more trusted one stands. Says whether anything changed."""
        rank = OutcomeSource.values.index
        if rank(source) < rank(self.outcome_source):
            return False
        before = (self.outcome, self.outcome_source)
        self.outcome, self.outcome_source, self.outcome_reason = outcome, source, reason
        return before != (outcome, source)


class Run(Judged):
    """One attempt by an agent."""

    key = models.ForeignKey(AgentKey, models.PROTECT, null=True, related_name="runs")
    # The agent's `run_id`.
    name = models.CharField(max_length=200)
    steps = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "name"], name="one_run_per_key_and_name")]

    def __str__(self) -> str:
        return self.name


class RetrievalQuerySet(models.QuerySet["Retrieval"]):
    def gaps(self) -> "models.QuerySet[Retrieval, Any]":
        """The requests that found nothing, those that most runs made first."""
        runs = Count("run", distinct=True) + Count("pk", filter=Q(run=None))
        return self.filter(served=None).values("request", "application").annotate(runs=runs).order_by("-runs")


class Retrieval(models.Model):
    """One answer given to an agent."""

    key = models.ForeignKey(AgentKey, models.PROTECT, related_name="retrievals")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="retrievals")
    request = models.TextField()
    application = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = RetrievalQuerySet.as_manager()

    def __str__(self) -> str:
        return self.request


class Served(models.Model):
    retrieval = models.ForeignKey(Retrieval, models.CASCADE, related_name="served")
    revision = models.ForeignKey("Revision", models.PROTECT, related_name="served")
    rank = models.PositiveSmallIntegerField()
    score = models.FloatField()

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"Revision {self.revision_id} at rank {self.rank}"

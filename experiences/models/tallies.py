"""Figures that the worker keeps for each experience, so that the Library can be sorted by them."""

from django.db import models

from experiences.lib.statistics import Rate


class Tally(models.Model):
    """Only an experience that has been served has one. It is counted again from the runs if it is missing."""

    experience = models.OneToOneField("Experience", models.CASCADE, primary_key=True, related_name="tally")
    runs = models.PositiveIntegerField(default=0)
    # Those that went another way.
    strayed = models.PositiveIntegerField(default=0, db_default=0)
    # Of the runs that it is credited with: those with a verdict, and those that succeeded.
    judged = models.PositiveIntegerField(default=0)
    successes = models.PositiveIntegerField(default=0)
    # The ends of the success rate's interval. Null until a run has a verdict.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    last_served_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=[name, "experience"], name=f"tally_by_{name}")
            for name in ("runs", "low", "high", "last_served_at")
        ]

    def __str__(self) -> str:
        return f"Tally of experience {self.experience_id}"

    @property
    def success(self) -> Rate:
        return Rate(self.successes, self.judged)

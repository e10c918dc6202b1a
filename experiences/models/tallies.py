"""Figures that the worker keeps for each experience, so that the Library can be sorted by them."""

from django.db import models


class Tally(models.Model):
    """It is counted again from the runs if it is missing."""

    experience = models.OneToOneField("Experience", models.CASCADE, primary_key=True, related_name="tally")
    runs = models.PositiveIntegerField(default=0, db_index=True)
    # Of the runs that it is credited with: those with a verdict, and those that succeeded.
    judged = models.PositiveIntegerField(default=0)
    successes = models.PositiveIntegerField(default=0)
    last_served_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"Tally of experience {self.experience_id}"

"""Whose text a line is, where the revision that holds it does not say."""

from django.db import models

from experiences.models.accounts import AgentKey
from experiences.models.reach import Reach


class TextOrigin(models.Model):
    """A line came from a machine, or from an experience for some groups. Undoing leaves this alone."""

    experience = models.ForeignKey("Experience", models.CASCADE, related_name="text_origins")
    # A hash of the line, so that erasing its session leaves none of its words here. If it is empty, the row
    # is about every line that a revision or a tip's source says is from this key.
    digest = models.CharField(max_length=32)
    key = models.ForeignKey(AgentKey, models.PROTECT, null=True, related_name="+")
    # The groups whose text it was then. If it is null, the key's present groups count.
    reach = models.ForeignKey(Reach, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Origin of a line of experience {self.experience_id}"

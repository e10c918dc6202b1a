"""What is kept so that the runs of one task can be compared, and a tip traced to the runs behind it."""

from functools import cached_property

from django.db import models

from experiences.likeness.sketches import Sketch
from experiences.models.accounts import AgentKey
from experiences.models.experiences import Experience
from experiences.models.sessions import Episode


class EpisodeSketch(models.Model):
    """It is made again from the episode if it is missing."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="sketch")
    content = models.JSONField()
    # Hashes of `content`, by which SQL counts the runs that went the same way or took the same risks.
    way = models.CharField(max_length=16)
    risks = models.CharField(max_length=16)
    has_failed = models.BooleanField()

    def __str__(self) -> str:
        return f"Sketch of episode {self.episode_id}"

    @cached_property
    def value(self) -> Sketch:
        return Sketch.model_validate(self.content)


class TipSource(models.Model):
    """A tip that came from another run than the one that its experience's plan is from."""

    experience = models.ForeignKey(Experience, models.CASCADE, related_name="tip_sources")
    text = models.TextField()
    episode = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="tip_sources")
    # The success from which `episode` parted, if it failed.
    success = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="+")
    # The key that sent `episode`, so that the tip can be recalled after its session is erased.
    key = models.ForeignKey(AgentKey, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.text

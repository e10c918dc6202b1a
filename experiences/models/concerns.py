"""Reasons to look again at an experience that is being served."""

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from experiences.models.accounts import User


class ConcernQuerySet(models.QuerySet["Concern"]):
    def open(self) -> "ConcernQuerySet":
        """Those about advice that is still served, which no person has closed."""
        served = F("experience__live__advice_digest")
        return self.filter(closed_at=None, experience__state="approved", revision__advice_digest=served)


class Concern(models.Model):
    """One item of "Needs a look". It is not in the queue, and its experience stays served."""

    class Kind(models.TextChoices):
        NOT_FOLLOWED = "not_followed", "No longer followed"
        FAILING_STEP = "failing_step", "A step keeps failing"
        OUTLIVED = "outlived", "This task now succeeds"
        RIVALS = "rivals", "Two lessons for one task"
        TRIAL = "trial", "A trial has its answer"
        SENT_BACK = "sent_back", "Sent back for another look"

    kind = models.CharField(max_length=20, choices=Kind)
    experience = models.ForeignKey("Experience", models.PROTECT, related_name="concerns")
    # The text that was served when it was raised.
    revision = models.ForeignKey("Revision", models.PROTECT, related_name="+")
    # The rival, where there is one.
    other = models.ForeignKey("Experience", models.PROTECT, null=True, related_name="+")
    # Counts and ids from which a page words the evidence. It quotes no session, so erasing one leaves it.
    facts = models.JSONField(default=dict)
    raised_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    objects = ConcernQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["kind", "id"], condition=Q(closed_at=None), name="open_concerns")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: experience {self.experience_id}"

"""What each of a person's actions changed, so that it can be put back."""

from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.text import Truncator

from experiences.models.accounts import User
from experiences.models.sessions import Session

# Column names with their values, as JSON holds them.
Columns = dict[str, Any]


class Action(models.Model):
    """One press of a button, however many experiences it changed."""

    class Kind(models.TextChoices):
        EDIT = "edit", "edit"
        APPROVAL = "approval", "approval"
        FIRST_APPROVAL = "first_approval", "first approval"
        REINSTATEMENT = "reinstatement", "reinstatement"
        REJECTION = "rejection", "rejection"
        SUSPENSION = "suspension", "suspension"
        REACH = "reach", "change of reach"
        PROMOTION = "promotion", "promotion"
        END_OF_A_TRIAL = "end_of_a_trial", "end of a trial"
        REPLACEMENT = "replacement", "replacement"
        SECOND_LOOK = "second_look", "confirmation"
        SENDING_BACK = "sending_back", "sending back"
        MERGE = "merge", "merge"
        RETURN = "return", "return"
        RETURN_OF_A_RUN = "return_of_a_run", "return of a run"
        SUGGESTION = "suggestion", "suggestion of a wording"
        ACCEPTANCE = "acceptance", "acceptance of a wording"
        DISMISSAL = "dismissal", "dismissal of a wording"

    by = models.ForeignKey(User, models.PROTECT, related_name="actions", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    # The first experience that it was about, and how many it was about.
    experience = models.ForeignKey("Experience", models.SET_NULL, null=True, related_name="+")
    count = models.PositiveIntegerField(default=1)
    is_undone = models.BooleanField(default=False)
    finished_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["by", "-id"], name="last_action")]

    def __str__(self) -> str:
        if self.count > 1:
            return f"the {self.get_kind_display()} of {self.count:,} experiences"
        request = Truncator(str(self.experience)).chars(120) if self.experience else ""
        subject = f"“{request}”" if request else "an erased draft"
        link = "for" if " of " in self.get_kind_display() else "of"
        return f"the {self.get_kind_display()} {link} {subject}"


class Change(models.Model):
    """One row as an action found it and left it. `before` or `after` is null where the row did not exist."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="changes")
    table = models.CharField(max_length=20)
    row = models.PositiveBigIntegerField()
    before: "models.JSONField[Columns | None, Columns | None]" = models.JSONField(null=True)
    after: "models.JSONField[Columns | None, Columns | None]" = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Change to {self.table} {self.row}"


@receiver(post_delete, sender=Session)
def forget_what_may_quote_a_session(**_: object) -> None:
    """An experience's own row holds no text, but a wording or a tip's source may be an erased session's."""
    quoting = Change.objects.exclude(table__in=["experience", "alarm", "concern"])
    Change.objects.filter(action__in=quoting.values("action")).delete()

from django.db import models
from django.utils import timezone

from experiences.models.experiences import Experience, Revision
from experiences.models.sessions import Session


class Event(models.Model):
    """One line of the activity log. Appended, never changed."""

    class Verb(models.TextChoices):
        IMPORTED = "imported", "imported a session"
        ANSWERED = "answered", "answered Save"
        DRAFTED = "drafted", "drafted"
        EDITED = "edited", "edited"
        FOLDED = "folded", "folded"
        BROUGHT_BACK = "brought_back", "brought back"
        COMMENTED = "commented", "commented on"
        ENDORSED = "endorsed", "gave the first approval to"
        APPROVED = "approved", "approved"
        REJECTED = "rejected", "rejected"
        SUSPENDED = "suspended", "suspended"
        REACH = "reach", "changed the reach of"
        PROMOTED = "promoted", "promoted"
        ENDED = "ended", "ended the trial of"
        SENT_BACK = "sent_back", "sent back"
        LOOKED = "looked", "looked again at"
        MERGED = "merged", "merged away"
        UNDONE = "undone", "undid a decision on"
        JUDGED = "judged", "corrected the outcome of"
        RENAMED = "renamed", "corrected the request of"
        REREAD = "reread", "read again"
        KEPT = "kept", "kept, despite an alarm,"
        CLEARED = "cleared", "took back an alarm about"
        DRAFTING = "drafting", "directed drafting"
        ADMINISTERED = "administered", "administered"

    # A person, an agent's key or a drafter, as named at the time.
    actor = models.CharField(max_length=200, db_index=True)
    verb = models.CharField(max_length=20, choices=Verb, db_index=True)
    experience = models.ForeignKey(Experience, models.PROTECT, null=True, related_name="events")
    # The experience's text at the time. It is not copied, so that erasing a session has one place to empty.
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="events")
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.actor} {self.get_verb_display()}"

    @property
    def text_then(self) -> Revision | None:
        # The head stands in where the log of an earlier release did not tell.
        return self.revision or (self.experience.head if self.experience else None)

    @property
    def detail_is_a_sentence(self) -> bool:
        """Its detail says what was done, so the verb would add nothing."""
        is_general = self.verb in (self.Verb.ADMINISTERED, self.Verb.DRAFTING)
        return is_general and bool(self.detail) and not (self.experience_id or self.session_id)

from django.db import models
from django.utils import timezone

from experiences.models.experiences import Experience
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
        MERGED = "merged", "merged away"
        UNDONE = "undone", "undid a decision on"
        JUDGED = "judged", "corrected the outcome of"
        KEPT = "kept", "kept, despite an alarm,"
        DRAFTING = "drafting", "directed drafting"
        ADMINISTERED = "administered", "administered"

    # A person, an agent's key or a drafter, as named at the time.
    actor = models.CharField(max_length=200, db_index=True)
    verb = models.CharField(max_length=20, choices=Verb, db_index=True)
    experience = models.ForeignKey(Experience, models.PROTECT, null=True, related_name="events")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="events")
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.actor} {self.get_verb_display()}"

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from experiences.lesson import Lesson
from experiences.models.accounts import User
from experiences.models.applications import Application
from experiences.models.sessions import Episode


class ExperienceQuerySet(models.QuerySet["Experience"]):
    def approved(self) -> "ExperienceQuerySet":
        return self.filter(state=Experience.State.APPROVED)

    def in_queue(self) -> "ExperienceQuerySet":
        return self.filter(waiting_since__isnull=False).order_by("waiting_since", "pk")


class Experience(models.Model):
    """One lesson. Only `services.review` changes it."""

    class State(models.TextChoices):
        PENDING = "pending", "Draft"
        APPROVED = "approved"
        REJECTED = "rejected"
        SUSPENDED = "suspended"
        MERGED = "merged"

    state = models.CharField(max_length=10, choices=State, default=State.PENDING, db_index=True)
    # The text that people see and edit. While it differs from `live`, it is a proposal.
    head = models.OneToOneField("Revision", models.PROTECT, null=True, related_name="head_of")
    # The text last approved. It is served only while the state is approved.
    live = models.OneToOneField("Revision", models.PROTECT, null=True, related_name="live_of")
    # Set while it needs a person's decision.
    waiting_since = models.DateTimeField(null=True, db_index=True)
    # The library's version at its last change. Indexes catch up by it, and forms detect conflicts by it.
    version = models.PositiveBigIntegerField(db_index=True)
    applications = models.ManyToManyField(Application, related_name="experiences")
    created_at = models.DateTimeField(default=timezone.now)

    objects = ExperienceQuerySet.as_manager()

    def __str__(self) -> str:
        return self.current.request

    def get_absolute_url(self) -> str:
        return reverse("experience", args=[self.pk])

    @property
    def current(self) -> "Revision":
        # `head` is null only inside the transaction that creates the experience.
        assert self.head is not None
        return self.head

    @property
    def served_id(self) -> int | None:
        return self.live_id if self.state == self.State.APPROVED else None

    @property
    def has_proposal(self) -> bool:
        return self.live_id is not None and self.head_id != self.live_id


class RevisionQuerySet(models.QuerySet["Revision"]):
    def servable(self) -> "RevisionQuerySet":
        """All that an agent may ever be shown."""
        return self.filter(live_of__state=Experience.State.APPROVED)


class Revision(models.Model):
    """One text of an experience. Never changed."""

    class Origin(models.TextChoices):
        PERSON = "person"
        MODEL = "model"
        BUILTIN = "builtin", "Built-in drafter"
        IMPORT = "import", "Imported"

    experience = models.ForeignKey(Experience, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    content = models.JSONField()
    digest = models.CharField(max_length=64, db_index=True)
    # Copied from `content`, for lists and their filters.
    request = models.TextField()
    kind = models.CharField(max_length=10)
    search_text = models.TextField()

    origin = models.CharField(max_length=10, choices=Origin)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    model = models.CharField(max_length=200, blank=True)
    # How it came about, such as the file that it was imported from.
    note = models.TextField(blank=True)
    # The model's own words, kept when they had to be repaired to be read.
    repaired_reply = models.TextField(blank=True)
    episode = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="revisions")
    created_at = models.DateTimeField(default=timezone.now)

    objects = RevisionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["experience", "number"], name="one_revision_per_number")
        ]

    def __str__(self) -> str:
        return f"Revision {self.number}"

    @cached_property
    def lesson(self) -> Lesson:
        return Lesson.model_validate(self.content)

    @property
    def written_by(self) -> str:
        return str(self.author or self.model or self.get_origin_display())


class Decision(models.Model):
    """A person's verdict on one revision. Appended, never changed."""

    class Verdict(models.TextChoices):
        APPROVED = "approved"
        REJECTED = "rejected"
        SUSPENDED = "suspended"

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="decisions")
    verdict = models.CharField(max_length=10, choices=Verdict)
    by = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    reason = models.TextField(blank=True)
    # The library's version that it made, which tells whether a pulled store is from before or after.
    version = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.get_verdict_display()} by {self.by}"


class Evidence(models.Model):
    experience = models.ForeignKey(Experience, models.CASCADE, related_name="evidence")
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="evidence")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["experience", "episode"], name="one_link_per_episode")]

    def __str__(self) -> str:
        return f"Episode {self.episode_id} for experience {self.experience_id}"

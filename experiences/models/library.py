import uuid

from django.db import models

from experiences.models.prepared import Prepared


class Library(models.Model):
    """The one row that counts changes to experiences."""

    # Indexes record this, so that one built from another database is recognised.
    identity = models.UUIDField(default=uuid.uuid4)
    version = models.PositiveBigIntegerField(default=0)
    # The version of the last change to what agents are served.
    served_version = models.PositiveBigIntegerField(default=0)
    # UFO's embedding model is downloaded and run only once somebody has asked for a store.
    ufo_store_wanted = models.BooleanField(default=False)
    # Why the worker cannot make UFO's vectors. It is stored because the pages run in another process.
    ufo_store_problem = models.TextField(blank=True)
    worker_seen_at = models.DateTimeField(null=True)
    # How far the search for what needs a look has got: a version, and the id of a piece of evidence.
    looked_to_version = models.PositiveBigIntegerField(default=0)
    looked_to_evidence = models.PositiveBigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Library at version {self.version}"

    @classmethod
    def get(cls) -> "Library":
        return next(iter(_the_library()), None) or cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> "Library":
        """Inside a transaction: wait for other writers, so that versions are committed in order."""
        return cls.objects.select_for_update().get_or_create(pk=1)[0]


_the_library = Prepared(lambda: Library.objects.filter(pk=1))


class Vector(models.Model):
    """The embedding of one text by one model. Kept, so that no text is embedded twice."""

    model = models.CharField(max_length=300)
    text_digest = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "text_digest"], name="one_vector_per_text")]

    def __str__(self) -> str:
        return f"Vector by {self.model}"


class Setting(models.Model):
    """A value set on the Settings page."""

    name = models.CharField(max_length=100, primary_key=True)
    value = models.JSONField()

    def __str__(self) -> str:
        return self.name

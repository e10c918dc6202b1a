from django.db import models
from django.utils import timezone

from experiences.models.accounts import AgentKey
from experiences.models.sessions import Session


class Trace(models.Model):
    """The spans that one key has sent under one trace id, held while more may come."""

    key = models.ForeignKey(AgentKey, models.PROTECT, related_name="traces")
    source_id = models.CharField(max_length=32)
    # Erasing the session deletes the spans too.
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="traces")
    has_genai = models.BooleanField(default=False)
    has_root = models.BooleanField(default=False)
    span_count = models.PositiveIntegerField(default=0)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)
    # When the worker reads it. Null while no span waits to be read.
    due_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "source_id"], name="one_trace_per_key_and_id")]

    def __str__(self) -> str:
        return f"Trace {self.source_id}"


class HeldSpan(models.Model):
    trace = models.ForeignKey(Trace, models.CASCADE, related_name="spans")
    span_id = models.CharField(max_length=16)
    # OTLP's JSON. It is text, because PostgreSQL's JSON type refuses some numbers that a span may hold.
    content = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trace", "span_id"], name="one_span_per_id")]

    def __str__(self) -> str:
        return f"Span {self.span_id}"

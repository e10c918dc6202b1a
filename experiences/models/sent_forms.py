from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that was acted on, so that the same one is not acted on again."""

    digest = models.CharField(max_length=64, primary_key=True)
    # The page that it led to. It is empty while the form is being handled.
    led_to = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest

from django.db import models

from experiences.models.sessions import Screenshot, Session


class SpareScreenshot(models.Model):
    """A screenshot that was sent with a session, and whose step a later reading of the log does not have."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="spare_screenshots")
    screenshot = models.ForeignKey(Screenshot, models.PROTECT, related_name="spares")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["session", "screenshot"], name="one_of_a_spare")]

    def __str__(self) -> str:
        return str(self.screenshot_id)

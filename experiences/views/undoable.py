"""What the u key would undo."""

from datetime import timedelta

from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from experiences.models import Decision

UNDO_WINDOW = timedelta(minutes=15)


def undoable(request: HttpRequest) -> Decision | None:
    """The person's latest recent decision on an experience that has not changed since."""
    recent = Decision.objects.filter(by=request.user.pk, created_at__gt=timezone.now() - UNDO_WINDOW)
    unchanged = recent.filter(verdict__in=Decision.UNDOABLE, version=F("revision__experience__version"))
    return unchanged.select_related("revision").order_by("pk").last()

"""Raising and taking back the items of "Needs a look"."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Max

from experiences.models import Concern, Experience, Library

Kind = Concern.Kind


@transaction.atomic
def note(kind: Kind, experience: Experience, facts: dict[str, Any]) -> None:
    """Raise it, or bring the open one's facts up to date. It is about the text `experience.live`."""
    Library.lock()
    if not Concern.objects.open().filter(kind=kind, experience=experience).update(facts=facts):
        Concern.objects.create(
            kind=kind, experience=experience, revision_id=experience.live_id or 0, facts=facts
        )


def take_back(kind: Kind, experience: Experience) -> None:
    """It is deleted, as closing it would say that a person had looked."""
    experience.concerns.filter(kind=kind, closed_at=None).delete()


def looked_at(kind: Kind, experience: Experience) -> datetime | None:
    """When a person last kept the served advice despite this. Only later runs may raise it again."""
    same_advice = experience.concerns.filter(
        kind=kind, revision__advice_digest=F("experience__live__advice_digest")
    )
    return same_advice.aggregate(last=Max("closed_at"))["last"]

"""What pages other than its own list show of "Needs a look"."""

from django import template

from experiences.models import Experience
from experiences.services.desk import sending_back
from experiences.services.operations import needs_a_look

register = template.Library()


@register.simple_tag(takes_context=True)
def count_to_look_at(context: template.Context) -> int:
    """A view that has counted them passes `look_count`."""
    counted = context.get("look_count")
    return sum(needs_a_look.counts().values()) if counted is None else counted


@register.simple_tag
def concerns_about(experience: Experience) -> list[needs_a_look.Item]:
    return needs_a_look.about(experience)


@register.simple_tag
def lessons_to_send_back(name: str) -> dict[str, object]:
    application = sending_back.application_named(name)
    count = sending_back.sendable(application).count() if application else 0
    return {"application": application, "count": count, "longest_reason": sending_back.LONGEST_REASON}

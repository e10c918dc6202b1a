import json
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from experiences.summarizing import describe_action, short_error

register = template.Library()
register.filter("in_words", describe_action)
register.filter("short_error", short_error)


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    words = (
        "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"
    )
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%Y-%m-%d %H:%M} UTC", words
    )


@register.filter
def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def outline(box: list[int]) -> str:
    """An SVG path just outside a control."""
    left, top, right, bottom = box
    return f"M{left - 3} {top - 3}H{right + 3}V{bottom + 3}H{left - 3}Z"


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def points(share: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{round(100 * share):+d}".replace("-", "−")

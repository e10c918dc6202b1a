"""The hidden fields of every form that changes something."""

import json
import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from experiences.services.shown import facts_of

register = template.Library()


@register.simple_tag(takes_context=True)
def guard(context: template.Context, *things: object) -> str:
    """`once` makes the form safe to send twice, and `shown` holds what the page shows of `things`."""
    fields = '{}<input type="hidden" name="once" value="{}">'
    if things:
        fields += '<input type="hidden" name="shown" value="{}">'
    shown = json.dumps(facts_of(*things), ensure_ascii=False)
    return format_html(fields, CsrfTokenNode().render(context), secrets.token_hex(8), shown)

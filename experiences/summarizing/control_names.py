"""A control's name without the parts that the next run will not find on its screen."""

import re
from dataclasses import replace

from experiences.readers.records import Action

_LONGEST_NAME = 200
_UNIT = r"(?:items?|results?|reviews?|new|unread|[条项个件])"
_YEAR = r"(?:19|20)\d\d\b"
_COUNTED = (
    r"(?:\A(?:all|open|closed|merged)|\b(?:issues|requests|reviews|comments|commits|changes|notifications"
    r"|users|members|projects|messages|results|items|inbox|drafts|cart|basket|for you|to you)"
    r"|收件箱|购物车|评论|评价|消息|通知)"
)
# The first group is what stays.
_COUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(.*\S) ?[(（] ?\d[\d,]* ?{_UNIT} ?[)）]",
        rf"(.*{_COUNTED}) ?[(（] ?(?!{_YEAR})\d[\d,]*\+? ?[)）]",
        rf"(.*{_COUNTED}) (?:\d{{1,3}}|\d+,\d{{3}})(?: \d+ ?{_UNIT})?",
    )
]
# The arrow that shows how a column is sorted now, and marks of writing direction, which some logs escape.
_DECORATED = re.compile(r"(?:[↑↓▲▼] |\u200e|\\u200e)(.+?)(?:\u200e|\\u200e)?")
_SAID_TWICE = re.compile(r"(.+) [—–] \1")
# As in "notice-K3XQ7ZB", "ember1234" and ":r1f:".
_GENERATED = re.compile(
    r"(?:notice|id|uid|input|select|field|label)[-_](?=[A-Z\d]*[A-Z])[A-Z\d]{6,12}"
    r"|(?:ember|ext-gen|ext-comp-|mui-|ui-id-|mat-[a-z]+-|react-select-)\d+(?:-input)?|:r[a-z\d]{1,4}:"
)
# These are named by a person, who may call a copy "Reviews (2)".
_CONTENT = ("dataitem", "listitem")


def with_lasting_name(action: Action, request: str) -> Action:
    """The same object if nothing changes. A name that stands in the request is never changed."""
    name = action.control.strip()
    is_content = action.control_type.casefold() in _CONTENT
    if not name or len(name) > _LONGEST_NAME or is_content or name.casefold() in request.casefold():
        return action
    if _GENERATED.fullmatch(name):
        return replace(action, control="")
    found = next(filter(None, (form.fullmatch(name) for form in (_DECORATED, _SAID_TWICE, *_COUNTS))), None)
    if not found or set(re.findall(r"\d+", name[found.end(1) :])) & _numbers_after(found[1], request):
        return action
    return replace(action, control=found[1].strip())


def _numbers_after(name: str, request: str) -> set[str]:
    return set(re.findall(rf"{re.escape(name)}\W{{0,3}}(\d+)", request, re.IGNORECASE))

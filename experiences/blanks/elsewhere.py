"""Text that a run typed and its request does not hold. In doubt, it becomes an open blank."""

import re
from collections.abc import Collection, Sequence

from experiences.blanks.patterns import MOST_SLOTS
from experiences.blanks.requests import CJK, Request, Span
from experiences.blanks.steps import Use
from experiences.blanks.values import Value, Values, occurrences
from experiences.language import VALUE, terms_of
from experiences.lesson import SECRETS, application_key

# More words than this, and the agent wrote the text itself.
LONGEST_FIXED_TEXT = 3

_SECRET = re.compile("|".join(secret.replace(">", r"(?:0n\d+)?>") for secret in SECRETS))
_LONG_NUMBER = re.compile(r"\d{3}|\d[.,/:-]\d")
_NAMES_AT_THE_END = re.compile(r",? ([A-Z][\w ,'-]{0,80})\Z")
_FINDS_AN_ITEM = re.compile(
    r"search|filter|keyword|\b(?:name|customer|recipient|assignee)\b|\A(?:to|cc)\Z|搜索|筛选|姓名|收件人",
    re.IGNORECASE,
)
_FOR_PROSE = re.compile(
    r"\b(?:title|subject|summary|body|message|comment|review|description)\b|标题|主题|正文|评论",
    re.IGNORECASE,
)
_ID = re.compile(r"#?(?=[\w-]*\d)[\w-]{4,80}", re.ASCII)
_ID_IN_ADDRESS = re.compile(r"://[^/]+/.*(?:\d|\?)")


def open_the_doubtful(
    values: Values, uses: Sequence[Use], applications: Collection[str], taken: Collection[str]
) -> None:
    apps = {application_key(name) for name in applications}
    request = values.request
    unused = [request[mark] for mark in values.unused_marks if _could_be_reworded(mark, request, uses, apps)]
    for place, use in enumerate(uses):
        if use.how == "clicked" or use.step in values.repeats:
            continue
        rest = values.in_use(place, use, lambda _: VALUE)
        if not re.search(r"\w", rest):
            continue
        known = values.inside.get(place, [])
        why = _doubt_about(use, rest, unused, bool(known), bool(values.found))
        why = why or ("" if known else _follows_the_values(use, values, apps))
        spans = [span for span, _ in known]
        secrets = [Span(*found.span()) for found in _SECRET.finditer(use.text)]
        secrets = [span for span in secrets if not any(map(span.overlaps, spans))]
        seen = [] if why else [*secrets, *_seen_numbers(use, [*spans, *secrets])]
        if not (why or seen) and (added := _added_names(use, spans, request)):
            last, owner = max(known, key=lambda pair: pair[0].end)
            values.inside[place] = [
                *(pair for pair in known if pair[0] != last),
                (Span(last.start, added.end), owner),
            ]
        start = len(use.text) - len(use.text.lstrip())
        for span in [Span(start, len(use.text.rstrip()))] if why else seen:
            text = use.text[span.start : span.end]
            value = next((value for value in values.found if text in value.texts), None)
            # A title and a body are two texts to write, even if one run wrote the same into both.
            if why == "written" and value and not _was_typed_into(use.field, value, values, uses):
                value = None
            if value or len(values.found) < MOST_SLOTS:
                value = value or values.add(
                    text, use, None, taken, why or ("secret" if span in secrets else "screen")
                )
                known = [*(pair for pair in known if not pair[0].overlaps(span)), (span, value)]
                values.inside[place] = known


def _doubt_about(use: Use, rest: str, unused: list[str], holds_values: bool, has_values: bool) -> str:
    """Why the whole text is in doubt, as a key for `naming.source`. `rest` is the text less its values."""
    text = use.text.strip()
    if _SECRET.fullmatch(text):
        return "secret"
    if use.how == "addressed":
        return (
            "request" if _ID_IN_ADDRESS.search(rest) and (unused or has_values) and not holds_values else ""
        )
    if use.how == "passed" and not holds_values and _is_id_that_was_seen(text, use.seen):
        return "screen"
    if use.how == "passed" or text.startswith("="):
        return ""
    is_short = len(re.findall(rf"[^\s{CJK}{VALUE}]*\w|[{CJK}]{{1,2}}", rest)) <= LONGEST_FIXED_TEXT
    if use.how == "typed" and len(text) > 2 and not holds_values and next(occurrences(text, use.seen), None):
        return "screen"
    if use.how == "chosen":
        return "request" if any(_could_stand_for(text, mark) for mark in unused) else ""
    if unused and not holds_values:
        return "request"
    if holds_values and (is_short or _NAMES_AT_THE_END.fullmatch(rest.rpartition(VALUE)[2])):
        return ""
    # What is looked for in a document depends on that document.
    if has_values and not holds_values and re.match("(?i)find|查找", use.field):
        return "screen"
    if not is_short:
        return "written"
    # Among words, only the number is in doubt.
    return "request" if _LONG_NUMBER.search(rest) and " " not in text else ""


def _is_id_that_was_seen(text: str, seen: str) -> bool:
    """An order number or the like, which an earlier call returned and which the next run will not share."""
    return bool(_ID.fullmatch(text) and next(occurrences(text, seen), None))


def _follows_the_values(use: Use, values: Values, apps: Collection[str]) -> str:
    """Why a short text, which no rule above doubts, would be wrong once the request has other values."""
    text, asked = use.text.strip(), [value for value in values.found if value.span]
    if use.how != "typed" or not asked or text.startswith("=") or application_key(text) in apps:
        return ""
    if next(occurrences(text, values.request.text), None):
        return ""
    own = [
        term.text for term in terms_of(text) if term.role == "word" and not term.senses and len(term.text) > 2
    ]
    # "Alexander Lee" for Alex Lee is that value in another form.
    if any(next(occurrences(word, value.blank.example), None) for word in own for value in asked):
        return "request"
    if _FINDS_AN_ITEM.search(use.field) and any(word[0].isupper() for word in own):
        return "request"
    return "written" if _FOR_PROSE.search(use.field) and " " in text else ""


def _was_typed_into(field: str, value: Value, values: Values, uses: Sequence[Use]) -> bool:
    places = (place for place, found in values.inside.items() if any(own is value for _, own in found))
    return any(uses[place].field == field for place in places)


def _seen_numbers(use: Use, known: list[Span]) -> list[Span]:
    """Totals, ranges and the like that were on the screen before they were typed."""
    if use.how in ("chosen", "addressed"):
        return []
    is_prose = use.how == "typed" and not use.text.startswith("=")
    codes = re.finditer(r"\$?[A-Z]{1,2}\$?\d+(?::\$?[A-Z]{1,2}\$?\d+)?|\d+(?:[.,]\d+)*", use.text[:2000])
    return [
        span
        for found in codes
        if len(found[0]) > 1
        and not any(map((span := Span(*found.span())).overlaps, known))
        and (
            (is_prose and _LONG_NUMBER.search(found[0]))
            or any(next(occurrences(form, use.seen), None) for form in (found[0], found[0].replace(",", "")))
        )
    ]


def _added_names(use: Use, known: list[Span], request: Request) -> Span | None:
    """Names that the agent put after a value, such as its town. They are left out with that value."""
    if use.how != "typed" or not known or use.text.startswith("="):
        return None
    added = _NAMES_AT_THE_END.match(use.text, max(span.end for span in known))
    return Span(*added.span()) if added and not next(occurrences(added[1], request.text), None) else None


def _could_stand_for(option: str, mark: str) -> bool:
    """As "Texas" for TX, or "04" for April 4."""
    letters = iter(option.casefold())
    is_short_form = option[:1].casefold() == mark[:1].casefold() and all(
        c in letters for c in mark.casefold()
    )
    return is_short_form or bool(re.search(r"\d", option) and re.search(r"\d", mark))


def _could_be_reworded(mark: Span, request: Request, uses: Sequence[Use], apps: Collection[str]) -> bool:
    """A value of the request that no step holds as it stands may have gone in in another form."""
    text = request[mark].casefold()
    is_file = bool(re.search(r"\w\.[a-z]\w{1,4}\Z", text))
    is_known = mark.mark == "name" and all(
        term.role != "word" for term in request.terms_in(mark.start, mark.end)
    )
    is_clicked = any(text in use.text.casefold() for use in uses if use.how == "clicked")
    return not (application_key(text) in apps or is_file or is_known or is_clicked)

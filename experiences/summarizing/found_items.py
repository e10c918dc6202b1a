"""Clicks on an item of a list, such as a search result. Another request means another item."""

import re
from collections.abc import Sequence

from experiences.blanks import Use, Value, Values
from experiences.blanks.naming import unused_name
from experiences.blanks.requests import Span
from experiences.language import terms_of
from experiences.lesson import Blank
from experiences.summarizing.moves import stems_of
from experiences.summarizing.phrases import say
from experiences.summarizing.text import language_of

# A shorter name is more likely a button's than a result's.
_SHORTEST_TITLE = 16
_PLACE = r"(?:subreddit|forum|channel|category|folder|project|repo(?:sitory)?|playlist|album|board)"


def named_places(request: str, titles: Sequence[str]) -> set[str]:
    """The titles that the request gives as a place, as in "in the Travel forum" or "in gardening"."""

    def is_named(title: str) -> bool:
        name = re.escape(title)
        # A command or a page of the application itself, such as Settings, has a capital letter.
        bare = rf"|\b(?:in|from) {name}\W*\Z" if title.islower() else ""
        pattern = rf"\b(?:in|from|to|on) (?:the )?(?:{name} {_PLACE}|{_PLACE} {name})(?!\w){bare}"
        return bool(re.search(pattern, request, re.IGNORECASE))

    return {title.casefold() for title in titles if title and is_named(title)}


def shorten_rows(values: Values, uses: Sequence[Use], titles: Sequence[str]) -> None:
    """A suggestion or a title that ends in a value is that value: "Ann Lee annl" is Ann's row alone."""
    for place, use in enumerate(uses):
        if use.how != "clicked":
            continue
        typed = values.inside.get(place - 1, []) if place and uses[place - 1].how == "typed" else []
        for span, value in values.standing_in(use.text):
            has_an_owner = use.text[: span.start].endswith(" / ")
            is_row = has_an_owner or use.text in titles or any(value is other for _, other in typed)
            # In "Edit Blue kettle" and "Order 12", the other words are the same for every item.
            is_command = any(term.role == "verb" for term in terms_of(use.text[: span.start])[:1])
            is_a_name = value.span and any(map(str.isalpha, use.text[span.start :]))
            # "Ann / notes.org" is the row for "notes", and "Ann Lee annl" the suggestion for "ann".
            ends_it = span.end == len(use.text) or (has_an_owner and " " not in use.text[span.end :])
            is_suggested = (
                not span.start and any(value is other for _, other in typed) and _opens_a_name(use, span)
            )
            if is_a_name and (is_suggested or (is_row and span.start and ends_it and not is_command)):
                values.inside[place] = [(Span(0, len(use.text)), value)]


def _opens_a_name(use: Use, span: Span) -> bool:
    """After a search for "new", 'New project' is still a button."""
    return all(term.role == "word" and not term.senses for term in terms_of(use.text[: span.end]))


def open_found_items(values: Values, uses: Sequence[Use], titles: Sequence[str]) -> None:
    """A click on what a search turned up is an open blank.

    `titles` are the names of the clicked controls that each opened a page about themselves.
    """
    language, searched = language_of(values.request.text), set[str]()
    for place, use in enumerate(uses):
        if use.how in ("typed", "addressed"):
            held = [use.text[span.start : span.end] for span, _ in values.inside.get(place, [])]
            searched |= stems_of(" ".join(held))
        is_title = use.how == "clicked" and use.text in titles and len(use.text) >= _SHORTEST_TITLE
        if is_title and place not in values.inside and searched & stems_of(use.text):
            name = unused_name(say(language, "result"), [value.blank.name for value in values.found])
            blank = Blank(name=name, example=use.text, source=say(language, "result_source"))
            values.found.append(Value(blank, None, [use.text]))
            values.inside[place] = [(Span(0, len(use.text)), values.found[-1])]

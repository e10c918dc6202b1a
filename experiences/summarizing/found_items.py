"""A click on what a search turned up. Another request turns up something else, so it is an open blank."""

from collections.abc import Sequence

from experiences.blanks import Use, Value, Values
from experiences.blanks.naming import unused_name
from experiences.blanks.requests import Span
from experiences.lesson import Blank
from experiences.summarizing.moves import stems_of
from experiences.summarizing.phrases import say
from experiences.summarizing.text import language_of

# A shorter name is more likely a button's than a result's.
_SHORTEST_TITLE = 16


def open_found_items(values: Values, uses: Sequence[Use], titles: Sequence[str]) -> None:
    """`titles` are the names of the clicked controls that each opened a page about themselves."""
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

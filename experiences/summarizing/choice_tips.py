"""Tips for steps that were right for one run, where the next run must choose for itself."""

import re
from itertools import pairwise

from experiences.lesson import Tip
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import sort_of
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.moves import clicked, may_be_on_each_row
from experiences.summarizing.paging import turns_to_a_number
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language

_MARK = re.compile(r"<blank-\d+>")
# How an agent says which of several like controls it means.
_SAYS_WHICH = re.compile(
    r"\b(?:rows?|(?:first|second|last|top(?:most)?|matching) (?:\w+ )?(?:result|item|product|post|entry))\b"
    r"|\b(?:link|button)\b[^.]{0,20}\b(?:for|next to|associated with|corresponding to) (?!more|details)"
    r"|[这那该一]行|第一[个条项]",
    re.IGNORECASE,
)


def choice_tips(episode: EpisodeRecord, route: list[Attempt], language: Language) -> list[Tip]:
    tips = [_paging_tip(episode, route, language), _menu_tip(route, language), _row_tip(route, language)]
    return [tip for tip in tips if tip]


def _paging_tip(episode: EpisodeRecord, route: list[Attempt], language: Language) -> Tip | None:
    """The page on which a run found its item says nothing of where the next request's is."""
    turned = next((each for each in route if turns_to_a_number(each)), None)
    asked = set(re.findall(r"\d+", episode.request))
    if not turned or asked & set(re.findall(r"\d+", turned.action.control)):
        return None
    return Tip(text=say(language, "page_numbers"), step=turned.number)


def _menu_tip(route: list[Attempt], language: Language) -> Tip | None:
    """Another value may be under another menu."""
    for menu, item in pairwise(route):
        value = _MARK.search(item.action.control)
        if value and sort_of(menu.action) == "hover" and sort_of(item.action) in ("click", "hover"):
            return Tip(text=say(language, "other_menu", value[0]), step=menu.number)
    return None


def _row_tip(route: list[Attempt], language: Language) -> Tip | None:
    """A list has one such control for each item, and the step does not say whose to click."""
    for attempt in route:
        # "View" alone may be a menu, but "View order" that opens a page is not.
        opens_one = clicked(attempt).startswith("view ") and attempt.changed_page
        if may_be_on_each_row(attempt) and (opens_one or _SAYS_WHICH.search(attempt.step.thought[-400:])):
            name = say(language, "name", attempt.action.control)
            return Tip(text=say(language, "which_row", name), step=attempt.number)
    return None

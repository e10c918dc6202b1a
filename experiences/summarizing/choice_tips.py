"""Tips for steps that were right for one run, where the next run must choose for itself."""

import re
from itertools import pairwise

from experiences.blanks import occurrences
from experiences.language import terms_of
from experiences.lesson import Tip
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import sort_of, texts_used, value_of
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.moves import clicked, is_asked_for, may_be_on_each_row, only_goes
from experiences.summarizing.paging import is_pager, turns_to_a_number
from experiences.summarizing.phrases import say
from experiences.summarizing.text import Language

_MARK = re.compile(r"<blank-\d+>")
# How an agent says which of several like controls it means.
_SAYS_WHICH = re.compile(
    r"\b(?:rows?|(?:first|second|last|top(?:most)?|matching) (?:\w+ )?(?:result|item|product|post|entry))\b"
    r"|\b(?:link|button|radio)\b[^.]{0,20}\b(?:for|next to|associated with|corresponding to) (?!more|details)"
    r"|[这那该一]行|第一[个条项]",
    re.IGNORECASE,
)
_ASKS_FOR_ALL = re.compile(r"\b(?:all|every|each)\b|所有|全部|每[一个条]", re.IGNORECASE)
_NARROWS = re.compile(
    r"\b(?:categor(?:y|ies)|department|brand|facet|filter (?:link|option)|narrow\w*)\b|分类|类别|品牌",
    re.IGNORECASE,
)
_BY_A_COUNT = re.compile(
    r"\d[\d,]*\s+(?:comments?|reviews?|repl(?:y|ies)|answers?)|\d+ ?条?(?:评论|评价|回复)"
)
_ON_AN_ITEM = re.compile(r"(?:Edit|View|Open|Delete|Remove|Select) ([A-Z].*)")
_CELL_RANGE = re.compile(r"(?<![A-Za-z\d])\$?[A-Z]{1,3}\$?\d+:\$?[A-Z]{1,3}\$?\d+")


def choice_tips(episode: EpisodeRecord, route: list[Attempt], language: Language) -> list[Tip]:
    tips = [
        _paging_tip(episode, route, language),
        _menu_tip(route, language),
        _row_tip(episode, route, language),
        _range_tip(episode, route, language),
        _own_choice_tip(episode, route, language),
    ]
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


def _row_tip(episode: EpisodeRecord, route: list[Attempt], language: Language) -> Tip | None:
    """A list has one such control for each item, and the step does not say whose to click."""
    for attempt in route:
        if not may_be_on_each_row(attempt):
            continue
        name = say(language, "name", attempt.action.control)
        if _ASKS_FOR_ALL.search(episode.request) and not only_goes(attempt):
            return Tip(text=say(language, "every_row", name), step=attempt.number)
        # "View" alone may be a menu, but "View order" that opens a page is not.
        opens_one = clicked(attempt).startswith("view ") and attempt.changed_page
        if opens_one or _SAYS_WHICH.search(attempt.step.thought[-400:]):
            return Tip(text=say(language, "which_row", name), step=attempt.number)
    return None


def _range_tip(episode: EpisodeRecord, route: list[Attempt], language: Language) -> Tip | None:
    """A range that the run worked out from its own sheet may be too short for the next one."""
    for attempt in route:
        typed = " ".join(str(attempt.action.arguments[key]) for key, _ in texts_used(attempt.action) if key)
        if (cells := _CELL_RANGE.search(typed)) and cells[0] not in episode.request.upper():
            return Tip(text=say(language, "own_range", cells[0]), step=attempt.number)
    return None


def _own_choice_tip(episode: EpisodeRecord, route: list[Attempt], language: Language) -> Tip | None:
    """A category that held this run's search results, or a link that is named after one item."""
    has_searched = False
    for attempt in route:
        name = attempt.action.control.strip()
        has_searched |= sort_of(attempt.action) == "type" and bool(_MARK.search(value_of(attempt.action)))
        if not clicked(attempt) or _MARK.search(name) or is_pager(attempt):
            continue
        is_category = has_searched and _is_a_category(attempt, episode.request)
        if is_category or _BY_A_COUNT.fullmatch(clicked(attempt)) or _names_an_item(name, episode.request):
            return Tip(text=say(language, "own_choice", say(language, "name", name)), step=attempt.number)
    return None


def _is_a_category(attempt: Attempt, request: str) -> bool:
    name = attempt.action.control.strip()
    is_command = any(term.role == "verb" for term in terms_of(name)[:1])
    if is_command or not only_goes(attempt) or is_asked_for(attempt, request):
        return False
    # A thought may tell of later steps too, so only a sentence that names this control counts.
    said = [
        each.replace(name, "")
        for each in re.split(r"(?<=[.!?])\s|[。\n]", attempt.step.thought[-400:])
        if next(occurrences(name, each), None)
    ]
    return any(word.casefold() not in request.casefold() for word in _NARROWS.findall(" ".join(said)))


def _names_an_item(name: str, request: str) -> bool:
    """As "Edit Blue Steel Kettle" does, and "Edit Account Information" does not."""
    found = _ON_AN_ITEM.fullmatch(name)
    if not found or found[1].casefold() in request.casefold():
        return False
    return (
        sum(term.role == "word" and not term.senses and term.text[0].isupper() for term in terms_of(found[1]))
        > 2
    )

"""Leaves out of a route where the agent paged to and fro."""

import re
from itertools import groupby

from experiences.summarizing.answers import is_question
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.moves import clicked

_NUMBERED = re.compile(r"(?:go to )?page (\d{1,5})|第 ?(\d{1,5}) ?页")
_FORWARD = re.compile(r"(?:page )?next(?: page)?(?: ?[>›»])?|下一[页步]")
_BACKWARD = re.compile(r"(?:[<‹«] ?)?(?:page )?prev(?:ious)?(?: page)?|上一[页步]")
_ASKS_TO_PAGE = re.compile(r"\b(?:previous|back|page \d+)\b|上一|返回|第.{1,3}页", re.IGNORECASE)


def is_pager(attempt: Attempt) -> bool:
    return any(form.fullmatch(clicked(attempt)) for form in (_NUMBERED, _FORWARD, _BACKWARD))


def turns_to_a_number(attempt: Attempt) -> bool:
    return bool(_NUMBERED.fullmatch(clicked(attempt)))


def without_paging(route: list[Attempt], request: str) -> list[Attempt]:
    if _ASKS_TO_PAGE.search(request):
        return route
    groups = [(pages, list(attempts)) for pages, attempts in groupby(route, is_pager)]
    kept: list[Attempt] = []
    for index, (pages, attempts) in enumerate(groups):
        if not pages:
            kept += attempts
        elif index + 1 == len(groups):
            # A question is answered from every page that was seen, and not only from the last.
            kept += _each_page_once(attempts) if is_question(request) else _straight(attempts) or attempts
        else:
            kept += _straight(attempts)
    return kept


def _places(attempts: list[Attempt]) -> list[int]:
    """The page before the first click, and the page after each."""
    places = [1]
    for name in map(clicked, attempts):
        if number := _NUMBERED.fullmatch(name):
            places.append(int(number[1] or number[2]))
        else:
            places.append(places[-1] + (1 if _FORWARD.fullmatch(name) else -1))
    # A click on page 1 shows that the list was not there.
    return [0, *places[1:]] if places[1] == 1 else places


def _straight(attempts: list[Attempt]) -> list[Attempt]:
    """The clicks that lead to the last page without passing any page twice."""
    start, *places = _places(attempts)
    seen, kept = [start], list[Attempt]()
    for attempt, place in zip(attempts, places, strict=True):
        if place in seen:
            steps = seen.index(place)
            del seen[steps + 1 :], kept[steps:]
        else:
            seen.append(place)
            kept.append(attempt)
    return kept


def _each_page_once(attempts: list[Attempt]) -> list[Attempt]:
    places = _places(attempts)
    new = [index for index in range(len(attempts)) if places[index + 1] not in places[: index + 1]]
    kept = [attempts[index] for index in new]
    # Next and Previous lead elsewhere once the clicks between them are gone.
    reaches_all = set(_places(kept)) == set(places)
    return kept if reaches_all else attempts[: new[-1] + 1]

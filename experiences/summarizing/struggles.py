"""Where a run fought with its page. Followed to the letter, such steps would act twice or undo the task."""

import re
from collections.abc import Iterator

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import is_answer, sort_of
from experiences.summarizing.answers import is_question
from experiences.summarizing.episodes import Attempt, attempts_of
from experiences.summarizing.moves import clicked, is_asked_for, is_switch, saves, sends

# How many steps may lie between two tries at sending one form.
_REACH = 8
_STATE = re.compile(r"(?:\A| )(?:yes|no|on|off|enabled|disabled|(?:un)?checked|[是否开关])\Z")
_OF_A_SWITCH = re.compile(r"toggl|check ?box|\bswitch\b|uncheck|开关|复选框|勾选", re.IGNORECASE)
_OF_ITS_COVER = re.compile(r"\b(?:label|overlay\w*|span|slider)\b|标签", re.IGNORECASE)
_TO_FLIP = re.compile(r"\b(?:to|should|will|often) (?:toggle|flip|uncheck)|切换", re.IGNORECASE)
_ASKS_FOR_BOTH_WAYS = re.compile(r"\b(?:again|twice|back o(?:n|ff)|and (?:then )?o(?:n|ff))\b|再|两次", re.I)
_REFUSED = re.compile(
    r"rate[ -]?limit|cool-?down|too many requests|validation error|\b(?:is|was) (?:invalid|rejected|refused)"
    r"|(?:did ?n[o']t|has ?n[o']t) (?:go|gone) through|(?:submission|sending|posting) (?:has )?failed"
    r"|(?:cannot|could not) be (?:submitted|sent|posted)|限流|过于频繁|(?:提交|发送|发布)失败",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(r"\b(?:if|unless|in case|avoid\w*|whether|no|without)\b|如果|避免|以免", re.IGNORECASE)


def without_struggles(route: list[Attempt], episode: EpisodeRecord) -> list[Attempt]:
    dropped = {id(each) for tries in switch_fights(route, episode.request) for each in tries[1:]}
    dropped |= {id(first) for first, *_ in refused_sendings(route, episode)}
    return _without_unsaved_end([each for each in route if id(each) not in dropped], episode)


def switch_fights(route: list[Attempt], request: str) -> Iterator[list[Attempt]]:
    """Each stretch of tries at one switch by several means. Its first is a click on the switch itself."""
    start = len(route) if _ASKS_FOR_BOTH_WAYS.search(request) else 0
    while start < len(route):
        first, end = route[start], start + 1
        while clicked(first) and end < len(route) and _is_another_try(first, route[end]):
            end += 1
        if _is_a_fight(tries := route[start:end]):
            yield tries
        start = end


def _is_a_fight(tries: list[Attempt]) -> bool:
    first, *later = tries
    again = [each for each in later if _stem(each) == _stem(first)]
    is_known = (
        is_switch(first) or _shows_its_state(first) or (again and _OF_A_SWITCH.search(first.step.thought))
    )
    # Clicks that all worked may each be meant, and a second label may be another box's.
    was_blocked = len(later) > 1 and again and any(each.action.error for each in tries)
    return bool(is_known and (was_blocked or any(sort_of(each.action) == "press" for each in later)))


def _is_another_try(first: Attempt, attempt: Attempt) -> bool:
    name, own, thought = _stem(first), _stem(attempt), attempt.step.thought[-400:]
    if first.page != attempt.page or not name:
        return False
    # A name in small letters was taken from the thought, and tells no two controls apart.
    is_unnamed = not own or (_shows_its_state(first) and attempt.action.control.islower() and own != name)
    if sort_of(attempt.action) == "click" and is_unnamed:
        return bool(_OF_ITS_COVER.search(thought))
    labels = {first.action.control_label, attempt.action.control_label} - {""}
    if own and (own != name or len(labels) > 1):
        return False
    if sort_of(attempt.action) == "click":
        # Each row may have a box of this name.
        return bool(labels) or _shows_its_state(attempt)
    key = attempt.words.casefold()
    if key == "press space":
        return bool(own or _OF_A_SWITCH.search(thought))
    return key == "press enter" and bool(_TO_FLIP.search(thought))


def _shows_its_state(attempt: Attempt) -> bool:
    return bool(_STATE.search(clicked(attempt)))


def _stem(attempt: Attempt) -> str:
    """The control's name without the state that it shows."""
    return _STATE.sub("", attempt.action.control.strip().casefold())


def repeated_sendings(route: list[Attempt]) -> Iterator[list[Attempt]]:
    """From a click that sends a form to the next such click, where the run stayed on its page."""
    for start, first in enumerate(route):
        later = route[start + 1 : start + 2 + _REACH] if sends(first) else []
        end = next((place for place, each in enumerate(later) if each.words == first.words), None)
        if end is not None and not any(each.changed_page for each in [first, *later[:end]]):
            yield [first, *later[: end + 1]]


def refused_sendings(route: list[Attempt], episode: EpisodeRecord) -> Iterator[list[Attempt]]:
    """Those in which the agent said that the first had not gone through."""
    for stretch in repeated_sendings(route):
        first, *between, last = stretch
        said = " ".join(step.thought for step in episode.steps[first.number : last.number])
        # In a chat, the page stays and each text is a message of its own.
        is_a_new_text = not last.changed_page and any(sort_of(each.action) == "type" for each in between)
        if not is_a_new_text and any(map(_tells_of_a_refusal, re.split(r"[.!?;。！？；\n]", said))):
            yield stretch


def _tells_of_a_refusal(sentence: str) -> bool:
    found = _REFUSED.search(sentence)
    return found is not None and not _SUPPOSED.search(sentence, 0, found.start())


def _without_unsaved_end(route: list[Attempt], episode: EpisodeRecord) -> list[Attempt]:
    """A run that saved, changed what nobody asked for and was stopped, never saved that change."""
    end = len(route)
    while end and _is_an_unasked_choice(route[end - 1], episode.request):
        end -= 1
    if not 0 < end < len(route) or is_question(episode.request):
        return route
    is_after_saving = saves(route[end - 1]) and bool(route[end].page) and not route[end - 1].changed_page
    return route[:end] if is_after_saving and not says_it_ended(episode) else route


def _is_an_unasked_choice(attempt: Attempt, request: str) -> bool:
    return sort_of(attempt.action) == "select" and not is_asked_for(attempt, request)


def says_it_ended(episode: EpisodeRecord) -> bool:
    return any(is_answer(each.action) for each in attempts_of(episode)[-3:]) or any(
        step.status == "FINISH" for step in episode.steps[-1:]
    )

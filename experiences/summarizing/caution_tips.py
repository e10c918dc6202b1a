"""Tips on what to check, where a run's steps could do harm if they were followed blindly."""

import re
from itertools import pairwise

from experiences.lesson import Tip
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, sort_of
from experiences.summarizing.endings import ends_unseen, stops_short
from experiences.summarizing.episodes import Attempt, attempts_of
from experiences.summarizing.moves import is_asked_for, saves, searches, sends
from experiences.summarizing.phrases import say
from experiences.summarizing.struggles import refused_sendings, repeated_sendings, switch_fights
from experiences.summarizing.text import Language

_MOST_NAMED = 3
_PRODS_THE_PAGE = re.compile(
    r"\bre-?trigger|\b(?:trigger|force|prompt)\w* (?:an? |the )?(?:\w+ )?"
    r"(?:fresh|re-?(?:calc|comput|fresh|load))|\bwork-?around\b|重新触发|强制刷新|变通",
    re.IGNORECASE,
)


def caution_tips(episode: EpisodeRecord, route: list[Attempt], language: Language) -> list[Tip]:
    done = [each for each in attempts_of(episode) if each.worked]
    planned = {each.number for each in route}
    fights = [tries for tries in switch_fights(done, episode.request) if tries[0].number in planned]
    refused = [stretch for stretch in refused_sendings(done, episode) if stretch[-1].number in planned]
    again = [stretch for stretch in repeated_sendings(route) if not _has_a_new_item(stretch, route, episode)]
    tips = [_about("check_switch", tries[0], language) for tries in fights[:_MOST_NAMED]]
    tips += [_about("send_once", stretch[-1], language) for stretch in [*refused, *again][:1]]
    if extras := _workarounds(episode, route, fights, refused):
        named = " → ".join(describe_action(each.action, language) for each in extras[:_MOST_NAMED])
        tips.append(Tip(text=say(language, "workaround", named), step=extras[0].number))
    if stops_short(episode, route):
        tips.append(Tip(text=say(language, "stops_short"), step=route[-1].number))
    elif ends_unseen(episode, route):
        tips.append(_about("may_need_confirming", route[-1], language))
    return tips


def _about(phrase: str, attempt: Attempt, language: Language) -> Tip:
    return Tip(text=say(language, phrase, say(language, "name", attempt.action.control)), step=attempt.number)


def _has_a_new_item(stretch: list[Attempt], route: list[Attempt], episode: EpisodeRecord) -> bool:
    """Whether the second sending is for something else that the request names."""
    before = {each.words for each in route if each.number <= stretch[0].number}
    return any(each.words not in before and is_asked_for(each, episode.request) for each in stretch)


def _first_stall(episode: EpisodeRecord) -> int:
    """The step at which the run asked twice in a row for a result, or else its last."""
    for one, two in pairwise(attempts_of(episode)):
        if one.words == two.words and (searches(one) or one.words == "Press Enter") and not one.changed_page:
            return two.number
    return len(episode.steps)


def _workarounds(
    episode: EpisodeRecord, route: list[Attempt], fights: list[list[Attempt]], refused: list[list[Attempt]]
) -> list[Attempt]:
    """Steps that the request does not ask for, and that the run took only once it was in trouble."""
    after_refusal = {each.number for stretch in refused for each in stretch[1:-1]}

    stalled = _first_stall(episode)

    def is_for_trouble(attempt: Attempt) -> bool:
        follows_a_fight = sort_of(attempt.action) == "select" and any(
            tries[-1].number < attempt.number and tries[-1].page == attempt.page for tries in fights
        )
        prods = attempt.number > stalled and bool(_PRODS_THE_PAGE.search(attempt.step.thought[-400:]))
        return follows_a_fight or prods or attempt.number in after_refusal

    return [
        each
        for each in route
        if sort_of(each.action) in ("click", "select")
        and not (is_asked_for(each, episode.request) or saves(each) or sends(each) or searches(each))
        and is_for_trouble(each)
    ]

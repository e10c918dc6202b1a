"""Runs that count as successes, though their steps stop before the task is done.

A checker passes such a run where there was nothing to do, or where an earlier run had done it.
"""

import re

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import only_looks, sort_of
from experiences.summarizing.answers import is_question
from experiences.summarizing.episodes import Attempt, kind_of
from experiences.summarizing.moves import clicked, only_goes, searches
from experiences.summarizing.struggles import says_it_ended
from experiences.summarizing.tools import tool_use

_ASKS_FOR_A_CHANGE = re.compile(
    r"(?:please )?(?:delete|remove|add|create|post|send|update|change|edit|rename|cancel|approve|fork|invite"
    r"|assign|disable|enable|buy|reply|(?:un)?subscribe|start|set up)\b|请?(?:删除|添加|新建|创建|发送|修改)",
    re.IGNORECASE,
)
_ASKS_TO_SEEK = re.compile(r"search|filter|query|搜索|筛选|查询", re.IGNORECASE)
_MEANS_TO_GO_ON = re.compile(
    r"\b(?:then|after th(?:at|is),?|from there,?|afterwards?,?|next,) (?:I|we)(?: will| can|'ll)\b"
    r"|\b(?:where|so) (?:I|we) can\b|\b(?:subsequent|later) steps?\b|(?:然后|之后|接着)我?[再将会]",
    re.IGNORECASE,
)


def stops_short(episode: EpisodeRecord, route: list[Attempt]) -> bool:
    """Whether it was asked for a change, and only searched, or stopped where it meant to go on."""
    acts = _acts_towards_a_change(episode, route)
    if not acts or not all(map(_only_seeks, acts[:-1])):
        return False
    last = acts[-1]
    if searches(last):
        return (
            len(acts) > 1 and sort_of(acts[-2].action) == "type" and not _ASKS_TO_SEEK.search(episode.request)
        )
    # A long name is a link's or a card's, whatever verb it holds.
    only_opens = bool(clicked(last)) and (only_goes(last) or len(clicked(last).split()) > 4)
    return only_opens and not says_it_ended(episode) and bool(_MEANS_TO_GO_ON.search(last.step.thought))


def ends_unseen(episode: EpisodeRecord, route: list[Attempt]) -> bool:
    """Whether an agent that tells of each step never told what came of its last, which confirms nothing."""
    acts = _acts_towards_a_change(episode, route)
    if not acts or says_it_ended(episode) or not all(each.step.thought for each in acts):
        return False
    return all(map(_only_seeks, acts)) and bool(clicked(acts[-1]))


def _acts_towards_a_change(episode: EpisodeRecord, route: list[Attempt]) -> list[Attempt]:
    request = episode.request.strip()
    if kind_of(episode) != "procedure" or is_question(request) or not _ASKS_FOR_A_CHANGE.match(request):
        return []
    return [each for each in route if not only_looks(each.action)]


def _only_seeks(attempt: Attempt) -> bool:
    is_entry = sort_of(attempt.action) in ("type", "select") and not attempt.words.endswith("Enter")
    opens = (use := tool_use(attempt.action)) is not None and use.phrase == "open"
    return is_entry or opens or searches(attempt) or only_goes(attempt)

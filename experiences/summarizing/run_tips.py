"""The tips that one run gives: what failed on its way, and how it ended."""

import re
from collections import Counter
from itertools import pairwise

from experiences.lesson import Tip
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, is_answer, only_looks, sort_of
from experiences.summarizing.answers import before_the_answer, gives_answer_away, is_question
from experiences.summarizing.episodes import (
    STEPPER,
    Attempt,
    admitted_reason,
    attempts_of,
    ended_badly,
    gave_up,
    is_cut_off,
    is_infeasible,
    verdict_reason,
)
from experiences.summarizing.moves import clicked, may_be_on_each_row, with_field_named
from experiences.summarizing.phrases import say, sentences
from experiences.summarizing.routes import without_glances
from experiences.summarizing.run_faults import is_slow_page, machine_fault
from experiences.summarizing.text import Language, last_sentences, plain_words, short_error
from experiences.summarizing.tools import tool_use

MOST_FAILURE_TIPS = 10
# How many actions after a failure a second try still counts as its remedy.
RETRY_REACH = 3
# A run that never finished, and took one step this often, was going round in circles.
LEAST_ROUNDS = 3
_KNOWN_CAUSES = {
    "ElementNotEnabled": "disabled",
    "Control is not available": "disabled",
    "element is not enabled\n": "disabled",
    "ElementNotVisible": "hidden",
    "element is not visible": "hidden",
    "intercepts pointer events": "covered",
    "ElementNotFound": "missing",
    "TimeoutError": "timeout",
}
_ONLY_GOES_ON = re.compile(
    r"(?:Now,? )?let me (?:also )?(?:check|examine|look|see|read|verify)\b", re.IGNORECASE
)
_BLOCKED = re.compile(r"not found|no such|denied|unable|cannot|timed out|error", re.IGNORECASE)
# A score says that the run failed, but not why.
_ONLY_A_SCORE = re.compile(r"The checker's score was \S+")


def ending_tip(episode: EpisodeRecord, plan: list[str], language: Language) -> Tip | None:
    """What to tell the next agent of a run that did not do its task. `plan` is what it tried."""
    shown = " → ".join([*plan[:2], "…", *plan[-3:]] if len(plan) > 6 else plan)
    reason = admitted_reason(episode) if is_infeasible(episode) else told_reason(episode)
    because = say(language, "reason", reason) if reason else ""
    if is_infeasible(episode):
        parts = [say(language, "infeasible"), because, say(language, "say_infeasible")]
    elif not (ended_badly(episode) or is_cut_off(episode)):
        return None
    elif not plan:
        parts = [say(language, "cut_off_early" if is_cut_off(episode) else "stopped_early"), because]
    elif is_cut_off(episode):
        parts = [say(language, "cut_off", shown), say(language, "maybe_unfinished")]
    elif reason or gave_up(episode) or not attempts_of(episode)[-1].worked:
        last = say(language, "stopped_at", plan[-1]) if len(plan) > 1 and gave_up(episode) else ""
        parts = [say(language, "tried", shown), last, because]
    elif going_round := _going_round(episode):
        step, count = going_round
        went_round = say(language, "went_round", describe_action(step.action, language), count)
        parts = [went_round, say(language, "try_otherwise")]
    else:
        answered = is_question(episode.request) and any(is_answer(a.action) for a in attempts_of(episode))
        advice = say(language, "check_answer" if answered else "check_result")
        parts = [say(language, "failed_somehow", shown), advice]
    return Tip(text=sentences(language, *parts), step=len(episode.steps) or None)


def _going_round(episode: EpisodeRecord) -> tuple[Attempt, int] | None:
    """The step that a run kept coming back to, and how often, if the run never reached an end."""
    attempts = attempts_of(episode)
    if any(is_answer(each.action) or each.step.status == "FINISH" for each in attempts):
        return None
    named = [each for each in attempts if clicked(each) and not STEPPER.search(clicked(each))]
    for words, count in Counter(each.words for each in named).most_common(1):
        step = next(each for each in named if each.words == words)
        # Deleting three items, each chosen by its own click, is progress.
        chosen = {clicked(before) for before, each in pairwise(attempts) if each.words == words} - {""}
        if count >= LEAST_ROUNDS and not (may_be_on_each_row(step) and len(chosen) == count):
            return step, count
    return None


def told_reason(episode: EpisodeRecord) -> str:
    """Why the run failed, without any sentence that holds its answer or the right one."""
    reason = verdict_reason(episode) if has_telling_reason(episode) else ""
    if gave_up(episode) or not is_question(episode.request):
        return reason
    parts = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", reason)
    return " ".join(part for part in parts if part and not gives_answer_away(part, episode))


def has_telling_reason(episode: EpisodeRecord) -> bool:
    reason = verdict_reason(episode)
    return bool(reason) and not _ONLY_A_SCORE.fullmatch(reason)


def failure_tips(episode: EpisodeRecord, route: list[Attempt], language: Language) -> list[Tip]:
    attempts = without_glances(before_the_answer(attempts_of(episode)))
    attempts = list(map(with_field_named, attempts))
    on_route = {(attempt.number, attempt.words) for attempt in route}
    tips: dict[str, Tip] = {}
    for index, attempt in enumerate(attempts):
        if attempt.worked or not _is_worth_telling(attempt, episode):
            continue
        text, use = describe_action(attempt.action, language), tool_use(attempt.action)
        # One command can fail for several reasons, and one reason can recur with other file names.
        kind = re.sub(r"\S*\w[./]\w\S*", "", short_error(attempt.error)) if use else text
        if kind in tips:
            continue
        failed = say(language, "failed", text)
        # An agent that runs commands needs the error's own words, so they are kept, with their paths.
        if cause := short_error(attempt.error).rstrip(".。") if use else _cause(attempt.error, language):
            failed = say(language, "details", failed, cause)
        later = [other for other in attempts[index + 1 :] if other.worked and other.step.status != "FAIL"]
        # Where the log gives no cause, the agent's next comment is used instead.
        is_midway = bool(later) and later[0].step.status != "FINISH" and later[0].number < len(episode.steps)
        note = plain_words(later[0].step.comment) if is_midway and not cause else ""
        # Only a step of a route that reached its goal is known to have helped.
        helped = [other for other in later if use or (other.number, other.words) in on_route]
        remedy = "" if ended_badly(episode) else _remedy(attempt, helped[:RETRY_REACH], language)
        if use and (said := "".join(last_sentences(a.step.thought, 2) for a in attempts[index + 1 :][:1])):
            # An agent that only goes on to look at something else has found no fault to mend.
            if _ONLY_GOES_ON.match(said) and not (
                ended_badly(episode) or _BLOCKED.search(attempt.error[:500])
            ):
                continue
            remedy, note = "", said
        note = say(language, "noted", note) if note and not gives_answer_away(note, episode) else ""
        if not (cause or remedy or note or attempt.action.control):
            continue
        tips[kind] = Tip(text=sentences(language, failed, remedy, note), step=attempt.number)
        if len(tips) == MOST_FAILURE_TIPS:
            break
    return list(tips.values())


def _is_worth_telling(attempt: Attempt, episode: EpisodeRecord) -> bool:
    if attempt.is_own_slip or is_infeasible(episode):
        return False
    if sort_of(attempt.action) == "tool":
        return True
    # The next agent could not tell which control was meant.
    is_nameless = sort_of(attempt.action) == "click" and not attempt.action.control
    is_passing = is_slow_page(attempt.error) or bool(machine_fault(attempt.error))
    has_passed = is_passing and not (ended_badly(episode) and attempt.number == len(episode.steps))
    return not (is_nameless or has_passed)


def _remedy(failed: Attempt, later: list[Attempt], language: Language) -> str:
    later = [each for each in later if sort_of(each.action) == "tool" or not only_looks(each.action)]
    texts = [describe_action(attempt.action, language) for attempt in later]
    again = next((index for index, other in enumerate(later) if other.words == failed.words), None)
    if again is None:
        return say(language, "worked_next", texts[0]) if texts else ""
    return say(language, "retried_after", " → ".join(texts[:again])) if again else say(language, "retried")


def _cause(error: str, language: Language) -> str:
    line = short_error(error)
    # A browser's time-out gives its cause further down.
    searched = error if "TimeoutError" in line else line
    for sign, phrase in _KNOWN_CAUSES.items():
        if sign in searched:
            return say(language, phrase)
    return "" if "Traceback" in error else plain_words(line).rstrip(".。")

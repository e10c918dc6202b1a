"""The drafter that needs no model. It says only what the log says."""

from itertools import groupby

from experiences.lesson import FirstStep, Lesson, Tip, application_key
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, own_arguments
from experiences.summarizing.episodes import Attempt, attempts_of, ended_badly, kind_of, other_wordings
from experiences.summarizing.phrases import say, sentences
from experiences.summarizing.text import Language, language_of, one_line, plain_words, short_error

MOST_FAILURE_TIPS = 10
# How many actions after a failure a second try still counts as its remedy.
RETRY_REACH = 3
_KNOWN_CAUSES = {
    "ElementNotEnabled": "disabled",
    "Control is not available": "disabled",
    "ElementNotVisible": "hidden",
    "ElementNotFound": "missing",
    "TimeoutError": "timeout",
}


def draft_builtin(episode: EpisodeRecord) -> Lesson:
    language = language_of(episode.request)
    kind = kind_of(episode)
    attempts = attempts_of(episode)
    worked = [attempt for attempt in attempts if attempt.worked]
    # The plan opens with the first step, which is the first action that worked.
    route = worked if kind == "procedure" else attempts[attempts.index(worked[0]) if worked else 0 :]
    plan = _in_words(route, language)
    tips = _failure_tips(attempts, language)
    if ended_badly(episode):
        tips.insert(0, _where_it_stopped(episode, attempts, language))
    status = "CONTINUE" if len(route) > 1 else "FINISH" if kind == "procedure" else "FAIL"
    return Lesson(
        request=episode.request,
        wordings=other_wordings(episode),
        kind=kind,
        applications=episode.applications,
        first_step=_first_step(episode, route[0], status, language) if route else FirstStep(),
        plan=plan,
        tips=tips,
    )


def _in_words(attempts: list[Attempt], language: Language) -> list[str]:
    texts, current = [], ""
    for attempt in attempts:
        application = attempt.step.application or current
        if current and application_key(application) != application_key(current):
            texts.append(say(language, "switch", application))
        texts.append(describe_action(attempt.action, language))
        current = application
    steps = []
    for text, repeats in groupby(texts):
        count = len(list(repeats))
        steps.append(say(language, "times", text, count) if count > 1 else text)
    return steps


def _first_step(episode: EpisodeRecord, first: Attempt, status: str, language: Language) -> FirstStep:
    task = say(language, "task", one_line(episode.request, 300))
    begin = say(language, "begin", describe_action(first.action, language))
    return FirstStep(
        observation=first.step.observation or _scene(first, language) or sentences(language, task),
        thought=first.step.thought or sentences(language, task, begin),
        control_label=first.action.control_label,
        control_text=first.action.control,
        function=first.action.function,
        args=own_arguments(first.action),
        status=status,
        comment=first.step.comment,
    )


def _scene(attempt: Attempt, language: Language) -> str:
    step, control = attempt.step, attempt.action.control
    place = ""
    if step.window:
        phrase = "window_of" if step.application else "window"
        place = say(language, phrase, say(language, "name", step.window), step.application)
    elif step.application:
        place = say(language, "application", step.application)
    seen = say(language, "control", say(language, "name", control)) if control and attempt.worked else ""
    return sentences(language, place, seen)


def _failure_tips(attempts: list[Attempt], language: Language) -> list[Tip]:
    tips: dict[str, Tip] = {}
    for index, attempt in enumerate(attempts):
        text = describe_action(attempt.action, language)
        if attempt.worked or text in tips:
            continue
        failed = say(language, "failed", text)
        if cause := _cause(attempt.error, language):
            failed = say(language, "details", failed, cause)
        later = [other for other in attempts[index + 1 :] if other.worked and other.step.status != "FAIL"]
        # Without a cause, what the agent said as it changed course is the best there is.
        comment = plain_words(later[0].step.comment) if later and later[0].step.status != "FINISH" else ""
        note = say(language, "noted", comment) if comment and not cause else ""
        remedy = _remedy(text, later[:RETRY_REACH], language)
        tips[text] = Tip(text=sentences(language, failed, remedy, note), step=attempt.number)
        if len(tips) == MOST_FAILURE_TIPS:
            break
    return list(tips.values())


def _remedy(failed: str, later: list[Attempt], language: Language) -> str:
    texts = [describe_action(attempt.action, language) for attempt in later]
    if failed not in texts:
        return say(language, "worked_next", texts[0]) if texts else ""
    before = texts[: texts.index(failed)]
    return say(language, "retried_after", " → ".join(before)) if before else say(language, "retried")


def _cause(error: str, language: Language) -> str:
    line = short_error(error)
    for sign, phrase in _KNOWN_CAUSES.items():
        if sign in line:
            return say(language, phrase)
    return "" if "Traceback" in error else plain_words(line).rstrip(".。")


def _where_it_stopped(episode: EpisodeRecord, attempts: list[Attempt], language: Language) -> Tip:
    route = _in_words(attempts, language)
    if len(route) > 6:
        route = [*route[:2], "…", *route[-3:]]
    parts = [say(language, "tried", " → ".join(route)) if route else say(language, "stopped_early")]
    if len(route) > 1:
        last = describe_action(attempts[-1].action, language)
        parts.append(say(language, "stopped_at", last))
    # A comment explains the failure only if the agent knew that it had failed.
    comment = plain_words(episode.steps[-1].comment) if episode.steps and episode.steps[-1].failed else ""
    if reason := comment or plain_words(episode.outcome_reason):
        parts.append(say(language, "reason", reason))
    return Tip(text=sentences(language, *parts), step=len(episode.steps) or None)

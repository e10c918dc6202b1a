"""The drafter that needs no model. It says only what the log says."""

import re
from itertools import groupby

from experiences.lesson import FirstStep, Lesson, Tip, application_key
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, is_blind_click, own_arguments
from experiences.summarizing.episodes import Attempt, attempts_of, ended_badly, kind_of, other_wordings
from experiences.summarizing.phrases import say, sentences
from experiences.summarizing.routes import condensed, without_glances
from experiences.summarizing.text import Language, language_of, one_line, plain_words, short_error, shorten
from experiences.summarizing.tools import tool_use

MOST_FAILURE_TIPS = 10
# How many actions after a failure a second try still counts as its remedy.
RETRY_REACH = 3
_LONGEST_THOUGHT = 1_000
_LONGEST_ARGUMENT = 500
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
    attempts = without_glances(attempts_of(episode))
    worked = [attempt for attempt in attempts if attempt.worked]
    # The plan opens with the first step, which is the first action that worked.
    route = worked if kind == "procedure" else attempts[attempts.index(worked[0]) if worked else 0 :]
    plan = _in_words(condensed(route), language)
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
        # Following a link changes the site, but is no step of its own.
        if current and application_key(application) != application_key(current) and not _is_site(application):
            texts.append(say(language, "switch", application))
        texts.append(_with_purpose(attempt, language))
        current = application
    steps = []
    for text, repeats in groupby(texts):
        count = len(list(repeats))
        steps.append(say(language, "times", text, count) if count > 1 else text)
    return steps


def _is_site(application: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+", application)) and not application.endswith(
        ".exe"
    )


def _with_purpose(attempt: Attempt, language: Language) -> str:
    """A script, an edit or a click at a point says little by itself, so the agent's words go with it."""
    text, use = describe_action(attempt.action, language), tool_use(attempt.action)
    is_vague = use.phrase in ("script", "edit_file") if use else is_blind_click(attempt.action)
    purpose = _said(attempt, 1) if is_vague and len(attempt.step.actions) == 1 else ""
    return say(language, "details", text, purpose.rstrip(".。")) if purpose else text


def _said(attempt: Attempt, most_sentences: int) -> str:
    """The end of a thought is where an agent says what it does next."""
    paragraph = attempt.step.thought.strip().rpartition("\n\n")[2]
    last = re.split(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)", paragraph)[-most_sentences:]
    return "" if "```" in paragraph else one_line(" ".join(last), 100 + 60 * most_sentences).rstrip(":：")


def _first_step(episode: EpisodeRecord, first: Attempt, status: str, language: Language) -> FirstStep:
    task = say(language, "task", one_line(episode.request, 300))
    begin = say(language, "begin", describe_action(first.action, language))
    return FirstStep(
        observation=first.step.observation or _scene(first, language) or sentences(language, task),
        thought=shorten(first.step.thought, _LONGEST_THOUGHT) or sentences(language, task, begin),
        control_label=first.action.control_label,
        control_text=first.action.control,
        function=first.action.function,
        args={
            key: shorten(value, _LONGEST_ARGUMENT) if isinstance(value, str) else value
            for key, value in own_arguments(first.action).items()
        },
        status=status,
        comment=shorten(first.step.comment, _LONGEST_THOUGHT),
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
        use = tool_use(attempt.action)
        # One command can fail for several reasons, and one reason can recur with other file names.
        kind = re.sub(r"\S*\w[./]\w\S*", "", short_error(attempt.error)) if use else text
        if attempt.worked or kind in tips:
            continue
        failed = say(language, "failed", text)
        # An agent that runs commands needs the error's own words, so they are kept, with their paths.
        if cause := short_error(attempt.error).rstrip(".。") if use else _cause(attempt.error, language):
            failed = say(language, "details", failed, cause)
        later = [other for other in attempts[index + 1 :] if other.worked and other.step.status != "FAIL"]
        # Where the log gives no cause, the agent's next comment is used instead.
        comment = plain_words(later[0].step.comment) if later and later[0].step.status != "FINISH" else ""
        note = say(language, "noted", comment) if comment and not cause else ""
        remedy = _remedy(text, later[:RETRY_REACH], language)
        if use and (said := next((_said(other, 2) for other in attempts[index + 1 :][:1]), "")):
            remedy, note = "", say(language, "noted", said)
        tips[kind] = Tip(text=sentences(language, failed, remedy, note), step=attempt.number)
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
    route = _in_words(condensed(attempts), language)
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

"""The drafter that needs no model. It says only what the log says."""

import re
from itertools import groupby

from experiences.lesson import FirstStep, Lesson, application_key
from experiences.lesson_limits import fitted
from experiences.readers.records import EpisodeRecord
from experiences.readers.targets import sentence_on_click, without_ids
from experiences.summarizing.actions import (
    describe_action,
    is_blind_click,
    only_looks,
    own_arguments,
)
from experiences.summarizing.answers import gives_answer_away
from experiences.summarizing.caution_tips import caution_tips
from experiences.summarizing.choice_tips import choice_tips
from experiences.summarizing.episodes import Attempt, attempts_of, is_cut_off, kind_of, other_wordings
from experiences.summarizing.moves import with_field_named
from experiences.summarizing.phrases import say, sentences
from experiences.summarizing.routes import route_of
from experiences.summarizing.run_tips import ending_tip, failure_tips
from experiences.summarizing.text import Language, language_of, last_sentences, one_line, shorten
from experiences.summarizing.tools import tool_use

_LONGEST_THOUGHT = 1_000
_LONGEST_ARGUMENT = 500
# A whole sentence may start with a name, such as iTunes or notes.txt.
_FRAGMENT = re.compile(r"\A(?![a-z]+[A-Z]|[\w-]+\.[a-z])[a-z,;)][^\n]{0,400}?[.!?]\s+(?=[A-Z])")
_FILLER = re.compile(r"\b(?:This|That) is the [\w ]{0,40}(?:step|action)\.\Z")


def draft_builtin(episode: EpisodeRecord) -> Lesson:
    language = language_of(episode.request)
    kind = kind_of(episode)
    route = list(map(with_field_named, route_of(episode)))
    plan = _in_words(episode, route, language)
    tips = failure_tips(episode, route, language)
    if ending := ending_tip(episode, plan, language):
        tips.insert(0, ending)
    else:
        tips += [*caution_tips(episode, route, language), *choice_tips(episode, route, language)]
    goes_on = len(route) > 1 or is_cut_off(episode)
    status = "CONTINUE" if goes_on else "FINISH" if kind == "procedure" else "FAIL"
    lesson = Lesson(
        request=episode.request,
        wordings=other_wordings(episode),
        kind=kind,
        applications=episode.applications,
        first_step=_first_step(episode, route[0], status, language) if route else FirstStep(),
        plan=plan,
        tips=tips,
    )
    return fitted(lesson)


def _in_words(episode: EpisodeRecord, attempts: list[Attempt], language: Language) -> list[str]:
    texts, current = [], ""
    for attempt in attempts:
        application = attempt.step.application or current
        # Following a link changes the site, but is no step of its own.
        if current and application_key(application) != application_key(current) and not _is_site(application):
            texts.append(say(language, "switch", application))
        texts.append(_with_purpose(episode, attempt, language))
        current = application
    steps = []
    for text, repeats in groupby(texts):
        count = len(list(repeats))
        steps.append(
            say(language, "times", text, count) if count > 1 and text != say(language, "report") else text
        )
    return steps


def _is_site(application: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+", application)) and not application.endswith(
        ".exe"
    )


def _with_purpose(episode: EpisodeRecord, attempt: Attempt, language: Language) -> str:
    """A script, an edit or a click at a point says little by itself, so the agent's words go with it."""
    text, use = describe_action(attempt.action, language), tool_use(attempt.action)
    if not (use.phrase in ("script", "edit_file") if use else is_blind_click(attempt.action)):
        return text
    thought = _FILLER.sub("", attempt.step.thought.strip())
    thought = thought if use else sentence_on_click(thought) or thought
    said = last_sentences(thought, 1) if len(attempt.step.actions) == 1 else ""
    purpose = without_ids(said).rstrip(".。")
    if not purpose or gives_answer_away(purpose, episode):
        purpose = attempt.action.control_type
    return say(language, "details", text, purpose) if purpose else text


def _first_step(episode: EpisodeRecord, first: Attempt, status: str, language: Language) -> FirstStep:
    task = say(language, "task", one_line(episode.request, 300))
    begin = say(language, "begin", describe_action(first.action, language))
    # After a step that is not in the plan, the agent's words are about that step.
    is_late = any(each.number < first.number and not only_looks(each.action) for each in attempts_of(episode))
    # The last step's comment is the closing report.
    is_closing = first.number == len(episode.steps) or first.step.status == "FINISH"

    def own(text: str) -> str:
        return "" if is_late or gives_answer_away(text, episode) else text

    return FirstStep(
        observation=own(first.step.observation) or _scene(first, language) or sentences(language, task),
        thought=shorten(own(_tidied(first.step.thought)), _LONGEST_THOUGHT)
        or sentences(language, task, begin),
        control_label=first.action.control_label,
        control_text=first.action.control,
        function=first.action.function,
        args={
            key: shorten(value, _LONGEST_ARGUMENT) if isinstance(value, str) else value
            for key, value in own_arguments(first.action).items()
        },
        status=status,
        comment="" if is_closing else shorten(own(first.step.comment), _LONGEST_THOUGHT),
    )


def _tidied(thought: str) -> str:
    """Without element numbers, and without a first sentence whose start the log has cut off."""
    return _FRAGMENT.sub("", without_ids(thought).strip())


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

"""A run's final answer, which belongs to that run and must reach no lesson."""

import re
from dataclasses import replace

from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.summarizing.actions import is_answer, is_message, is_report
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.text import HAN

_QUESTION = re.compile(
    r"(?:\A|[.,;:] |\band |\bthen )(?:please |(?:can|could) you )?"
    r"(?:what|which|who|whose|where|when|why|how|tell\w*|give me|list|count|compare|summari[sz]e|find out"
    r"|look up|measure|(?:find|get|show me|report|provide|presents?|calculate|extract) the)\b"
    r"|\b(?:check|see) (?:if|whether)\b|(?:\A(?:is|are|was|were|do|does|did|has|have)|\b(?:what|which|how))\b"
    r"[^\"“]*\?|(?<!好)(?<!可以)吗[?？]?\Z"
    r"|什么|多少|哪|是否|是谁|几[个点号次]|告诉我|列出|查询|查一下",
    re.IGNORECASE,
)
# Numbers, names and addresses are the parts of an answer that give it away.
_TELLING = re.compile(r"\S+@\S+\w|\d+(?:[.,:]\d+)*|(?<=[\w,:] )[A-Z][a-z]+")
_MARK = re.compile(r"<blank-\d+>")
_SHORT_ANSWER = 60
# More steps than this after a message to the user show that the run went on.
_STRAY_STEPS = 2


def is_question(request: str) -> bool:
    """Whether the request asks to be told something, rather than to have something done."""
    return bool(_QUESTION.search(request.strip()[:1_000]))


def before_the_answer(attempts: list[Attempt]) -> list[Attempt]:
    """Without the answers, and without whatever the agent did after its last one."""
    given = [index for index, each in enumerate(attempts) if is_answer(each.action) and each.worked]
    if given and not (
        is_message(attempts[given[-1]].action) and len(attempts) - given[-1] > _STRAY_STEPS + 1
    ):
        attempts = attempts[: given[-1]]
    return [attempt for attempt in attempts if not is_answer(attempt.action)]


def as_report(attempt: Attempt) -> Attempt:
    """The step "read the result and report it", with nothing of this run's result."""
    action = Action("summary")
    step = StepRecord([action], attempt.step.application, attempt.step.window)
    return replace(attempt, step=step, action=action)


def gives_answer_away(text: str, episode: EpisodeRecord) -> bool:
    text, request = (_MARK.sub(" ", each) for each in (text, episode.request))
    return any(_stands_in(part, text) and not _stands_in(part, request) for part in _answer_parts(episode))


def _answer_parts(episode: EpisodeRecord) -> set[str]:
    answers = [
        str(value)
        for step in episode.steps
        for action in step.actions
        if is_answer(action) or is_report(action)
        for value in action.arguments.values()
        if not isinstance(value, bool)
    ]
    if is_question(episode.request):
        answers += [step.comment for step in episode.steps[-1:]]
    answers = [_MARK.sub(" ", answer[:2_000]).strip(" .。") for answer in answers]
    parts = {part for answer in answers for part in _TELLING.findall(answer)}
    controls = " ".join(action.control for step in episode.steps for action in step.actions)
    # An answer may name the page that it was read from, and so may a thought.
    parts = {part for part in parts if not (part.isalpha() and part in controls)}
    return parts | {answer for answer in answers if 0 < len(answer) <= _SHORT_ANSWER}


def _stands_in(part: str, text: str) -> bool:
    letter = f"[^\\W{HAN}]"
    return part.casefold() in text.casefold() and bool(
        re.search(f"(?<!{letter}){re.escape(part)}(?!{letter})", text, re.IGNORECASE)
    )

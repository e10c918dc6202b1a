"""A draft written by a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from experiences.lesson import Blank, Lesson, Tip
from experiences.readers.records import Action, EpisodeRecord
from experiences.summarizing.actions import describe_action, is_idle
from experiences.summarizing.client import ModelClient
from experiences.summarizing.episodes import attempts_of, kind_of, other_wordings
from experiences.summarizing.marking import Marked
from experiences.summarizing.named_blanks import holds_every_blank, settled
from experiences.summarizing.prompt import messages
from experiences.summarizing.reply import Reply, parse_reply
from experiences.summarizing.task_context import LONE_RUN, TaskContext
from experiences.summarizing.templates import Templates
from experiences.summarizing.text import HAN, language_of

# Words that any step may have, so they do not tell two steps apart.
_COMMON = re.compile(r"\b(?:click|type|press|enter|into|and|then|the|in|on|a)\b|点击|输入|然后|[在中并按]")


@dataclass(frozen=True)
class Draft:
    lesson: Lesson
    model: str
    # Whether the reply was mended or asked for again, which a reviewer should know.
    repaired: bool
    raw_reply: str
    # Why the model wrote no lesson, if it wrote none. `lesson` is then the built-in draft.
    declined: Literal["", "nothing_new", "machine"] = ""
    why: str = ""


def draft_with_model(
    episode: EpisodeRecord,
    client: ModelClient,
    templates: Templates,
    instruction: str = "",
    blanks: Sequence[Blank] = (),
    task: TaskContext = LONE_RUN,
) -> Draft:
    """Raises ModelError when no model gives a usable reply.

    `blanks` are what the marks in `episode` stand for. The lesson has marks there too.
    """
    marked = Marked(episode, list(blanks))
    answer = client.ask(
        lambda visual, budget: messages(episode, templates, visual, instruction, budget, blanks, task),
        lambda text: parse_reply(marked.to_marks(text), templates),
    )
    reply = answer.value
    wordings = [text for text in reply.wordings if text.casefold() != episode.request.strip().casefold()]
    steps = {text: step for text, step in reply.tip_steps.items() if 1 <= step <= len(episode.steps)}
    lesson = Lesson(
        request=episode.request,
        wordings=wordings,
        kind=kind_of(episode),
        applications=episode.applications,
        first_step=reply.first_step,
        plan=_whole_plan(reply, episode),
        tips=[Tip(text=text, step=steps.get(text)) for text in reply.tips],
    )
    lesson = settled(lesson, marked, reply.blanks)
    wordings = [text for text in lesson.wordings if holds_every_blank(text, lesson)]
    lesson = lesson.changed(wordings=other_wordings(episode) + wordings)
    return Draft(lesson, answer.model, answer.repaired or reply.repaired, answer.raw_reply)


def _whole_plan(reply: Reply, episode: EpisodeRecord) -> list[str]:
    step, language = reply.first_step, language_of(episode.request)
    action = Action(step.function, step.args, step.control_text, step.control_label)
    if is_idle(action):
        return reply.plan
    first = describe_action(action, language)
    route = [describe_action(attempt.action, language) for attempt in attempts_of(episode) if attempt.worked]
    later = route[route.index(first) + 1 :] if first in route else route[1:]
    doubled = bool(reply.plan) and _repeats_first(reply.plan, first, later)
    return [first, *reply.plan[doubled:]]


def _repeats_first(plan: list[str], first: str, later: list[str]) -> bool:
    """Whether Plan opens with the first step again: its first item is closer to step 1 than to step 2."""
    opening, ours, next_ones = _terms(plan[0]), _terms(first), _terms(later[0] if later else "")
    if later and next_ones <= ours:
        # No word sets the second step apart, so only the number of steps can tell.
        return _share(ours, opening) >= 0.5 and len(plan) > len(later)
    likeness = _share(ours - next_ones or ours, opening)
    return plan[0] == first or (likeness >= 0.5 and _share(next_ones - ours, opening) == 0)


def _terms(text: str) -> set[str]:
    return set(re.findall(f"[{HAN}]|[^\\W{HAN}]+", _COMMON.sub(" ", text.lower())))


def _share(terms: set[str], found: set[str]) -> float:
    return len(terms & found) / len(terms) if terms else 0.0

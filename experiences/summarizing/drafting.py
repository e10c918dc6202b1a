"""A draft written by a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from experiences.lesson import Blank, FirstStep, Lesson, Tip
from experiences.lesson_limits import fitted
from experiences.readers.records import Action, EpisodeRecord
from experiences.summarizing.actions import describe_action, is_answer, is_idle
from experiences.summarizing.builtin import draft_builtin
from experiences.summarizing.client import ModelClient
from experiences.summarizing.episodes import kind_of, other_wordings
from experiences.summarizing.marking import Marked
from experiences.summarizing.named_blanks import holds_every_blank, settled
from experiences.summarizing.prompt import messages
from experiences.summarizing.prompt_rules import declines_for, ending_of
from experiences.summarizing.reply import Declined, Reply, parse_decline, parse_reply
from experiences.summarizing.routes import route_of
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
    offered = declines_for(episode, task)

    def parse(text: str) -> Reply | Declined:
        return parse_decline(text, offered) or parse_reply(marked.to_marks(text), templates)

    answer = client.ask(
        lambda visual, budget: messages(episode, templates, visual, instruction, budget, blanks, task), parse
    )
    reply, repaired = answer.value, answer.repaired or answer.value.repaired
    if isinstance(reply, Declined):
        return Draft(
            draft_builtin(episode), answer.model, repaired, answer.raw_reply, reply.reason, reply.why
        )
    lesson = _lesson(reply, marked)
    if lesson.kind == "pitfall" and not lesson.tips and not task.adds_to_approved:
        # Agents get only the tips of a pitfall, so one without any would warn of nothing.
        lesson = lesson.changed(tips=draft_builtin(episode).tips)
    return Draft(fitted(lesson), answer.model, repaired, answer.raw_reply)


def _lesson(reply: Reply, marked: Marked) -> Lesson:
    episode = marked.record
    wordings = [text for text in reply.wordings if text.casefold() != episode.request.strip().casefold()]
    steps = {text: step for text, step in reply.tip_steps.items() if 1 <= step <= len(episode.steps)}
    first_step = _first_step(reply, episode)
    lesson = Lesson(
        request=episode.request,
        wordings=wordings,
        kind=kind_of(episode),
        applications=episode.applications,
        first_step=first_step,
        plan=_whole_plan(first_step, reply.plan, episode),
        tips=[Tip(text=text, step=steps.get(text)) for text in reply.tips],
    )
    lesson = settled(lesson, marked, reply.blanks)
    wordings = [text for text in lesson.wordings if holds_every_blank(text, lesson)]
    return lesson.changed(wordings=other_wordings(episode) + wordings)


def _first_step(reply: Reply, episode: EpisodeRecord) -> FirstStep:
    """Whatever the model wrote, the example gives no run's answer, and finishes only what was finished."""
    step = reply.first_step
    if is_answer(_action_of(step)):
        step = FirstStep(observation=step.observation, thought=step.thought, status=step.status)
    if step.status == "FINISH" and (ending := ending_of(episode)) in ("failed", "cut off"):
        return step.model_copy(update={"status": "CONTINUE" if reply.plan or ending == "cut off" else "FAIL"})
    return step


def _action_of(step: FirstStep) -> Action:
    return Action(step.function, step.args, step.control_text, step.control_label)


def _whole_plan(step: FirstStep, plan: list[str], episode: EpisodeRecord) -> list[str]:
    action, language = _action_of(step), language_of(episode.request)
    if is_idle(action):
        return plan
    first = describe_action(action, language)
    route = [describe_action(attempt.action, language) for attempt in route_of(episode)]
    later = route[route.index(first) + 1 :] if first in route else route[1:]
    doubled = bool(plan) and _repeats_first(plan, first, later)
    return [first, *plan[doubled:]]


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

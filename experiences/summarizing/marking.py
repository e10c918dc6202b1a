"""A run with marks in place of its values, so that whatever is drafted from it has blanks there.

A mark is written `<blank-1>`. Braces would be read as key codes and masked as passwords.
"""

import copy
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from experiences import blanks
from experiences.blanks import Use, Value, Values
from experiences.lesson import Blank, Lesson
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.summarizing.actions import (
    describe_action,
    is_answer,
    is_aside,
    is_glance,
    is_wait,
    own_arguments,
    sort_of,
    texts_used,
)
from experiences.summarizing.episodes import Attempt, actions_of, attempts_of, kind_of
from experiences.summarizing.found_items import named_places, open_found_items, shorten_rows
from experiences.summarizing.moves import opens_own_page
from experiences.summarizing.pointing import with_known_targets
from experiences.summarizing.routes import Needless, straight_way
from experiences.summarizing.text import language_of

MARK = re.compile(r"<blank-(\d+)>")
# How much of what the screen showed is searched for a value that was typed later.
_REMEMBERED = 20_000
_ENDING = re.compile(r"(?:\{ENTER\}|[\r\n])*\Z")


@dataclass(frozen=True)
class Marked:
    record: EpisodeRecord
    # `<blank-1>` is the first of these.
    blanks: list[Blank]

    def to_braces(self, text: str) -> str:
        by_mark = {_mark(number): blank.in_braces for number, blank in enumerate(self.blanks)}
        return MARK.sub(lambda found: by_mark.get(found[0], found[0]), text)

    def to_marks(self, text: str) -> str:
        for number, blank in enumerate(self.blanks):
            text = text.replace(blank.in_braces, _mark(number))
        return text

    @property
    def as_asked(self) -> EpisodeRecord:
        """With this run's values back in its requests, as far as they are no secrets."""
        examples = {blank.name: blank.example for blank in self.blanks}
        request, subtask = (
            blanks.joined(blanks.pieces_of(self.to_braces(text), self.blanks, examples))
            for text in (self.record.round_request, self.record.subtask)
        )
        return replace(self.record, round_request=request, subtask=subtask)

    def with_blanks(self, draft: Lesson) -> Lesson:
        """`draft` was written from the marked record."""
        lesson = blanks.rewritten(draft, self.to_braces).changed(blanks=[*self.blanks, *draft.blanks])
        needed = {name for step in lesson.plan for name in blanks.names_in(step, lesson.blanks)}
        for blank in lesson.blanks:
            # An agent should not be sent looking for a value that no step uses.
            is_idle = blank.name not in needed or lesson.kind == "pitfall" or _is_option(blank, lesson.plan)
            if blank.source and is_idle:
                lesson = blanks.turned_back(lesson, blank)
        return blanks.pruned(lesson)


def _is_option(blank: Blank, plan: list[str]) -> bool:
    """Whether it is a number that belongs to a command's own words, as in `head -20` or `x86_64`."""
    outside = [re.sub(rf"(?: -|_){re.escape(blank.in_braces)}(?=.*`)", "", step) for step in plan]
    return blank.example.isdigit() and not any(blank.in_braces in step for step in outside)


def mark_values(episode: EpisodeRecord, varying: Collection[str] = ()) -> Marked:
    """`varying` are clicked texts that other runs of the task show to change."""
    episode = _own_copy(episode)
    steps = episode.steps
    needless = _needless(episode)
    route = [each.action for each in _tried(episode) if each.worked and id(each.action) not in needless]
    places = list(_places(episode, needless))
    uses = [use for use, _, _ in places]
    others = [episode.round_request, *(use.text for use in uses), *(step.thought for step in steps)]
    titles = [each.action.control for each in _tried(episode) if opens_own_page(each)]
    values = blanks.find_values(
        episode.request,
        uses,
        episode.applications,
        varying={*varying, *named_places(episode.request, titles)},
        other_texts=others,
        steps=list(map(describe_action, route)),
    )
    shorten_rows(values, uses, titles)
    open_found_items(values, uses, titles)
    _keep_menus_whole(places, values)
    if not values.found:
        return Marked(episode, [])

    def marker(value: Value) -> str:
        return _mark(values.found.index(value))

    def prose(text: str) -> str:
        return values.in_prose(text, marker)

    _mark_actions(episode, places, values, marker)
    _repeat_lists(episode, route, values, marker)
    for step in steps:
        step.actions = [Needless(**vars(each)) if id(each) in needless else each for each in step.actions]
    request = values.in_request(marker)
    record = replace(
        episode,
        round_request=prose(episode.round_request)
        if episode.subtask not in ("", episode.round_request)
        else request,
        subtask=request if episode.subtask else "",
        outcome_reason=prose(episode.outcome_reason),
        steps=[_in_prose(step, prose) for step in steps],
    )
    return Marked(record, [value.blank for value in values.found])


def clicked_in(episode: EpisodeRecord) -> list[str]:
    episode = _own_copy(episode)
    return [use.text for use, _, _ in _places(episode, _needless(episode)) if use.how == "clicked"]


def _own_copy(episode: EpisodeRecord) -> EpisodeRecord:
    """Its clicks are already named, so each action stays one object, and may be changed."""
    steps = [
        replace(step, actions=copy.deepcopy(actions_of(step, episode.request)))
        for step in with_known_targets(episode.steps)
    ]
    return replace(episode, steps=steps)


def _mark(number: int) -> str:
    return f"<blank-{number + 1}>"


def _tried(episode: EpisodeRecord) -> list[Attempt]:
    return [each for each in attempts_of(episode) if not (is_glance(each.action) or is_wait(each.action))]


def _needless(episode: EpisodeRecord) -> set[int]:
    """The ids of the actions that worked, but that a procedure's plan leaves out."""
    if kind_of(episode) == "pitfall":
        return set()
    kept = {id(attempt.action) for attempt in straight_way(episode)}
    return {id(each.action) for each in _tried(episode) if each.worked and id(each.action) not in kept}


def _places(episode: EpisodeRecord, needless: set[int]) -> Iterator[tuple[Use, Action, str]]:
    """Each use, with its action and the argument that holds it. The control has no argument's name."""
    is_pitfall, seen, number = kind_of(episode) == "pitfall", "", 0
    for attempt in _tried(episode):
        action = attempt.action
        counts = attempt.worked and id(action) not in needless
        seen = f"{seen}\n{attempt.step.observation}"[-_REMEMBERED:]
        used = texts_used(action) if (counts or is_pitfall) and not is_answer(action) else []
        number += counts
        for key, how in used:
            text = _ENDING.sub("", str(action.arguments[key])) if key else action.control
            field = action.control if how in ("typed", "chosen") else key
            yield Use(text, how, number, field, seen), action, key
        if not any(how == "typed" for _, how in used):
            seen += f"\n{_reported(attempt)}"


def _reported(attempt: Attempt) -> str:
    """An agent that reads something off the screen says so in its comment, or in a note."""
    action = attempt.action
    notes = [] if texts_used(action) and not is_aside(action) else map(str, own_arguments(action).values())
    return "\n".join([action.result[:_REMEMBERED], attempt.step.comment, *notes])


def _keep_menus_whole(places: list[tuple[Use, Action, str]], values: Values) -> None:
    """The menu "Desks & Chairs" leads to the value "Chairs", but no menu is called "Desks & Lamps"."""
    for place, (use, action, _) in enumerate(places):
        later = [value for other, found in values.inside.items() if other > place for _, value in found]
        if sort_of(action) == "hover" and any(
            span.end - span.start < len(use.text) and value in later
            for span, value in values.inside.get(place, [])
        ):
            del values.inside[place]


def _mark_actions(
    episode: EpisodeRecord,
    places: list[tuple[Use, Action, str]],
    values: Values,
    marker: Callable[[Value], str],
) -> None:
    """Changes the actions in place. What was typed or clicked changes only where it holds a value."""
    examined = {(id(action), key) for _, action, key in places}
    for step in episode.steps:
        for action in step.actions:
            # UFO repeats the control's name among the arguments.
            action.arguments = own_arguments(action) if action.control else action.arguments
            if (id(action), "") not in examined and not any(how == "typed" for _, how in texts_used(action)):
                action.control = values.in_prose(action.control, marker)
            if " " in action.function:
                action.function = values.in_prose(action.function, marker)
            action.result, action.error = (
                values.in_prose(text, marker) for text in (action.result, action.error)
            )
            for key, value in action.arguments.items():
                if (id(action), key) not in examined:
                    action.arguments[key] = _in_argument(value, values, marker)
    for place, (use, action, key) in enumerate(places):
        if place in values.inside:
            marked = values.in_use(place, use, marker)
            if key:
                action.arguments[key] = marked + str(action.arguments[key])[len(use.text) :]
            else:
                action.control = marked


def _repeat_lists(
    episode: EpisodeRecord, route: list[Action], values: Values, marker: Callable[[Value], str]
) -> None:
    """Keeps only the steps for a list's first item, and adds a step to repeat them where one is needed."""
    for number in values.repeats:
        route[number - 1].skipped = True
    for number, (count, value) in values.rounds.items():
        step = next(
            step for step in episode.steps if any(action is route[number - 1] for action in step.actions)
        )
        place = next(place for place, action in enumerate(step.actions) if action is route[number - 1])
        step.actions.insert(
            place + 1, Action(blanks.repeat_step(count, marker(value), language_of(episode.request)))
        )


def _in_argument(value: Any, values: Values, marker: Callable[[Value], str]) -> Any:
    if isinstance(value, list):
        return [_in_argument(item, values, marker) for item in value]
    if isinstance(value, dict):
        return {key: _in_argument(item, values, marker) for key, item in value.items()}
    is_text = isinstance(value, str) and value not in ("left", "right", "middle", "up", "down")
    return values.in_prose(value, marker) if is_text else value


def _in_prose(step: StepRecord, prose: Callable[[str], str]) -> StepRecord:
    texts: dict[str, Any] = {
        name: prose(getattr(step, name)) for name in ("window", "observation", "thought", "comment", "error")
    }
    return replace(step, plan=list(map(prose, step.plan)), **texts)

"""Names an action's target by what earlier steps knew of it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from experiences.readers.records import Action, StepRecord
from experiences.readers.targets import elements_in, named_option, named_target, pointed_target
from experiences.summarizing.actions import is_blind_click, is_glance, is_wait, name_of

_MOVES = ("move", "mousemove", "moveto", "movecursor")
_PAGE_READS = re.compile("readpage|find|snapshot")


def with_known_targets(steps: list[StepRecord]) -> Iterator[StepRecord]:
    """A step that gains nothing stays the same object, and so does such an action."""
    elements: dict[str, str] = {}
    # Where the pointer was moved to, and what the agent said is there, until something is done.
    point: dict[str, object] = {}
    pointed = ""
    for step in steps:
        actions = []
        for action in step.actions:
            known = action
            if name := not action.control and elements.get(str(action.arguments.get("ref"))):
                arguments = {key: value for key, value in action.arguments.items() if key != "ref"}
                known = replace(action, control=name, arguments=arguments)
            elif point:
                known = _at_pointer(action, step, point, pointed)
            actions.append(known)
            if action.skipped or action.error:
                continue
            if name_of(action) in _MOVES:
                point = _point(action)
                pointed = action.control or (pointed_target(step.thought) if len(step.actions) == 1 else "")
            elif not (is_glance(action) or is_wait(action)):
                point, pointed = _point(known), ""
            if _PAGE_READS.fullmatch(name_of(action)) or "[ref=" in action.result:
                elements |= elements_in(action.result)
        is_same = all(new is old for new, old in zip(actions, step.actions, strict=True))
        yield step if is_same else replace(step, actions=actions)


def _point(action: Action) -> dict[str, object]:
    return {key: action.arguments[key] for key in "xy"} if {"x", "y"} <= action.arguments.keys() else {}


def _at_pointer(action: Action, step: StepRecord, point: dict[str, object], pointed: str) -> Action:
    """Anthropic's first computer tool clicks, and starts a drag, wherever the pointer is."""
    if name_of(action) == "leftclickdrag" and "start_x" not in action.arguments:
        return replace(action, arguments={f"start_{key}": point[key] for key in point} | action.arguments)
    if not is_blind_click(action):
        return action
    is_there = _point(action) == point or not action.arguments.keys() - {"button", "text", "key", "keys"}
    if not is_there or (_point(action) and not pointed):
        return action
    # The step's own words come first. They are applied later.
    control = "" if named_target(step.thought) or named_option(step.thought) else pointed
    return replace(action, control=control, arguments=action.arguments | point)

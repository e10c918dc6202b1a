"""Retrieved experiences and plans as text for any agent's prompt."""

from collections.abc import Sequence

from experience_client.advice import Experience, PlanContent

HEADING = "Reviewed experience from earlier runs. Use what fits this request; the request comes first."
PLAN_HEADING = "A plan from reviewed experience. Use what fits this request; the request comes first."
HOST_HEADING = (
    "<Sub-tasks From Reviewed Experience:> These worked, in this order, for a request like the current one. "
    "Where a name, number or aim in them differs from the current request, use the request's. Otherwise keep "
    "their wording, since the AppAgent finds its steps by it. Skip those already completed."
)


def block(experiences: Sequence[Experience], max_characters: int) -> str:
    """Half a procedure, or one without its tips, would mislead, so each goes in whole or not at all."""
    procedures = [_procedure(item) for item in experiences if item.kind == "procedure"]
    warnings = [_warning(item) for item in experiences if item.kind == "pitfall"]
    text = HEADING
    # A warning is worth more than a second way to do the same thing.
    for item in [*procedures[:1], *warnings, *procedures[1:]]:
        if len(longer := f"{text}\n\n{item}") <= max_characters:
            text = longer
    return "" if text == HEADING else text


def plan_block(plan: PlanContent) -> str:
    if not (plan.steps or plan.tips):
        return ""
    lines, application = [PLAN_HEADING], None
    for number, step in enumerate(plan.steps, 1):
        if step.application and step.application != application:
            application = step.application
            lines.append(f"In {_one_line(application)}:")
        lines.append(f"{number}. {_one_line(step.text)}")
    tips = [f"Tip: {_one_line(tip)}" for tip in plan.tips]
    return "\n".join([*lines, *tips, *_still_open(plan.open), *_not_covered(plan)])


def host_block(plan: PlanContent) -> str:
    """For UFO's HostAgent, which chooses applications and words subtasks but takes no steps itself."""
    if not plan.subtasks:
        return ""
    lines = [HOST_HEADING]
    for number, subtask in enumerate(plan.subtasks, 1):
        where = f"In {subtask.application}: " if subtask.application else ""
        lines.append(_one_line(f"{number}. {where}{subtask.request}"))
    wording = "\n".join(lines)
    if in_subtasks := [name for name in plan.open if _in_braces([name]) in wording]:
        lines.append(
            f"Open blanks: {_in_braces(in_subtasks)}. When you assign a sub-task, replace each with its "
            "value, from the request, an earlier sub-task's result or the screen."
        )
    if in_steps := [name for name in plan.open if name not in in_subtasks]:
        lines.append(
            f"Open blanks in the AppAgents' steps: {_in_braces(in_steps)}. If an earlier sub-task gave such "
            "a value, pass it on in your message. Otherwise leave it to the AppAgent."
        )
    # The server's tip on where to find a value opens with its blank. Other tips are about steps.
    openings = tuple(_in_braces([name]) for name in plan.open)
    lines += [f"Tip: {_one_line(tip)}" for tip in plan.tips if tip.startswith(openings)]
    return "\n".join([*lines, *_not_covered(plan)])


def _still_open(names: Sequence[str]) -> list[str]:
    if not names:
        return []
    return [f"Open blanks: {_in_braces(names)}. Put the right value in place of each; never type the braces."]


def _not_covered(plan: PlanContent) -> list[str]:
    if plan.uncovered:
        parts = "; ".join(f'"{_one_line(part)}"' for part in plan.uncovered)
        return [f"Not covered: {parts}. This must still be done, so plan it yourself."]
    if plan.complete is False:
        return ["This does not cover the whole request, so plan the rest yourself."]
    return []


def _in_braces(names: Sequence[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in names)


def _procedure(experience: Experience) -> str:
    steps = [f"{number}. {_one_line(step)}" for number, step in enumerate(experience.plan, 1)]
    tips = [f"Tip: {_one_line(tip)}" for tip in experience.tips]
    return "\n".join([f"Procedure for {_subject(experience)}:", *steps, *tips, *_still_open(experience.open)])


def _warning(experience: Experience) -> str:
    """A pitfall's plan is what failed, so it is never shown."""
    warnings = [f"Warning: {_one_line(tip)}" for tip in experience.tips]
    return "\n".join([f"Pitfall: an attempt at {_subject(experience)} went wrong.", *warnings])


def _subject(experience: Experience) -> str:
    where = f" in {', '.join(experience.app_list)}" if experience.app_list else ""
    return _one_line(f'"{experience.request}"{where}')


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())

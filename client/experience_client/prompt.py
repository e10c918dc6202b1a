"""Retrieved experiences as text for any agent's prompt."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from experience_client.results import Experience

HEADING = "Reviewed experience from earlier runs. Use what fits this request; the request comes first."


def block(experiences: Sequence["Experience"], max_characters: int) -> str:
    """Half a procedure, or one without its tips, would mislead, so each goes in whole or not at all."""
    procedures = [_procedure(item) for item in experiences if item.kind == "procedure"]
    warnings = [_warning(item) for item in experiences if item.kind == "pitfall"]
    text = HEADING
    # A warning is worth more than a second way to do the same thing.
    for item in [*procedures[:1], *warnings, *procedures[1:]]:
        if len(longer := f"{text}\n\n{item}") <= max_characters:
            text = longer
    return "" if text == HEADING else text


def _procedure(experience: "Experience") -> str:
    steps = [f"{number}. {_one_line(step)}" for number, step in enumerate(experience.plan, 1)]
    tips = [f"Tip: {_one_line(tip)}" for tip in experience.tips]
    return "\n".join([f"Procedure for {_subject(experience)}:", *steps, *tips])


def _warning(experience: "Experience") -> str:
    """A pitfall's plan is what failed, so it is never shown."""
    warnings = [f"Warning: {_one_line(tip)}" for tip in experience.tips]
    return "\n".join([f"Pitfall: an attempt at {_subject(experience)} went wrong.", *warnings])


def _subject(experience: "Experience") -> str:
    where = f" in {', '.join(experience.app_list)}" if experience.app_list else ""
    return _one_line(f'"{experience.request}"{where}')


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())

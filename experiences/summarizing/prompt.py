"""The messages that ask a model to summarise an episode."""

import base64
from collections.abc import Sequence
from typing import Any

from experiences.lesson import Blank
from experiences.readers.records import Attachment, EpisodeRecord, ReadError
from experiences.summarizing.client import BUDGET, Message
from experiences.summarizing.fence import UNTRUSTED, as_data, fenced
from experiences.summarizing.marking import Marked
from experiences.summarizing.prompt_data import data_lines
from experiences.summarizing.prompt_rules import REVIEWER, STANDING_RULES, rules_for
from experiences.summarizing.task_context import TaskContext
from experiences.summarizing.templates import Templates
from experiences.summarizing.text import language_of, shorten

__all__ = ["UNTRUSTED", "as_data", "fenced", "language_rule", "messages", "screenshots_of"]

LONGEST_SIDE = 1280
# A caller that gives no task reads the reply with `parse_reply`, which takes only a lesson.
_LESSON_WANTED = TaskContext(must_draft=True)


def messages(
    episode: EpisodeRecord,
    templates: Templates,
    visual: bool,
    instruction: str = "",
    budget: int = BUDGET,
    blanks: Sequence[Blank] = (),
    task: TaskContext = _LESSON_WANTED,
) -> list[Message]:
    """`instruction` is a reviewer's wish for this draft; `budget` is the characters allowed for data."""
    images = _images(episode) if visual else []
    template = templates.visual if images else templates.nonvisual
    parts = [
        fenced(data_lines(episode, blanks, task, budget)),
        rules_for(episode, task),
        language_rule(episode.request),
        template.user_text(as_data(shorten(episode.request, budget // 8))),
    ]
    text = Marked(episode, list(blanks)).to_braces("\n\n".join(parts))
    system = [template.system.strip(), STANDING_RULES]
    if instruction.strip():
        # No text of a log reaches the system message, so none can pose as the reviewer.
        system.append(f"{REVIEWER}\n{instruction.strip()}")
    return [
        {"role": "system", "content": "\n\n".join(system)},
        # Text-only servers often take nothing but a string.
        {"role": "user", "content": [*images, {"type": "text", "text": text}] if images else text},
    ]


def language_rule(request: str) -> str:
    language = "Chinese, as the request is" if language_of(request) == "zh" else "the language of the request"
    return f"Write in {language}. Leave JSON keys, function names and control names as they are."


def screenshots_of(episode: EpisodeRecord) -> dict[str, Attachment]:
    """The screenshots that a model is shown, by when they were taken."""
    shots = [
        (f"before step {number}", step) for number, step in enumerate(episode.steps, 1) if step.screenshot
    ]
    chosen = dict(shots[:1] + [(when, step) for when, step in shots if step.failed][:1])
    screens = {when: step.screenshot for when, step in chosen.items()} | {
        "at the end": episode.final_screenshot
    }
    return {when: screenshot for when, screenshot in screens.items() if screenshot}


def _images(episode: EpisodeRecord) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    for when, screenshot in screenshots_of(episode).items():
        if url := _data_url(screenshot):
            parts.append({"type": "text", "text": f"The screen {when}:"})
            parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts


def _data_url(screenshot: Attachment) -> str:
    from experiences.readers.images import scaled_jpeg

    try:
        jpeg = scaled_jpeg(screenshot.read(), LONGEST_SIDE)
    except (ReadError, OSError, ValueError):
        # The steps are worth summarising without it.
        return ""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode("ascii")

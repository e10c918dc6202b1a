"""Roughly what drafting an episode will use, before any model is called."""

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.prompt import messages, screenshots_of
from experiences.summarizing.templates import Templates

# OpenAI counts 85 for an image and 170 for each 512-pixel tile; a scaled screen has six.
TOKENS_PER_SCREENSHOT = 85 + 6 * 170
REPLY_TOKENS = 300
REPLY_TOKENS_PER_STEP = 20
MOST_PLAN_STEPS = 40


def estimate_tokens(episode: EpisodeRecord, templates: Templates, visual: bool) -> tuple[int, int]:
    """Input and output tokens of one call. No screenshot is read."""
    images = len(screenshots_of(episode)) if visual else 0
    template = templates.visual if images else templates.nonvisual
    text = "".join(message["content"] for message in messages(episode, Templates(template, template), False))
    narrow = len(text.encode("ascii", "ignore"))
    # About four ASCII characters make a token, and about one of any other.
    read = narrow // 4 + len(text) - narrow + images * TOKENS_PER_SCREENSHOT
    return read, REPLY_TOKENS + REPLY_TOKENS_PER_STEP * min(len(episode.steps), MOST_PLAN_STEPS)

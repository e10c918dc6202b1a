"""An episode's screenshots and steps, as the draft screen and the session page show them."""

from typing import Any

from django.http import HttpRequest

from experiences.models import Episode
from experiences.views.common import number

# The strip of thumbnails loads this many steps at first, and the rest when it is scrolled that far.
FIRST_STEPS = 12


def stage_context(request: HttpRequest, episode: Episode | None) -> dict[str, Any]:
    if episode is None:
        return {}
    # The number after the last step stands for the final screenshot.
    end = episode.step_count + 1
    shown = min(max(number(request.GET.get("step"), 1), 1), end if episode.final_screenshot_id else end - 1)
    steps = episode.steps.select_related("screenshot")
    step = steps.filter(number=shown).first()
    has_more = False
    if "rest" in request.GET:
        steps = steps[FIRST_STEPS:]
    elif shown < FIRST_STEPS < end - 1:
        steps, has_more = steps[:FIRST_STEPS], True
    return {
        "episode": episode,
        "episode_query": f"episode={episode.position}&" if "episode" in request.GET else "",
        "steps": steps,
        "has_more": has_more,
        "shown": shown,
        "end": end,
        "step": step,
        "screenshot": step.screenshot if step else episode.final_screenshot,
    }

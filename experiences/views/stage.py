"""An episode's screenshots and steps, as the draft screen and the session page show them."""

from typing import Any

from django.http import HttpRequest

from experiences.models import Episode
from experiences.views.common import number


def stage_context(request: HttpRequest, episode: Episode | None) -> dict[str, Any]:
    if episode is None:
        return {}
    steps = list(episode.steps.select_related("screenshot"))
    # One past the last step is the screen as the episode left it.
    end = len(steps) + 1
    shown = min(max(number(request.GET.get("step"), 1), 1), end if episode.final_screenshot_id else end - 1)
    step = steps[shown - 1] if 0 < shown < end else None
    return {
        "episode": episode,
        "kept": f"episode={episode.position}&" if "episode" in request.GET else "",
        "steps": steps,
        "shown": shown,
        "end": end,
        "step": step,
        "screenshot": step.screenshot if step else episode.final_screenshot,
    }

"""Log partitions: what UFO's summarizer calls episodes."""

import base64
import re
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from experiences.readers import ReadError, Unreadable, read_path
from experiences.readers.jsontext import as_dict, as_list, as_text
from experiences.readers.records import Attachment, EpisodeRecord
from experiences.readers.ufo.rows import read_turn

Partition = Mapping[str, Any]


def read_partitions(log_path: Path) -> list[dict[str, Any]]:
    episodes, faults = [], []
    for item in read_path(log_path):
        if isinstance(item, Unreadable):
            faults.append(f"{item.path}: {item.reason}")
            continue
        # Read the screenshots now, because a zip is closed once the reader moves on.
        for episode in item.episodes:
            episode.final_screenshot = _in_memory(episode.final_screenshot)
            for step in episode.steps:
                step.screenshot = _in_memory(step.screenshot)
            episodes.append(episode)
    if faults and not episodes:
        raise ReadError(" ".join(faults))
    for fault in faults:
        warnings.warn(fault, stacklevel=3)
    return [
        {
            "subtask_index": index,
            "subtask": episode.request,
            "request": episode.round_request,
            "application": next(iter(episode.applications), ""),
            "episode": episode,
        }
        for index, episode in enumerate(episodes)
    ]


def _in_memory(screenshot: Attachment | None) -> Attachment | None:
    try:
        return Attachment(screenshot.name, partial(bytes, screenshot.read())) if screenshot else None
    except ReadError:
        return None


def episode_of(partition: Partition) -> EpisodeRecord:
    """Takes ours, UFO 1's (`request`, `step_0`, ...) and later versions' (`subtask`, `logs`)."""
    if isinstance(partition.get("episode"), EpisodeRecord):
        return partition["episode"]
    rows = [
        (row, as_dict(row.get("ScreenshotURLs")).get("CleanScreenshot"))
        for row in map(as_dict, as_list(partition.get("logs")))
    ]
    rows += [
        (as_dict(as_dict(step).get("response")), as_dict(as_dict(step).get("screenshot")).get("raw"))
        for key, step in partition.items()
        if re.fullmatch(r"step_\d+", key)
    ]
    episode = EpisodeRecord(as_text(partition.get("request")), as_text(partition.get("subtask")))
    for row, image in rows:
        turn = read_turn(row)
        episode.round_request = episode.round_request or turn.request
        if turn.role != "host":
            turn.step.application = turn.step.application or as_text(partition.get("application"))
            if encoded := as_text(image).partition("base64,")[2]:
                turn.step.screenshot = Attachment("screenshot", partial(base64.b64decode, encoded))
            episode.steps.append(turn.step)
    if not (episode.request and episode.steps):
        raise ReadError("The log partition has no request, or no step in an application.")
    return episode

"""What a drafter is given of a run: its values as blanks, and no secrets."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from experiences import blanks
from experiences.lesson import Blank, Lesson
from experiences.readers.records import EpisodeRecord
from experiences.safety import Masker
from experiences.safety.masking import PASSWORD
from experiences.safety.passwords import names_a_secret
from experiences.summarizing.marking import Marked, clicked_in, mark_values


def for_drafting(episode: EpisodeRecord, masker: Masker, alikes: Sequence[Lesson] = ()) -> Marked:
    """Blanks are found before masking, which would make two addresses look like one.

    `alikes` are lessons for the same task, which show what changes from run to run.
    """
    masked = masker.episode(episode)
    arguments = "\n".join(_as_logged(action.arguments) for step in masked.steps for action in step.actions)

    def is_hidden(text: str) -> bool:
        return _as_logged(text)[1:-1] not in arguments and masker.text(text) == text

    clicked = clicked_in(episode) if alikes else []
    varying = {text for lesson in alikes for text in blanks.varying(episode.request, clicked, lesson)}
    marked = mark_values(episode, varying, is_hidden)
    safe = [_without_secret(blank, masker, masked.request, arguments) for blank in marked.blanks]
    secrets = [
        raw.example for raw, blank in zip(marked.blanks, safe, strict=True) if blank.example == PASSWORD
    ]
    return replace(marked, record=masker.episode(marked.record, secrets), blanks=safe)


def _without_secret(blank: Blank, masker: Masker, masked_request: str, masked_arguments: str) -> Blank:
    """An example is kept only as far as masking leaves it in the run."""
    example = masker.text(blank.example)
    is_left = _as_logged(example)[1:-1] in masked_arguments if blank.source else example in masked_request
    # A very short password stands in any text, so there the blank's name decides.
    if not is_left or (PASSWORD in masked_arguments and names_a_secret(blank.name) and not blank.source):
        is_phone = "<phone>" in masked_request and re.fullmatch(r"[\d +()-]+", example)
        example = "<phone>" if is_phone else PASSWORD
    return blank.model_copy(update={"example": example})


def _as_logged(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)

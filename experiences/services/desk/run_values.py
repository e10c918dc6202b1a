"""What a drafter is given of a run: its values as blanks, and no secrets."""

from collections.abc import Sequence

from experiences import blanks
from experiences.lesson import Lesson
from experiences.readers.records import EpisodeRecord
from experiences.safety import Masker
from experiences.safety.masking import unnumbered
from experiences.summarizing.marking import Marked, clicked_in, mark_values


def for_drafting(episode: EpisodeRecord, masker: Masker, alikes: Sequence[Lesson] = ()) -> Marked:
    """`alikes` are lessons for the same task, which show what changes from run to run.

    Secrets are masked first, so that no piece of one can be taken for a value, and are still told apart.
    """
    episode = masker.episode_numbered(episode)
    return unnumbered(
        mark_values(episode, varying(episode.request, clicked_in(episode) if alikes else [], alikes))
    )


def varying(request: str, clicked: list[str], alikes: Sequence[Lesson]) -> set[str]:
    """Which of the clicked texts other runs of the task show to be values."""
    return {text for lesson in alikes for text in blanks.varying(request, clicked, lesson)}

"""Follower mode replays a written plan, and logs each of its steps as a round. They are one task."""

from experiences.readers.records import EpisodeRecord, SessionRecord
from experiences.readers.ufo.outcomes import Verdict, set_outcomes
from experiences.readers.ufo.runs import Run


def join_rounds(session: SessionRecord, run: Run, verdict: Verdict | None) -> None:
    """Makes the session's episodes one. They stay in `rounds`, for a session that is stored that way."""
    rounds = session.rounds = session.episodes
    # Only the verdict names the task. Without one, the plan's own steps stand in for it.
    steps_asked = "; ".join(dict.fromkeys(episode.round_request for episode in rounds))
    task = (verdict.request if verdict else "") or (steps_asked if run.only_opens_at_first else run.request)
    whole = EpisodeRecord(
        task,
        steps=[step for episode in rounds for step in episode.steps],
        final_screenshot=rounds[-1].final_screenshot,
    )
    session.episodes = [whole]
    set_outcomes(session, run.last_step, verdict)
    # The plan goes on after a step has failed, so its last step does not speak for the task.
    failed = next((episode for episode in rounds if episode.outcome == "failure"), None)
    if failed and whole.outcome_source != "model":
        whole.outcome, whole.outcome_source, whole.outcome_reason = "failure", "agent", failed.outcome_reason

from typing import Any, Literal

from ninja import Schema
from pydantic import ConfigDict, Field

from experiences.readers.records import Outcome


class Problem(Schema):
    detail: str


class Query(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    request: str = Field(examples=["Save the report as a PDF"])
    app: str | None = Field(None, description="`EXCEL.EXE` and `excel` are the same.", examples=["word"])
    top_k: int | None = Field(None, ge=1, le=100, description="Never more than the server's setting.")
    run_id: str | None = Field(None, max_length=200, description="Joins this answer to the run's session.")


class RetrieveQuery(Query):
    ufo_version: int | None = Field(None, ge=1, le=3, description="Adds `ufo_record`, shaped for that UFO.")
    action_sequence: bool = Field(False, description="UFO's ACTION_SEQUENCE, for `ufo_record`.")


class PlanQuery(Query):
    built_in: bool = Field(False, description="Plan without a language model, which is far quicker.")


class ServedExperience(Schema):
    id: int
    revision: int
    kind: Literal["procedure", "pitfall"]
    score: float
    request: str
    app_list: list[str]
    example: dict[str, Any]
    plan: list[str]
    tips: list[str]
    values: dict[str, str] = Field(description="What was taken from the request for each blank.")
    open: list[str] = Field(
        description="Blanks that could not be filled. They stand in the texts as `{name}`."
    )
    url: str
    ufo_record: dict[str, Any] | None = None


class Retrieved(Schema):
    retrieval_id: int
    experiences: list[ServedExperience]
    reason: str | None = Field(None, description="Why the list is empty. Absent when it is not.")


class PlanStep(Schema):
    text: str
    sources: list[int] = Field(description="Experience ids. Empty when no experience backs the step.")
    application: str = Field(description="Empty when its experience names none.")


class Subtask(Schema):
    request: str = Field(description="Its part of the request, or else the experience's own request, filled.")
    application: str
    source: int


class Planned(Schema):
    retrieval_id: int
    steps: list[PlanStep]
    tips: list[str]
    generated_by: str
    complete: bool = Field(description="Whether there are steps, and they serve the whole request.")
    uncovered: list[str] = Field(description="The parts of the request that no step serves.")
    open: list[str] = Field(
        description="Blanks that could not be filled. They stand in the steps as `{name}`."
    )
    subtasks: list[Subtask] = Field(description="The experiences that give the steps, in order.")
    reason: str | None = Field(None, description="Why there are no steps, or why the model was not used.")


class ImportedEpisode(Schema):
    request: str
    steps: int


class ImportedSession(Schema):
    id: int
    request: str
    applications: list[str]
    outcome: Outcome
    episodes: list[ImportedEpisode]
    warnings: list[str]


class Failure(Schema):
    path: str
    reason: str


class ImportReport(Schema):
    imported: list[ImportedSession]
    updated: list[ImportedSession]
    unchanged: list[str]
    failed: list[Failure]


class NothingImported(ImportReport, Problem):
    pass


class ReportedOutcome(Schema):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    run_id: str = Field(min_length=1, max_length=200)
    outcome: Outcome
    steps: int | None = Field(None, ge=0, le=1_000_000)
    source: Literal["agent", "model", "checker"] = Field("agent", description="Each beats those before it.")


class RunOutcome(Schema):
    run_id: str
    outcome: Outcome


class ServerStatus(Schema):
    key: str
    rag_experience: bool
    top_k: int
    save_experience: str
    approved: int
    library_version: int
    search_ready: bool
    built_in_plans: bool = Field(True, description="Tells a client that `/plan` takes `built_in`.")
    groups: list[str] = Field([], description="The groups that the key is in.")
    retrieve_only: bool = Field(False, description="If true, send outcomes, but no sessions or traces.")

"""The library as MCP tools. They call the server with an agent's key, so none can approve anything."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from experience_client.client import Client
from experience_client.errors import ClientError, ServerError, Unreachable
from experience_client.results import Experience, Outcome, PlanStep

INSTRUCTIONS = (
    "A team's library of experience with desktop and browser tasks, reviewed by people. "
    "Before a task, call find_experiences or make_plan, and keep the run_id that comes back. "
    "Afterwards, whether or not it worked, call submit_session with that run_id. "
    "Each new attempt gets a new run_id. If the library cannot be reached, do the task without it."
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Request = Annotated[str, Field(description="The task in the user's own words, in any language.")]
App = Annotated[str | None, Field(description="The application or site, such as excel or WINWORD.EXE.")]
TopK = Annotated[int | None, Field(ge=1, le=100, description="The most experiences to use.")]
NewRunId = Annotated[
    str | None,
    Field(max_length=200, description="Leave it out on an attempt's first call; then pass what came back."),
]
RunId = Annotated[
    Name, Field(description="From find_experiences or make_plan. If you called neither, a new unique text.")
]
Open = Annotated[
    list[str],
    Field(description="Blanks with no value yet. Each stands as {name}: put the right value in its place."),
]
Ending = Annotated[Outcome, Field(description="Say success only if you saw that the task was done.")]


class Advice(BaseModel):
    id: int
    kind: Literal["procedure", "pitfall"]
    request: str
    applications: list[str]
    steps: list[str] = Field(description="What worked, in order. A pitfall has none.")
    tips: list[str]
    warnings: list[str] = Field(description="What went wrong before. These are not steps.")
    values: dict[str, str] = Field(description="What your request put into its blanks. The steps hold them.")
    open: Open
    url: str


class Found(BaseModel):
    run_id: str
    experiences: list[Advice]
    reason: str | None = Field(description="Why there are none.")


class Planned(BaseModel):
    run_id: str
    steps: list[PlanStep]
    tips: list[str]
    complete: bool | None = Field(description="Whether the steps serve the whole request. Null if unknown.")
    uncovered: list[str] = Field(description="Parts of the request that no step serves. Plan these yourself.")
    open: Open
    reason: str | None = Field(description="Why there are no steps, or why no model adapted them.")


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: str = Field(min_length=1, description="What you did: a tool's name, or a verb such as click.")
    arguments: dict[str, Any] | None = Field(default=None, description="The action's arguments.")
    control: str | None = Field(default=None, description="The name of the button, field or menu acted on.")
    observation: str | None = Field(default=None, description="What you saw before acting.")
    thought: str | None = Field(default=None, description="Why you chose this action.")
    result: str | None = Field(default=None, description="What came of it.")
    error: str | None = Field(default=None, description="Why it failed. Leave it out if it worked.")


class Receipt(BaseModel):
    run_id: str
    message: str


def find_experiences(request: Request, app: App = None, top_k: TopK = None, run_id: NewRunId = None) -> Found:
    """Look up how similar tasks were done before. Call it before you start a task.

    Gives approved experiences, best first: procedures to adapt, and pitfalls to avoid.
    Steps hold your request's values, except for the blanks named in `open`.
    Finding none is normal. Keep the run_id for submit_session and report_outcome.
    """
    run_id = _given_or_new(run_id)
    with _connected() as client:
        found = client.retrieve(request, app=app, top_k=top_k, run_id=run_id)
    return Found(run_id=run_id, experiences=[_advice(item) for item in found], reason=found.reason)


def make_plan(request: Request, app: App = None, top_k: TopK = None, run_id: NewRunId = None) -> Planned:
    """Get one ordered plan for a task, made from approved experiences. Slower than find_experiences.

    A step's sources are the ids of the experiences behind it; a step with none is a model's guess.
    Read `uncovered` and `open` before you follow it: they say what is left to you.
    Keep the run_id for submit_session and report_outcome.
    """
    run_id = _given_or_new(run_id)
    with _connected() as client:
        plan = client.plan(request, app=app, top_k=top_k, run_id=run_id)
    return Planned(
        run_id=run_id,
        steps=plan.steps,
        tips=plan.tips,
        complete=plan.complete,
        uncovered=plan.uncovered,
        open=plan.open,
        reason=plan.reason,
    )


def submit_session(
    run_id: RunId,
    request: Request,
    steps: Annotated[list[Step], Field(min_length=1, description="Every action in order, failed ones too.")],
    outcome: Ending,
    app: App = None,
) -> Receipt:
    """Record what you did and how it ended, so that others can learn from it. Call it after a task.

    Leave out passwords and other secrets. No agent is shown any of it until a person approves it.
    Sending the same session again adds nothing.
    """
    rows = [step.model_dump(exclude_none=True) for step in steps]
    with _connected() as client:
        report = client.upload(
            {"request": request, "app": app, "steps": rows, "outcome": outcome}, run_id=run_id
        )
    stored = report.imported + report.updated
    message = f"Stored as session {stored[0].id}." if stored else "This session was already stored."
    return Receipt(run_id=run_id, message=message)


def report_outcome(
    run_id: RunId,
    outcome: Ending,
    steps: Annotated[int | None, Field(ge=0, description="How many actions it took.")] = None,
) -> Receipt:
    """Say how an attempt ended, when you submit no session or learn the result later.

    It shows reviewers whether the experiences that you were given helped. It counts as your own claim.
    """
    with _connected() as client:
        stands = client.report_outcome(run_id, outcome, steps=steps)
    overruled = f" The run's outcome stays {stands}." if stands != outcome else ""
    return Receipt(run_id=run_id, message=f"Reported: {outcome}.{overruled}")


def serve() -> None:
    """Run until standard input closes. Standard output carries the protocol alone."""
    server = MCPServer("experience-base", instructions=INSTRUCTIONS, log_level="WARNING")
    looks = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    adds = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
    server.add_tool(find_experiences, annotations=looks)
    server.add_tool(make_plan, annotations=looks)
    server.add_tool(submit_session, annotations=adds)
    server.add_tool(report_outcome, annotations=adds)
    server.run("stdio")


@contextmanager
def _connected() -> Iterator[Client]:
    """A client is made for each call, because MCP hosts hide start-up errors but show a tool's error."""
    try:
        yield Client(timeout=10)
    except ClientError as error:
        is_away = isinstance(error, Unreachable) or (isinstance(error, ServerError) and error.status >= 500)
        raise ToolError(f"{error} Go on without the library." if is_away else str(error)) from error


def _given_or_new(run_id: str | None) -> str:
    return (run_id or "").strip() or uuid.uuid4().hex


def _advice(experience: Experience) -> Advice:
    worked = experience.kind == "procedure"
    return Advice(
        id=experience.id,
        kind=experience.kind,
        request=experience.request,
        applications=experience.app_list,
        steps=experience.plan if worked else [],
        tips=experience.tips if worked else [],
        warnings=[] if worked else experience.tips,
        values=experience.values,
        open=experience.open,
        url=experience.url,
    )

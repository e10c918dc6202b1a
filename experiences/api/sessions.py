from dataclasses import asdict
from typing import IO, Any, cast

from ninja import Router, Status
from pydantic import BaseModel, Field, ValidationError

from experiences.api.auth import AgentRequest, why_no_sessions
from experiences.api.schemas import ImportReport, NothingImported, Problem, ReportedOutcome, RunOutcome
from experiences.lib.textfiles import EncodingError, encoding_named
from experiences.readers.big_json import body_text
from experiences.readers.jsontext import parse_json_text
from experiences.readers.plain import PlainSession, PlainStep, read_session
from experiences.readers.records import ReadError, Unreadable
from experiences.services import configuration
from experiences.services.feedback import outcomes
from experiences.services.intake import ingest

router = Router(tags=["Teaching"])


class UploadFields(BaseModel):
    save: bool | None = Field(None, description="Whether to summarise it. Beats SAVE_EXPERIENCE.")
    request: str = Field("", description="What was asked, for formats that do not store it.")
    run_id: str = Field("", max_length=200, pattern=r"^[^\x00]*$")
    encoding: str = Field("", description="The files' encoding, such as gb18030. Without it, it is guessed.")


def _request_body() -> dict[str, Any]:
    """One route takes two kinds of body, which the framework cannot describe by itself."""
    upload: dict[str, Any] = UploadFields.model_json_schema() | {"required": ["file"]}
    upload["properties"]["file"] = {"type": "string", "format": "binary"}
    plain = PlainSession.model_json_schema()
    del plain["$defs"]
    plain["properties"]["steps"]["items"] = PlainStep.model_json_schema()
    content = {"application/json": {"schema": plain}, "multipart/form-data": {"schema": upload}}
    return {"requestBody": {"required": True, "content": content}}


@router.post(
    "/sessions",
    response={200: ImportReport, 422: NothingImported, frozenset({400, 401, 403, 411, 413, 429}): Problem},
    openapi_extra=_request_body(),
)
def upload_sessions(request: AgentRequest, encoding: str = "") -> Any:
    """Send finished runs: a zip of log folders, a trajectory file, or one session as JSON.

    Sending the same thing again adds nothing. The status is 422 when nothing in it could be read.
    A JSON body has no form fields, so its `encoding` can be named in the address.
    A retrieve-only key gets 403.
    """
    if request.auth.is_retrieve_only:
        return Status(403, {"detail": why_no_sessions(request.auth)})
    import_body = _import_form if request.content_type == "multipart/form-data" else _import_json
    try:
        report = import_body(request, encoding)
    except (ReadError, EncodingError) as error:
        report = ingest.Report(failed=[Unreadable("request body", str(error))])
    if report.all_failed:
        return Status(422, asdict(report) | {"detail": f"{report.failed[0].path}: {report.failed[0].reason}"})
    return asdict(report)


@router.post("/outcomes", response={200: RunOutcome, frozenset({400, 401, 413, 422, 429}): Problem})
def report_outcome(request: AgentRequest, reported: ReportedOutcome) -> dict[str, str]:
    """Say how a run ended, before or after its session. The answer is the outcome that now stands."""
    run = outcomes.report(request.auth, reported.run_id, reported.outcome, reported.source, reported.steps)
    return {"run_id": run.name, "outcome": run.outcome}


def _import_json(request: AgentRequest, encoding: str) -> ingest.Report:
    limits = configuration.current().limits
    # Not `request.body`, whose small limit is meant for forms.
    # Neither the text nor its parsed values get a name, so that each is freed as soon as it is used.
    body = cast(IO[bytes], request)
    record = read_session(parse_json_text(body_text(body, encoding_named(encoding), limits), limits), limits)
    record.path = "request body"
    return ingest.import_records([record], ingest.Delivery(key=request.auth))


def _import_form(request: AgentRequest, encoding: str) -> ingest.Report:
    try:
        fields = UploadFields.model_validate({k: v.strip() for k, v in request.POST.dict().items() if v})
    except ValidationError as error:
        raise ReadError("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())) from None
    if "file" not in request.FILES:
        raise ReadError("The form has no file. Send the zip or trajectory in a field named 'file'.")
    delivery = ingest.Delivery(
        key=request.auth,
        run_id=fields.run_id,
        save=fields.save,
        request=fields.request,
        encoding=encoding_named(fields.encoding or encoding),
    )
    return ingest.import_uploads(request.FILES.getlist("file"), delivery)

from experiences.models.accounts import AgentKey, LoginLink, Role, User
from experiences.models.actions import Action, Change
from experiences.models.activity import Event
from experiences.models.applications import Application
from experiences.models.experiences import Decision, Evidence, Experience, Revision, Suggestion
from experiences.models.library import Library, Setting, Vector
from experiences.models.runs import Alarm, Exposure, Outcome, OutcomeSource, Retrieval, Run, Served
from experiences.models.sent_forms import SentForm
from experiences.models.sessions import (
    Episode,
    ErasedSession,
    ModelCall,
    OriginalLog,
    Screenshot,
    Session,
    SessionMark,
    Step,
)
from experiences.models.spare_screenshots import SpareScreenshot
from experiences.models.tasks import EpisodeSketch, TipSource
from experiences.models.traces import HeldSpan, Trace

__all__ = [
    "Action",
    "AgentKey",
    "Alarm",
    "Application",
    "Change",
    "Decision",
    "Episode",
    "EpisodeSketch",
    "ErasedSession",
    "Event",
    "Evidence",
    "Experience",
    "Exposure",
    "HeldSpan",
    "Library",
    "LoginLink",
    "ModelCall",
    "OriginalLog",
    "Outcome",
    "OutcomeSource",
    "Retrieval",
    "Revision",
    "Role",
    "Run",
    "Screenshot",
    "SentForm",
    "Served",
    "Session",
    "SessionMark",
    "Setting",
    "SpareScreenshot",
    "Step",
    "Suggestion",
    "TipSource",
    "Trace",
    "User",
    "Vector",
]

"""Turns an episode into a draft lesson, and retrieved lessons into a plan, with a model or without."""

from experiences.summarizing.actions import describe_action
from experiences.summarizing.builtin import draft_builtin
from experiences.summarizing.client import Answer, ModelClient
from experiences.summarizing.drafting import Draft, draft_with_model
from experiences.summarizing.endpoint import Endpoint
from experiences.summarizing.errors import ModelError, ReplyError
from experiences.summarizing.estimate import estimate_tokens
from experiences.summarizing.planning import BUILT_IN, Plan, PlanStep, make_plan
from experiences.summarizing.presets import PRESETS
from experiences.summarizing.probe import Probe, probe
from experiences.summarizing.prompt import messages
from experiences.summarizing.rehearsal import Rehearsal, rehearse
from experiences.summarizing.reply import Reply, parse_reply
from experiences.summarizing.task_context import OtherRun, TaskContext
from experiences.summarizing.templates import TemplateError, Templates
from experiences.summarizing.text import Language, language_of, short_error
from experiences.summarizing.usage import Usage, price_of

__all__ = [
    "BUILT_IN",
    "PRESETS",
    "Answer",
    "Draft",
    "Endpoint",
    "Language",
    "ModelClient",
    "ModelError",
    "OtherRun",
    "Plan",
    "PlanStep",
    "Probe",
    "Rehearsal",
    "Reply",
    "ReplyError",
    "TaskContext",
    "TemplateError",
    "Templates",
    "Usage",
    "describe_action",
    "draft_builtin",
    "draft_with_model",
    "estimate_tokens",
    "language_of",
    "make_plan",
    "messages",
    "parse_reply",
    "price_of",
    "probe",
    "rehearse",
    "short_error",
]

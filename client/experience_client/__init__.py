"""Connects a desktop agent to an Experience Base server."""

from experience_client.client import Client
from experience_client.errors import ClientError, ServerError, Unreachable
from experience_client.results import Experience, Plan, PlanStep, Retrieval, Status, Subtask, UploadReport

__all__ = [
    "Client",
    "ClientError",
    "Experience",
    "Plan",
    "PlanStep",
    "Retrieval",
    "ServerError",
    "Status",
    "Subtask",
    "Unreachable",
    "UploadReport",
]

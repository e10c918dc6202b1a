"""Whether two episodes teach the same thing."""

from experiences.likeness.requests import same_task
from experiences.likeness.routes import Route

__all__ = ["Route", "same_task"]

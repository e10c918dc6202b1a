"""Whether two episodes teach the same thing."""

from experiences.likeness.requests import likeness, same_task
from experiences.likeness.routes import Route

__all__ = ["Route", "likeness", "same_task"]

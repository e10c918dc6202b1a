"""Whether two episodes teach the same thing."""

from experiences.likeness.lessons import is_for_task
from experiences.likeness.requests import likeness, same_task
from experiences.likeness.routes import Route

__all__ = ["Route", "is_for_task", "likeness", "same_task"]

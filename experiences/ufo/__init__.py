"""UFO's stores, settings and Python interface, without Django."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiences.ufo.importing import read_store
    from experiences.ufo.retriever import ExperienceRetriever
    from experiences.ufo.summarizer import ExperienceSummarizer

__all__ = ["ExperienceRetriever", "ExperienceSummarizer", "read_store"]

_MODULES = {
    "ExperienceRetriever": "retriever",
    "ExperienceSummarizer": "summarizer",
    "read_store": "importing",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that reading UFO's settings at start-up stays quick.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

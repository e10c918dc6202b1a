"""Blanks: found in a run, declared by its lesson, and filled from the next request."""

from experiences.blanks.texts import (
    Piece,
    as_example,
    example_wordings,
    joined,
    names_in,
    pieces_of,
    steps_of,
    with_values,
)

__all__ = [
    "Piece",
    "as_example",
    "example_wordings",
    "joined",
    "names_in",
    "pieces_of",
    "steps_of",
    "with_values",
]

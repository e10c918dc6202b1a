"""Blanks: found in a run, declared by its lesson, and filled from the next request."""

from experiences.blanks.checks import blank_problems, notes_of, problems_of
from experiences.blanks.filling import Filling, fill, filled
from experiences.blanks.fitting import Fit, fit
from experiences.blanks.joining import (
    as_wording,
    in_terms_of,
    is_in_terms_of,
    reconciled,
    varying,
    without_values,
)
from experiences.blanks.naming import unused_name
from experiences.blanks.proposing import find_values, with_blanks
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import How, Use
from experiences.blanks.texts import (
    Piece,
    as_example,
    example_wordings,
    joined,
    names_in,
    pieces_of,
    pruned,
    renamed,
    repeat_step,
    rewritten,
    steps_of,
    turned_back,
    with_names,
    with_values,
)
from experiences.blanks.values import Value, Values, occurrences

__all__ = [
    "Filling",
    "Fit",
    "How",
    "Piece",
    "Request",
    "Span",
    "Use",
    "Value",
    "Values",
    "as_example",
    "as_wording",
    "blank_problems",
    "example_wordings",
    "fill",
    "filled",
    "find_values",
    "fit",
    "in_terms_of",
    "is_in_terms_of",
    "joined",
    "names_in",
    "notes_of",
    "occurrences",
    "pieces_of",
    "problems_of",
    "pruned",
    "reconciled",
    "renamed",
    "repeat_step",
    "rewritten",
    "steps_of",
    "turned_back",
    "unused_name",
    "varying",
    "with_blanks",
    "with_names",
    "with_values",
    "without_values",
]

"""What the words of a request mean, in English and Chinese, without a model."""

from experiences.language.comparing import are_opposites, difference
from experiences.language.contraries import differ_by_contraries
from experiences.language.marks import NOTHING, QUOTED, VALUE, items_of, unquoted
from experiences.language.parts import parts_of
from experiences.language.remembering import remembered
from experiences.language.terms import Term, terms_of
from experiences.language.tokens import concepts_of

__all__ = [
    "NOTHING",
    "QUOTED",
    "VALUE",
    "Term",
    "are_opposites",
    "concepts_of",
    "differ_by_contraries",
    "difference",
    "items_of",
    "parts_of",
    "remembered",
    "terms_of",
    "unquoted",
]

"""What the words of a request mean, in English and Chinese, without a model."""

from experiences.language.marks import NOTHING, QUOTED, VALUE, items_of, unquoted

__all__ = ["NOTHING", "QUOTED", "VALUE", "items_of", "unquoted"]

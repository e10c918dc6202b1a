"""Masks secrets and personal data, and flags what a reviewer should read twice."""

from experiences.safety.flags import LABELS, Flag, flags_of, flags_of_text
from experiences.safety.masking import Masker, Secret

__all__ = ["LABELS", "Flag", "Masker", "Secret", "flags_of", "flags_of_text"]

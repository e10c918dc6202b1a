"""Microsoft UFO's log folders, in all three generations."""

from experiences.readers.ufo.folder import DESCRIPTION, FILE_PATTERNS, read

__all__ = ["DESCRIPTION", "FILE_PATTERNS", "read"]

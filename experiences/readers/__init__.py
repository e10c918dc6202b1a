"""Turns agents' log files into plain session records."""

from experiences.readers.discovery import read_path
from experiences.readers.jsontext import parse_json
from experiences.readers.records import Limits, ReadError, SessionRecord, Unreadable

__all__ = ["Limits", "ReadError", "SessionRecord", "Unreadable", "parse_json", "read_path"]

"""Keeping one odd row from holding up all the work behind it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

from experiences.config import ConfigError
from experiences.search import EmbeddingError

logger = logging.getLogger(__name__)


@contextmanager
def passed_over(what: str) -> Iterator[None]:
    """Log a fault in the block, and go on. An outage is still raised, so that the work is tried again.

    Inside a transaction, a block that writes needs a transaction of its own.
    """
    try:
        yield
    except (OperationalError, InterfaceError, OSError, ConfigError, EmbeddingError):
        raise
    except Exception:
        logger.exception("Passed over %s, because of a fault.", what)

"""A lock that is shared with processes on other hosts, where a lock file would not work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import connection


@contextmanager
def one_at_a_time(job: str) -> Iterator[None]:
    if connection.vendor != "postgresql":  # SQLite has one host.
        yield
        return
    # The lock belongs to a transaction, because a connection pooler shares sessions between clients.
    # It is held on a separate connection, so that the job can commit its own work.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"experience-base {job}"])
        yield

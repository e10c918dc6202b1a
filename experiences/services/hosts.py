"""Taking turns with processes on other hosts, which a lock file cannot reach."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import connection


@contextmanager
def one_at_a_time(job: str) -> Iterator[None]:
    if connection.vendor != "postgresql":  # SQLite has one host.
        yield
        return
    # A transaction's lock, since a pooler hands sessions round; on its own connection, so the job can commit.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"experience-base {job}"])
        yield

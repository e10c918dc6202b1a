"""For gunicorn: the connection's thread takes the body in and sends the answer, and a lane runs Django."""

import errno
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from contextlib import ExitStack, closing, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.db import close_old_connections

from experience_site.server import admission, lanes
from experience_site.server.pace import PIECE, refusals
from experiences.lib import otlp
from experiences.views.middleware import NoRoom
from experiences.views.strangers import FLOODING

Environ = dict[str, Any]
Application = Callable[[Environ, Any], Any]


def serve(application: Application, environ: Environ, start_response: Any) -> Iterable[bytes]:
    client = environ["gunicorn.socket"]
    with ExitStack() as held:
        received = _take_body_in(environ, held)
        if isinstance(environ["wsgi.input"], admission.Withheld):
            client.request.force_close()
        lane = lanes.lane_for(environ["REQUEST_METHOD"], environ["PATH_INFO"], received)
        answer = lane.submit(_answer, application, environ, start_response)
        wait([answer])
    if environ.get(FLOODING):
        client.request.force_close()
        client.hold_until(refusals.take())
    client.pace.restart()
    return answer.result()


def _take_body_in(environ: Environ, held: ExitStack) -> int:
    """Replaces the input with one that never waits, and returns its size."""
    source, path = environ["wsgi.input"], environ["PATH_INFO"]
    length = int(environ.get("CONTENT_LENGTH") or 0)
    room = None
    is_chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
    # OpenTelemetry's exporter for Node.js states no length.
    if is_chunked and path not in otlp.PATHS:
        environ |= admission.without_body(None)
        return 0
    if is_chunked or admission.needs_admission(path, length):
        credentials = environ.get("HTTP_AUTHORIZATION", ""), environ.get("HTTP_COOKIE", "")
        check = lanes.quick.submit(admission.admit, path, length, *credentials)
        error: Any = check.exception()
        environ["gunicorn.socket"].pace.restart()
        if error or (room := check.result()) is None:
            environ |= admission.without_body(error)
            return 0
        held.callback(room.release)

    body = SpooledTemporaryFile(PIECE)  # noqa: SIM115
    held.callback(_discard, body)
    left = otlp.LARGEST_BODY + 1 if is_chunked else length
    while left:
        piece = source.read(min(left, PIECE))
        if is_chunked and not piece:
            break
        if not piece:
            raise ConnectionResetError(errno.ECONNRESET, "The body was cut short.")
        left -= len(piece)
        try:
            if room:
                room.take(len(piece))
            body.write(piece)
            body.flush()
        except (NoRoom, OSError) as failure:
            environ |= admission.without_body(failure)
            return 0
    if is_chunked:
        length = body.tell()
        environ["CONTENT_LENGTH"] = str(length)
        if not left:
            environ |= admission.without_body(None)
            return 0
    body.seek(0)
    environ["wsgi.input"] = body
    return length


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries again to write to a full disk.
        file.close()


def _answer(application: Application, environ: Environ, start_response: Any) -> Iterable[bytes]:
    """An answer that can be sent without the database."""
    response = application(environ, start_response)
    as_file = environ["wsgi.file_wrapper"]
    if isinstance(response, as_file):
        close_old_connections()  # Django does this when the file is closed, which another thread will do.
        return as_file(response.filelike, PIECE)
    with closing(response):
        if not response.streaming:
            return list(response)
        copy = SpooledTemporaryFile(PIECE)  # noqa: SIM115
        for piece in response:
            copy.write(piece)
        copy.seek(0)
        return as_file(copy, PIECE)

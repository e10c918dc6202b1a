"""The server on Windows: python -m experience_site.server.waitress_server HOST:PORT

waitress already reads and writes in one loop. Left alone, it stores any body before anybody is asked for
a key, stops accepting at 100 connections, and never closes one that trickles or does not read.
"""

import socket
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.task import WSGITask

from experience_site.server import lanes
from experience_site.server.pace import LARGEST_HEAD, PIECE, Pace, first_to_go, refusals
from experience_site.wsgi import application

# isort: split
# These need Django to have started.
from experience_site.server import admission
from experiences.services import configuration
from experiences.views.middleware import NoRoom
from experiences.views.strangers import FLOODING

# On Windows, Python can watch 512 sockets at once.
CONNECTIONS = 480


class Request(HTTPRequestParser):
    check: Future[admission.Room | None] | None = None
    room: admission.Room | None = None
    without_body: dict[str, Any] | None = None

    def received(self, data: bytes) -> int:
        try:
            if self.room:
                self.room.take(len(data))
            used: int = super().received(data)
        except (NoRoom, OSError) as error:
            self.withhold(error)
            return len(data)
        if self.completed and not self.empty and data[used:].strip():
            # Answers to requests that are sent ahead would pile up for a client that reads none.
            self.headers["CONNECTION"] = "close"
            return len(data)
        return used

    def withhold(self, error: Any) -> None:
        self.close()
        self.body_rcv = None
        self.without_body = admission.without_body(error)
        self.headers["CONNECTION"] = "close"
        self.expect_continue = False
        self.completed = True

    def close(self) -> None:
        if self.room:
            self.room.release()
        with suppress(OSError):  # Closing tries again to write to a full disk.
            super().close()


class Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environ: dict[str, Any] = super().get_environment()
        environ.update(self.request.without_body or {})
        return environ

    def build_response_header(self) -> bytes:
        if self.environ.get(FLOODING):
            self.channel.held_until = refusals.take()
        return super().build_response_header()


class Channel(HTTPChannel):
    parser_class = Request
    task_class = Task
    request: Any
    will_close: bool
    held_until = 0.0

    def __init__(self, server: Any, sock: socket.socket, addr: Any, *args: Any, **kwargs: Any) -> None:
        self.host, self.pace = addr[0], Pace()
        self.has_unread_body = self.is_lingering = False
        super().__init__(server, sock, addr, *args, **kwargs)

    @property
    def is_being_checked(self) -> bool:
        request = self.request
        return bool(request and request.check and not request.room)

    @property
    def is_held(self) -> bool:
        return time.monotonic() < self.held_until

    @property
    def is_waited_for(self) -> bool:
        return not (self.requests or self.is_being_checked)

    def readable(self) -> bool:
        return not self.is_being_checked and super().readable()

    def writable(self) -> bool:
        return not self.is_held and super().writable()

    def send(self, data: bytes, do_close: bool = True) -> int:
        if self.is_held:
            return 0
        count: int = super().send(data, do_close=do_close)
        self.pace.moved(count)
        return count

    def received(self, data: bytes) -> None:
        if self.is_lingering:
            return
        super().received(data)
        request = self.request
        if not (request and request.headers_finished):
            return
        self.pace.moved(len(data))
        length = request.content_length
        if not request.check and (request.chunked or admission.needs_admission(request.path, length)):
            credentials = request.headers.get("AUTHORIZATION", ""), request.headers.get("COOKIE", "")
            request.check = lanes.quick.submit(admission.admit, request.path, length, *credentials)
            request.check.add_done_callback(lambda _: self.server.pull_trigger())

    def tend(self) -> None:
        if not self.is_waited_for:
            self.pace.restart()
        elif self.pace.seconds_left <= 0:
            self.drop()
        if self.is_being_checked and self.request.check.done():
            request, error = self.request, self.request.check.exception()
            request.room = None if error else request.check.result()
            if not request.room:
                request.withhold(error)
                with self.requests_lock:
                    self.request = None
                    self.requests.append(request)
                self.server.add_task(self)

    def service(self) -> None:
        self.has_unread_body = bool(self.requests[0].without_body or self.requests[0].error)
        super().service()

    def handle_close(self) -> None:
        if self.has_unread_body and self.will_close and not self.is_lingering:
            # What is still coming is discarded, since closing on unread bytes can destroy the answer.
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self.is_lingering, self.will_close = True, False
                return
        self.drop()

    def drop(self) -> None:
        if self.request:
            self.request.close()
            self.request = None
        super().handle_close()


class Dispatcher:
    def add_task(self, channel: Channel) -> None:
        request = channel.requests[0]
        method, path = getattr(request, "command", ""), getattr(request, "path", "")
        lanes.lane_for(method, path, request.body_bytes_received).submit(channel.service)


def serve(address: str, connections: int = CONNECTIONS) -> None:
    sockets: dict[int, Any] = {}
    create_server(
        application,
        map=sockets,
        _dispatcher=Dispatcher(),
        listen=address,
        connection_limit=connections + 20,
        recv_bytes=admission.SMALL_BODY,
        inbuf_overflow=PIECE,
        max_request_header_size=LARGEST_HEAD,
        # This is above our own limit, so that users get our error message, which names the setting.
        max_request_body_size=2 * configuration.current().limits.upload_bytes,
        # Above this mark, Django's thread would wait for the client to read.
        outbuf_high_watermark=sys.maxsize,
        # Proxy headers are passed on, because EXPERIENCE_TRUSTED_PROXIES decides which to trust.
        clear_untrusted_proxy_headers=False,
    )
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = Channel
    while True:
        # The short wait lets held answers go on time.
        wasyncore.loop(timeout=0.05, use_poll=True, map=sockets, count=1)
        channels = [channel for channel in sockets.values() if isinstance(channel, Channel)]
        for channel in channels:
            channel.tend()
        if len(channels) > connections and (
            waited_for := [channel for channel in channels if channel.connected and channel.is_waited_for]
        ):
            first_to_go(waited_for).drop()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(sys.argv[1])

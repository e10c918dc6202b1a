"""gunicorn's threaded worker, with a deadline on every wait for a client.

The stock worker reads and writes with no time limit. Here each connection has a thread of its own, which
costs little while it waits and never runs Django.
"""

import errno
import resource
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from gunicorn.workers.gthread import TConn, ThreadWorker

from experience_site.server.pace import LARGEST_HEAD, PIECE, Pace, first_to_go

# A connection has its socket, and may have a temporary file.
FILES_WANTED = 4096


class PacedSocket(socket.socket):
    def __init__(self, accepted: socket.socket, host: str) -> None:
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        self.host = host
        self.is_waited_for = False
        self._is_dropped = threading.Event()
        self.expect_request()

    def expect_request(self) -> None:
        self.pace = Pace()
        self.request: Any = None
        self._head_bytes = 0

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        if self._head_bytes > LARGEST_HEAD and not self.request:
            raise self._dropped()
        data: bytes = self._wait_for(super().recv, min(size, PIECE), flags)
        if self.request:
            self.pace.moved(len(data))
        else:
            self._head_bytes += len(data)
        return data

    def send(self, data: Any, flags: int = 0, /) -> int:
        count: int = self._wait_for(super().send, data, flags)
        self.pace.moved(count)
        return count

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        left = memoryview(data)
        while left:
            left = left[self.send(left, flags) :]

    def linger(self) -> None:
        """Discards what is still coming, since closing on unread bytes can destroy the answer."""
        with suppress(OSError):
            self.shutdown(socket.SHUT_WR)
            while self._wait_for(super().recv, PIECE):
                pass

    def hold_until(self, moment: float) -> None:
        """A held connection can be pushed out like a silent one, or a flood would fill the server."""
        self.is_waited_for = True
        try:
            if self._is_dropped.wait(moment - time.monotonic()):
                raise self._dropped()
        finally:
            self.is_waited_for = False

    def drop(self) -> None:
        """Safe from any thread: it wakes the connection's own, which ends."""
        self.is_waited_for = False
        self.pace.deadline = 0
        self._is_dropped.set()
        with suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)

    def _wait_for(self, transfer: Callable[..., Any], *arguments: Any) -> Any:
        if (seconds := self.pace.seconds_left) <= 0:
            raise self._dropped()
        self.settimeout(seconds)
        self.is_waited_for = True
        try:
            return transfer(*arguments)
        except TimeoutError:
            raise self._dropped() from None
        finally:
            self.is_waited_for = False

    def _dropped(self) -> OSError:
        self.drop()
        # gunicorn logs a traceback for most other errors.
        return ConnectionResetError(errno.ECONNRESET, "The client was given up on.")


class Connection(TConn):
    def wait_for_data(self, timeout: float) -> bool:
        return True

    def close(self, graceful: bool = False) -> None:
        # gunicorn would linger in its main loop, where one silent client stops all others for two seconds.
        super().close(graceful=False)


class Worker(ThreadWorker):
    @classmethod
    def check_config(cls, cfg: Any, log: Any) -> None:
        """gunicorn would warn that a thread for each connection leaves no room to keep any alive."""

    def init_process(self) -> None:
        self.max_keepalived = self.cfg.worker_connections // 2
        self.clients: set[PacedSocket] = set()
        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < FILES_WANTED:
            allowed = FILES_WANTED if most == resource.RLIM_INFINITY else min(FILES_WANTED, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))
            self.worker_connections: int = min(self.worker_connections, allowed // 3)
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        # Django has started only now, after the fork.
        from experience_site.server import whole_requests

        self.wsgi: Any = partial(whole_requests.serve, self.wsgi)

    def enqueue_req(self, conn: Any) -> None:
        if not isinstance(conn, Connection):
            conn = Connection(self.cfg, PacedSocket(conn.sock, conn.client[0]), conn.client, conn.server)
        self.clients.add(conn.sock)
        super().enqueue_req(conn)

    def finish_request(self, conn: Any, fs: Any) -> None:
        self.clients.discard(conn.sock)
        super().finish_request(conn, fs)

    def murder_pending(self) -> None:
        """gunicorn calls this on each turn of its loop. A full server makes room for the next to come."""
        super().murder_pending()
        if not self.alive:
            for client in self.clients:
                if client.is_waited_for and not client.request:
                    client.drop()
        elif self.nr_conns >= self.worker_connections and (
            waited_for := [client for client in self.clients if client.is_waited_for]
        ):
            first_to_go(waited_for).drop()

    def handle(self, conn: Any) -> Any:
        conn.sock.expect_request()
        keep_open = super().handle(conn)
        if not keep_open and self.alive:
            conn.sock.linger()
        return keep_open

    def handle_request(self, req: Any, conn: Any) -> Any:
        conn.sock.request = req
        conn.sock.pace.restart()
        return super().handle_request(req, conn)

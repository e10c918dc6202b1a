"""The threads that run Django. Slow kinds of request have their own, so that they hold up no other kind."""

from concurrent.futures import ThreadPoolExecutor

from experiences.lib import otlp

LARGE_BODY = 2**20

quick = ThreadPoolExecutor(16, "quick")
uploads = ThreadPoolExecutor(4, "uploads")
# A small body may complete a long trace, and exporters give up too soon to wait behind uploads.
traces = ThreadPoolExecutor(4, "traces")
# Checking a password is slow on purpose, and anybody can ask for it.
logins = ThreadPoolExecutor(2, "logins")


def lane_for(method: str, path: str, body_bytes: int) -> ThreadPoolExecutor:
    if path in otlp.PATHS:
        return traces
    if body_bytes > LARGE_BODY:
        return uploads
    return logins if (method, path) == ("POST", "/login/") else quick

"""How long a client may keep the server waiting, and who goes when there are too many."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar

PATIENCE_SECONDS = 30.0
SLOWEST_BYTES_A_SECOND = 10
LARGEST_HEAD = 64 * 1024
PIECE = 128 * 1024
REFUSALS_A_SECOND = 50
LONGEST_TURN_SECONDS = 10


class Pace:
    """A deadline that moves on as bytes do, but never to more than the patience from now."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.deadline = time.monotonic() + PATIENCE_SECONDS

    def moved(self, count: int) -> None:
        earned = self.deadline + count / SLOWEST_BYTES_A_SECOND
        self.deadline = min(earned, time.monotonic() + PATIENCE_SECONDS)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


class Turns:
    """Spaces refusals out. A flood that is answered at once comes back at once, and takes the processor."""

    def __init__(self) -> None:
        self._free_at = 0.0
        self._lock = threading.Lock()

    def take(self) -> float:
        """When the next refusal may be sent, by the monotonic clock."""
        with self._lock:
            turn = max(self._free_at, time.monotonic())
            # Senders who hang up must not build a queue for those who come later.
            self._free_at = min(turn + 1 / REFUSALS_A_SECOND, time.monotonic() + LONGEST_TURN_SECONDS)
            return turn


refusals = Turns()


class Client(Protocol):
    host: str
    pace: Pace


C = TypeVar("C", bound=Client)


def first_to_go(waited_for: Sequence[C]) -> C:
    """The longest silent of the address that has most, so that one sender pushes out only its own."""
    held = Counter(client.host for client in waited_for)
    return min(waited_for, key=lambda client: (-held[client.host], client.pace.deadline))

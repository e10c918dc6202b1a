import sys


class ClientError(Exception):
    """Its message is meant for the person at the terminal."""


class Unreachable(ClientError):
    """No answer came in time, or it was not from an Experience Base server."""


class ServerError(ClientError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def blames_content(self) -> bool:
        """Sending the same thing again would not help."""
        return self.status in (400, 413, 422)


def say(message: object) -> None:
    print(f"experience-client: {message}", file=sys.stderr, flush=True)

"""How asking a model can fail."""


class ModelError(Exception):
    """No usable answer came. The message is fit to show and never holds the key."""

    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        retry_after: float | None = None,
        needs_change: bool = False,
    ) -> None:
        super().__init__(message)
        # Whether the same call may work later.
        self.transient = transient
        # The seconds that the server asked us to wait.
        self.retry_after = retry_after
        # Whether the same call would be paid for and fail again, until somebody changes a setting.
        self.needs_change = needs_change


class ReplyError(ModelError):
    """The model answered, but not as asked. The message is also sent back to it for the repair."""

class Refused(Exception):
    """What was asked cannot be done. The message says why, to the person or agent that asked."""


class Conflict(Refused):
    """Somebody else changed the experience after it was shown."""


class NotReady(Exception):
    """The answer is being prepared; ask again shortly."""

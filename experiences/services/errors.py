class Refused(Exception):
    """The action cannot be done. The message tells the person or agent why."""


class Conflict(Refused):
    """Somebody else changed the experience after it was shown."""


class NotReady(Exception):
    """The answer is being prepared; ask again shortly."""

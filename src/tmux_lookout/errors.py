"""The errors that a user is meant to read."""


class LookoutError(Exception):
    """Something failed or was refused. The message is one line: the cause, then the cure."""


class AgentGone(LookoutError):
    """The agent that was waited for has ended."""


class Refused(LookoutError):
    """No key was sent."""

    def __init__(self, reason: str, cure: str = "answer in its pane") -> None:
        super().__init__(f"{reason}: {cure}")
        self.reason, self.cure = reason, cure

"""The errors that a user is meant to read."""


class LookoutError(Exception):
    """Something failed or was refused. The message is one line: the cause, then the cure."""


class AgentGone(LookoutError):
    """The agent that was waited for has ended."""

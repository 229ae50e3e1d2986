"""Resuming Claude Code's conversations."""


class ClaudeResuming:
    """See `adapters.resuming.Resuming`."""

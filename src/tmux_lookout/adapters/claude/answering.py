"""Answering Claude Code's dialogs."""


class ClaudeAnswering:
    """See `adapters.answering.Answering`."""

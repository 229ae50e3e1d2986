"""Replays Copilot's recordings, each of which has its process."""

from tests.adapters.replaying import replay

__all__ = ["replay"]

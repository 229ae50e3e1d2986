"""The optional ability to bring a program's conversations back."""

from typing import Protocol


class Resuming(Protocol):
    """What `lookout restore` asks of an adapter."""

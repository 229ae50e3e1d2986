"""The optional ability to answer a program's dialogs from outside its pane."""

from typing import Protocol


class Answering(Protocol):
    """What `lookout answer` and the board ask of an adapter."""

"""The optional ability to answer a program's dialogs from outside its pane."""

from typing import Protocol

from tmux_lookout.model.answers import OpenDialog
from tmux_lookout.model.record import Entry


class Answering(Protocol):
    """What `lookout answer` and the board ask of an adapter. The guards and the keys are theirs."""

    drops_keys_for: float
    """The seconds for which the program ignores keys after it has drawn a dialog."""

    def current_wait(self, entry: Entry) -> object | None:
        """A value that stays equal as long as this wait lasts. None if the agent does not wait."""

    def read(self, entry: Entry, screen: str, columns: int) -> OpenDialog | None:
        """The dialog that the agent waits on now, given the text and the width of its pane."""

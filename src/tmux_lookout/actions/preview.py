"""What an agent's pane shows."""

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry
from tmux_lookout.remote import calls
from tmux_lookout.tmux import panes
from tmux_lookout.tmux.server import Server


def preview(server: Server, entry: Entry) -> str:
    """The screen with its colour sequences. It may block, so keep it off a UI's thread."""
    if entry.agent.host:
        return calls.preview(server, entry)
    if entry.agent.pane is None:
        raise LookoutError("it is in no pane of this tmux server")
    return panes.capture(server, entry.agent.pane, colours=True)[0]

"""Clears an agent's `done`, or sets it again."""

from tmux_lookout.ipc import client
from tmux_lookout.model.record import Entry
from tmux_lookout.remote import calls
from tmux_lookout.tmux.server import Server


def mark(tmux_socket: str, entry: Entry, *, read: bool) -> None:
    """The watcher of the agent's own machine keeps the mark."""
    if entry.agent.host:
        calls.mark(Server(tmux_socket), entry, read=read)
    else:
        client.ask(tmux_socket, "read" if read else "unread", entry.key)

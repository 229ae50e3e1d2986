"""Clears an agent's `done`, or sets it again."""

from tmux_lookout.ipc import client
from tmux_lookout.model.record import Entry


def mark(tmux_socket: str, entry: Entry, *, read: bool) -> None:
    client.ask(tmux_socket, "read" if read else "unread", entry.key)

"""Takes an agent out of the queue and the alerts until its state changes, or puts it back."""

from tmux_lookout.ipc import client
from tmux_lookout.model.record import Entry


def snooze(tmux_socket: str, entry: Entry, snoozed: bool) -> None:
    client.ask(tmux_socket, "snooze" if snoozed else "wake", entry.key)

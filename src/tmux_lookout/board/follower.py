"""Keeps the card up to date with the selected agent, from a worker's thread."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.answers import Shown
from tmux_lookout.model.record import Entry, Group
from tmux_lookout.system.ttys import may_have_output

if TYPE_CHECKING:
    from tmux_lookout.board.commands import Commands

_EVERY, _HINDERED_EVERY, _FAR_EVERY = 0.4, 1.0, 3.0
# To read a dialog that does not fit, its pane is enlarged. That is not done in passing.
_REST, _REST_IF_CRAMPED = 0.03, 0.15


class Follower:
    """Hands over what the agent asks or why that cannot be read, and its pane, when they change."""

    def __init__(self, deliver: Callable[[Entry, Shown | LookoutError | None, str], None]) -> None:
        self._deliver = deliver
        self._wanted: Entry | None = None
        self._changed = threading.Event()

    def want(self, entry: Entry | None) -> None:
        if entry != self._wanted:
            self._wanted = entry
            self._changed.set()

    def run(self, commands: "Commands") -> None:
        while self._changed.wait():
            self._changed.clear()
            entry = self._wanted
            if entry and not self._changed.wait(_REST_IF_CRAMPED if entry.is_cramped else _REST):
                try:
                    self._follow(commands, entry)
                except LookoutError as error:
                    self._deliver(entry, error, f"No preview: {error}")
                    if entry.agent.host and not self._changed.wait(_FAR_EVERY):
                        self._changed.set()  # the host may be back

    def _is_wanted(self, entry: Entry) -> bool:
        return (wanted := self._wanted) is not None and wanted.key == entry.key

    def _follow(self, commands: "Commands", entry: Entry) -> None:
        """Asks tmux only while the pane's terminal says that something may have been written."""
        pane, found, captured_at, tty, is_hindered = None, None, 0.0, None, False
        while True:
            tries_again = is_hindered and time.time() - captured_at > _HINDERED_EVERY
            if tty is None or tries_again or may_have_output(tty, captured_at):
                captured_at, before = time.time(), (pane, found)
                pane = commands.preview(entry)
                if found is None and entry.agent.group is Group.WAITING and not entry.agent.dialog:
                    self._deliver(entry, None, pane)  # the search for its dialog may take long
                if found is None or tries_again or pane != before[0]:
                    found = commands.show(entry, lambda: self._is_wanted(entry))
                if (pane, repr(found)) != (before[0], repr(before[1])):
                    self._deliver(entry, found, pane)
                # Copy mode ends, and a dialog becomes readable, with nothing written.
                is_hindered = bool(
                    found.obstacle
                    if isinstance(found, Shown)
                    else entry.agent.group is Group.WAITING
                )
            if self._changed.wait(_FAR_EVERY if entry.agent.host else _EVERY):
                return
            tty = tty or commands.tty_of(entry)

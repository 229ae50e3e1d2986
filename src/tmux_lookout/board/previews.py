"""Follows the selected agent's pane, on a thread of its own."""

import threading
import time
from collections.abc import Callable

from tmux_lookout.actions.preview import preview
from tmux_lookout.actions.show import show
from tmux_lookout.board import ansi
from tmux_lookout.board.lines import GREY, Line, span
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.answers import OpenDialog
from tmux_lookout.model.record import Entry, Key
from tmux_lookout.system.ttys import may_have_output
from tmux_lookout.tmux import layout
from tmux_lookout.tmux.server import Server

_EVERY = 0.4
_FAR_EVERY = 3.0
_LET_KEYS_PASS = 0.03


class Previews:
    """Hands over the pane's screen, and its dialog or why that cannot be read, when they change."""

    def __init__(
        self,
        server: Server,
        deliver: Callable[[Key, list[Line]], None],
        deliver_dialog: Callable[[Key, OpenDialog | LookoutError], None],
    ) -> None:
        self._server = server
        self._deliver = deliver
        self._deliver_dialog = deliver_dialog
        self._wanted: Entry | None = None
        self._changed = threading.Event()

    def want(self, entry: Entry | None) -> None:
        if entry != self._wanted:
            self._wanted = entry
            self._changed.set()

    def run(self) -> None:
        while self._changed.wait():
            time.sleep(_LET_KEYS_PASS)
            self._changed.clear()
            if entry := self._wanted:
                try:
                    self._follow(entry)
                except LookoutError as error:
                    self._deliver(entry.key, [[span(f" No preview: {error}", GREY)]])
                    if entry.agent.host and not self._changed.wait(_FAR_EVERY):
                        self._changed.set()  # the host may be back

    def _follow(self, entry: Entry) -> None:
        """Asks tmux only while the pane's terminal says that something may have been written."""
        shown, captured_at, tty, lacks_dialog = None, 0.0, None, False
        while True:
            if tty is None or lacks_dialog or may_have_output(tty, captured_at):
                captured_at = time.time()
                screen = preview(self._server, entry)
                if entry.agent.dialog and (screen != shown or lacks_dialog):
                    lacks_dialog = not self._fetch_dialog(entry)
                if screen != shown:
                    shown = screen
                    self._deliver(entry.key, ansi.to_lines(screen))
            if self._changed.wait(_FAR_EVERY if entry.agent.host else _EVERY):
                return
            if tty is None and not entry.agent.host:
                pane = layout.read(self._server).panes.get(entry.agent.pane or "")
                tty = pane.tty if pane else None

    def _fetch_dialog(self, entry: Entry) -> bool:
        try:
            self._deliver_dialog(entry.key, show(self._server, entry))
        except LookoutError as error:
            self._deliver_dialog(entry.key, error)
            return False
        return True

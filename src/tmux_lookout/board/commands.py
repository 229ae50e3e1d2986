"""All that the board asks of tmux. It is slow to import, so it comes after the first frame."""

import contextlib
import os
from collections.abc import Callable, Mapping

from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.jump import jump_from_here
from tmux_lookout.board.lines import Line
from tmux_lookout.board.previews import Previews
from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Choice
from tmux_lookout.model.record import Entry, Group, Key
from tmux_lookout.tmux import layout, options
from tmux_lookout.tmux.server import Server


class Commands:
    """What the board does to tmux and to agents. Its methods block."""

    def __init__(self, socket: str, deliver_preview: Callable[[Key, list[Line]], None]) -> None:
        self._server = Server(socket)
        self.previews = Previews(self._server, deliver_preview)

    def icons(self) -> Mapping[Group, str]:
        with contextlib.suppress(LookoutError):
            return options.read(self._server).icons
        return wording.ICONS

    def jump_takes_terminal(self) -> bool:
        """With no client to move, a jump attaches the terminal that the board is drawn on."""
        return "TMUX" not in os.environ and not layout.read_clients(self._server)

    def jump(self, entry: Entry) -> None:
        jump_from_here(self._server, entry)

    def toggle_snooze(self, entry: Entry) -> str:
        client.ask(
            self._server.socket, client.Request("wake" if entry.snoozed else "snooze", entry.key)
        )
        return "back in the queue" if entry.snoozed else "snoozed until its state changes"

    def answer(self, entry: Entry, dialog_id: str, choice: Choice) -> str:
        return answer(self._server, entry, dialog_id, choice)

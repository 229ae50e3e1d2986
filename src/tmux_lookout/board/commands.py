"""All that the board asks of tmux. It is slow to import, so it comes after the first frame."""

import contextlib
import os

from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.jump import jump_from_here
from tmux_lookout.actions.snooze import snooze
from tmux_lookout.board.theme import DEFAULT, Theme, from_tmux
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.answers import Answer
from tmux_lookout.model.record import Entry
from tmux_lookout.tmux import holding, layout, options
from tmux_lookout.tmux.server import Server


class Commands:
    """What the board does to tmux and to agents. Its methods block."""

    def __init__(self, socket: str) -> None:
        self.server = Server(socket)

    def surroundings(self) -> tuple[Theme, holding.Keyboard]:
        with contextlib.suppress(LookoutError, ValueError):
            settings = options.read(self.server)
            return from_tmux(settings.icons, settings.styles), holding.keyboard(self.server)
        return DEFAULT, holding.Keyboard()

    def jump_takes_terminal(self) -> bool:
        """With no client to move, a jump attaches the terminal that the board is drawn on."""
        return "TMUX" not in os.environ and not layout.read_clients(self.server)

    def jump(self, entry: Entry, *, drops_enter: bool = False) -> None:
        with holding.dropping_enter(self.server) if drops_enter else contextlib.nullcontext():
            jump_from_here(self.server, entry)

    def toggle_snooze(self, entry: Entry) -> str:
        snooze(self.server.socket, entry, not entry.snoozed)
        return "back in the queue" if entry.snoozed else "snoozed until its state changes"

    def answer(self, entry: Entry, confirmed: Answer) -> str:
        return answer(self.server, entry, confirmed.shown_id, confirmed.choice)

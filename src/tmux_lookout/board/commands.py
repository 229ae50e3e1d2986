"""All that the board asks of tmux. It is slow to import, so it comes after the first frame."""

import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.jump import jump_from_here
from tmux_lookout.actions.mark import mark
from tmux_lookout.actions.preview import preview
from tmux_lookout.actions.send import send
from tmux_lookout.actions.show import show
from tmux_lookout.actions.snooze import snooze
from tmux_lookout.board.reading import is_unread
from tmux_lookout.board.theme import DEFAULT, Theme, from_tmux
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.record import Entry, Key
from tmux_lookout.tmux import holding, layout, options
from tmux_lookout.tmux.server import Server

_FINISH_WITHIN = 3


class Commands:
    """What the board does to tmux and to agents. Its methods block, and most say what they did."""

    def __init__(self, socket: str) -> None:
        self._server = Server(socket)
        # One thing at a time for each pane, which may be enlarged or half typed in meanwhile.
        self._turns: dict[Key, threading.Lock] = defaultdict(threading.Lock)
        self._refused: set[Key] = set()
        self._may_read = threading.Event()
        self._may_read.set()

    def surroundings(self) -> tuple[Theme, holding.Keyboard]:
        with contextlib.suppress(LookoutError, ValueError):
            settings = options.read(self._server)
            return from_tmux(settings.icons, settings.styles), holding.keyboard(self._server)
        return DEFAULT, holding.Keyboard()

    def preview(self, entry: Entry) -> str:
        with self._turns[entry.key]:
            return preview(self._server, entry)

    def tty_of(self, entry: Entry) -> str | None:
        panes = {} if entry.agent.host else layout.read(self._server).panes
        return pane.tty if (pane := panes.get(entry.agent.pane or "")) else None

    def show(
        self, entry: Entry, is_wanted: Callable[[], bool] = lambda: True
    ) -> Shown | LookoutError:
        try:
            self._may_read.wait()
            with self._turns[entry.key]:
                return show(self._server, entry, lambda: is_wanted() and self._may_read.is_set())
        except LookoutError as error:
            return error

    def asks(self, entry: Entry) -> bool:
        return isinstance(found := self.show(entry), Shown) and found.id is not None

    def jump_takes_terminal(self) -> bool:
        """With no client to move, a jump attaches the terminal that the board is drawn on."""
        return "TMUX" not in os.environ and not layout.read_clients(self._server)

    def jump(self, entry: Entry, *, drops_enter: bool = False, is_last: bool = False) -> None:
        """After the last one no pane is read, since the board would have to wait for that."""
        self.finish({})
        guard = holding.dropping_enter(self._server) if drops_enter else contextlib.nullcontext()
        with contextlib.ExitStack() as afterwards, guard:
            afterwards.callback(self._may_read.set)
            jump_from_here(self._server, entry)
            if is_last:
                afterwards.pop_all()

    def toggle_snooze(self, entry: Entry) -> str:
        snooze(self._server.socket, entry, not entry.snoozed)
        return "back in the queue" if entry.snoozed else "snoozed until its state changes"

    def toggle_read(self, entry: Entry) -> str:
        mark(self._server.socket, entry, read=is_unread(entry))
        return "marked read" if is_unread(entry) else "marked unread"

    def answer(self, entry: Entry, shown: Shown, choice: Choice) -> str:
        with self._delivering(entry):
            return answer(self._server, entry, shown.id or "", choice)

    def send(self, entry: Entry, reply: str) -> str:
        with self._delivering(entry):
            send(self._server, entry, reply)
        return "has your reply"

    def finish(self, drafts: Mapping[Key, str]) -> None:
        """Lets what is under way in a pane here end. Refused drafts go into paste buffers."""
        self._may_read.clear()
        for (host, _), turn in list(self._turns.items()):
            if not host and turn.acquire(timeout=_FINISH_WITHIN):
                turn.release()
        for key in self._refused & drafts.keys():
            with contextlib.suppress(LookoutError):
                holding.keep_for_pasting(self._server, drafts[key])

    @contextlib.contextmanager
    def _delivering(self, entry: Entry) -> Iterator[None]:
        self._refused.add(entry.key)
        with self._turns[entry.key]:
            yield
            self._refused.discard(entry.key)

"""How a monitor reads tmux when no hook tells it of changes."""

import queue
import threading
from collections.abc import Callable
from typing import TypeVar

from tmux_lookout.tmux import layout, options
from tmux_lookout.tmux.layout import Client, Layout
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, TmuxError

_PATIENCE = 5.0
T = TypeVar("T")


class TmuxReader:
    """Gives empty answers while tmux is missing, stopped or stuck."""

    has_hooks = False

    def __init__(self, server: Server) -> None:
        self.server = server
        self._call: threading.Thread | None = None

    def layout(self, known: Layout | None = None) -> Layout:
        return self._try(lambda: layout.read(self.server), layout.EMPTY)

    def clients(self) -> tuple[Client, ...]:
        return self._try(lambda: layout.read_clients(self.server), ())

    def settings(self) -> Settings:
        return self._try(lambda: options.read(self.server), options.parse({}))

    def _try(self, read: Callable[[], T], otherwise: T) -> T:
        if self._call or not self.server.may_be_running():
            return otherwise
        answers: queue.SimpleQueue[T] = queue.SimpleQueue()

        def call() -> None:  # on a thread, because libtmux has no time-out
            try:
                answer = read()
            except TmuxError:
                answer = otherwise
            self._call = None
            answers.put(answer)

        self._call = threading.Thread(target=call, daemon=True)
        self._call.start()
        try:
            return answers.get(timeout=_PATIENCE)
        except queue.Empty:
            return otherwise

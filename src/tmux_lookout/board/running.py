"""Starts the board and ends it, each as quickly as can be."""

import contextlib
import gc
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

from tmux_lookout.feed import Feed


def run(socket: str, *, leaves_on_jump: bool) -> None:
    gc.disable()  # until the board is up, which collections would only delay
    changes = iter(feed := Feed(socket))
    # The watcher gathers the agents while Textual is imported.
    first = ThreadPoolExecutor(1).submit(next, changes)
    with _without_unused_modules():
        import asyncio

        from tmux_lookout.board.app import Board

    board = Board(socket, feed, first, changes, leaves_on_jump=leaves_on_jump)
    # With a loop of our own, a worker that waits for a stuck tmux or ssh does not keep us here.
    last_act = board.run(loop=asyncio.new_event_loop())
    if board.commands.done():
        board.commands.result().finish(board.drafts)
    if last_act:
        last_act()
    # A popup would stay, empty, while Python takes its modules apart.
    sys.stderr.flush()
    os._exit(board.return_code or 0)


class _Unused(ModuleType):
    """Stands for a module whose names are imported and never used."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return object


@contextlib.contextmanager
def _without_unused_modules() -> Iterator[None]:
    """TLS, the command palette and downloads would delay the first frame by 40 ms."""
    stand_ins = {
        "ssl": None,
        **{name: _Unused(name) for name in ("textual.command", "platformdirs")},
    }
    stand_ins = {name: each for name, each in stand_ins.items() if name not in sys.modules}
    sys.modules.update(stand_ins)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]

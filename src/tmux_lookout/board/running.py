"""Starts the board and ends it, each as quickly as can be."""

import gc
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from tmux_lookout.feed import Feed


def run(socket: str, *, leaves_on_jump: bool) -> None:
    gc.disable()  # until the board is up, which collections would only delay
    changes = iter(feed := Feed(socket))
    # The watcher gathers the agents while Textual is imported.
    first = ThreadPoolExecutor(1).submit(next, changes)
    # asyncio does without ssl, which would take 8 ms.
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]
    import asyncio

    del sys.modules["ssl"]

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

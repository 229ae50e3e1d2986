"""Who gets the keys once the board has left, and how a held Enter is kept from that pane."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from tmux_lookout.tmux import variables
from tmux_lookout.tmux.navigation import HOLDING_TABLE
from tmux_lookout.tmux.server import Command, Server, script, set_variable


class Keyboard(NamedTuple):
    """What tmux does with the keys of the terminal that this process is in."""

    prefixes: tuple[str, ...] = ()
    pane_beneath: str | None = None
    """In a popup, the pane that gets the keys once it has closed."""
    can_hold: bool = False
    """Whether `dropping_enter` works here. It needs the key tables that `lookout start` binds."""


def keyboard(server: Server) -> Keyboard:
    about = server.expand("#{pane_id} #{?@lookout-guard,1,0} #{prefix} #{prefix2}")
    pane, has_table, *prefixes = about.split()
    our_socket = os.getenv("TMUX", "").partition(",")[0]
    is_inside = os.path.realpath(our_socket) == os.path.realpath(server.socket)
    is_popup = is_inside and "TMUX_PANE" not in os.environ
    return Keyboard(tuple(prefixes), pane if is_popup else None, is_inside and has_table == "1")


def keep_for_pasting(server: Server, words: str) -> None:
    """Puts them in a new paste buffer. One command holds only so much, so they go in parts."""
    name, size = f"lookout-{os.urandom(3).hex()}", 2000
    parts = (words[start : start + size] for start in range(0, len(words), size))
    server.run(*(("set-buffer", "-a", "-b", name, "--", part) for part in parts))


@contextlib.contextmanager
def dropping_enter(server: Server) -> Iterator[None]:
    """Has tmux drop our client's Enter during the block, and then until that key has come up.

    It works as after a choice in the picker (see lookout.conf), so this process may end meanwhile.
    """
    if not (client := server.expand("#{client_pid}")):
        yield
        return
    server.run(
        set_variable(variables.PICKED + client, "Enter"), ("switch-client", "-T", HOLDING_TABLE)
    )
    try:
        yield
    finally:
        check: Command = ("run", "-bC", "#{@lookout-then-check}")
        if "TMUX_PANE" not in os.environ:  # a popup takes the keys, uncounted, as long as we live
            while_we_live = f"while kill -0 {os.getpid()} 2>/dev/null; do sleep 0.05; done"
            check = ("if", "-b", while_we_live, script(check))
        server.run(check)

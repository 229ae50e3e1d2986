"""Who gets the keys once the board has left, and a way to keep them from that pane for a moment."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from tmux_lookout.tmux import variables
from tmux_lookout.tmux.navigation import HOLDING_TABLE
from tmux_lookout.tmux.server import Command, Server, script, set_variable

_REQUEST = "rest"


class Keyboard(NamedTuple):
    """What tmux does with the keys of the terminal that this process is in."""

    prefixes: tuple[str, ...] = ()
    pane_beneath: str | None = None
    """In a popup, the pane that gets the keys once it has closed."""
    can_hold: bool = False
    """Whether `until_keys_rest` works here. It needs the key table that `lookout start` binds."""


def keyboard(server: Server) -> Keyboard:
    about = server.expand("#{pane_id} #{?@lookout-check,1,0} #{prefix} #{prefix2}")
    pane, has_table, *prefixes = about.split()
    our_socket = os.getenv("TMUX", "").partition(",")[0]
    is_inside = os.path.realpath(our_socket) == os.path.realpath(server.socket)
    is_popup = is_inside and "TMUX_PANE" not in os.environ
    return Keyboard(tuple(prefixes), pane if is_popup else None, is_inside and has_table == "1")


@contextlib.contextmanager
def until_keys_rest(server: Server, seconds: float) -> Iterator[None]:
    """Has tmux drop our client's keys during the block, and then until none has come for `seconds`.

    The client waits in the holding table as it does for the watcher (see lookout.conf). Here a
    timer in tmux gives the answer, so this process may end meanwhile.
    """
    pid = server.expand("#{client_pid}")
    if not pid:
        yield
        return
    asked, dropped, timer = variables.ASKED + pid, variables.DROPPED + pid, variables.MENU + pid
    is_held = f"#{{==:#{{{asked}}},{_REQUEST}}}"
    has_typed = f"#{{&&:{is_held},#{{{dropped}}}}}"
    wait = script(set_variable(dropped, None), ("run", "-bC", "-d", str(seconds), f"#{{{timer}}}"))
    release = script(("if", "-F", is_held, script(set_variable(asked, None))))
    server.run(
        set_variable(timer, script(("if", "-F", has_typed, wait, release))),
        set_variable(asked, _REQUEST),
        set_variable(dropped, "1"),  # which keeps the client in the table across a jump
        ("switch-client", "-T", HOLDING_TABLE),
    )
    try:
        yield
    finally:
        start: Command = ("run", "-bC", f"#{{{timer}}}")
        if "TMUX_PANE" not in os.environ:  # a popup takes the keys, uncounted, as long as we live
            while_we_live = f"while kill -0 {os.getpid()} 2>/dev/null; do sleep 0.05; done"
            start = ("if", "-b", while_we_live, script(start))
        server.run(start, ("run", "-bC", "#{@lookout-then-check}"))

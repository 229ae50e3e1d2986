"""Gives a pane more room for a moment, and leaves its neighbours and its window's layout alone."""

import contextlib
import os
from collections.abc import Callable, Iterator

from tmux_lookout.tmux.server import Command, Server, TmuxError, path_text

STANDS_FOR = "@lookout-stands-for"
"""A stand-in's option: the pane whose place it holds."""
# The stand-in itself swaps back if we die, or are stopped for 30 s.
_STAND_IN = """printf 'lookout is reading this pane'; n=0
while sleep 1; [ $((n += 1)) -lt 30 ] && kill -0 "$4" 2>/dev/null; do :; done
[ "$("$1" -S "$2" show -pqv -t "$TMUX_PANE" "$5")" ] &&
"$1" -S "$2" swap-pane -dZ -s "$TMUX_PANE" -t "$3" ';' kill-pane -t "$TMUX_PANE"
"""


@contextlib.contextmanager
def own_window(server: Server, pane: str, size: tuple[int, int]) -> Iterator[Callable[..., object]]:
    """Swaps the pane into a new window of that size. Gives a function that sets another size.

    Zooming would be limited to the client's size, and would change the active pane. The window is
    in the pane's own session, since tmux may be set to destroy sessions with no client.
    """
    (session,) = server.run(("display-message", "-p", "-t", pane, "#{session_id}"))
    program, socket = path_text(server.program or "tmux"), path_text(server.socket)
    script = ("/bin/sh", "-c", _STAND_IN, "sh", program, socket, pane, str(os.getpid()), STANDS_FOR)
    create = ("new-window", "-dPF", "#{pane_id} #{window_id}", "-t", f"{session}:", "-n", "lookout")
    stand_in, window = server.run((*create, "-c", "/", *script))[0].split()

    def resize(columns: int, rows: int) -> Command:
        return ("resize-window", "-t", window, "-x", str(columns), "-y", str(rows))

    swap, close = f"swap-pane -dZ -s {stand_in} -t {pane}", f"kill-pane -t {stand_in}"
    try:
        server.run(
            ("select-pane", "-d", "-t", stand_in),
            resize(*size),
            swap.split(),
            ("set-option", "-p", "-t", stand_in, STANDS_FOR, pane),
        )
        yield lambda *size: server.run(resize(*size))
    finally:
        with contextlib.suppress(TmuxError):
            is_swapped = f"#{{{STANDS_FOR}}}"
            server.run(("if-shell", "-F", "-t", stand_in, is_swapped, f"{swap} ; {close}"))
        with contextlib.suppress(TmuxError):  # it is still there if the pane has closed
            server.run(close.split())

"""Gives a pane more room for a moment, and leaves its neighbours and its window's layout alone."""

import contextlib
import os
from collections.abc import Callable, Iterator

from tmux_lookout.tmux.layout import STANDS_FOR
from tmux_lookout.tmux.server import Command, Server, TmuxError, path_text

_ABOUT = "#{session_id}:#{P:#{?pane_active,#{pane_id},}}:#{P:#{?pane_last,#{pane_id},}}"
_IS_ACTIVE_AND_NOT_ZOOMED = "#{?window_zoomed_flag,0,#{pane_active}}"
# The stand-in itself swaps back if we die, or are stopped for 30 s.
_STAND_IN = """printf 'lookout is reading this pane'; n=0
while sleep 1; [ $((n += 1)) -lt 30 ] && kill -0 "$4" 2>/dev/null; do :; done
[ "$("$1" -S "$2" show -pqv -t "$TMUX_PANE" "$5")" ] &&
"$1" -S "$2" swap-pane -dZ -s "$TMUX_PANE" -t "$3" ';' kill-pane -t "$TMUX_PANE"
"""


Resize = Callable[[int, int], list[str]]


@contextlib.contextmanager
def own_window(server: Server, pane: str) -> Iterator[Resize]:
    """Gives a function that swaps the pane into a new window of some columns and rows.

    That returns the pane's lines from before its program could redraw, and may be called again.

    Zooming would be limited to the client's size, and would change the active pane. The window is
    in the pane's own session, since tmux may be set to destroy sessions with no client.
    """
    session, active, last = server.run(("display-message", "-p", "-t", pane, _ABOUT))[0].split(":")
    program, socket = path_text(server.program or "tmux"), path_text(server.socket)
    script = ("/bin/sh", "-c", _STAND_IN, "sh", program, socket, pane, str(os.getpid()), STANDS_FOR)
    create = ("new-window", "-dPF", "#{pane_id} #{window_id}", "-t", f"{session}:", "-n", "lookout")
    stand_in, window = server.run((*create, "-c", "/", *script))[0].split()

    swap, close = f"swap-pane -dZ -s {stand_in} -t {pane}", f"kill-pane -t {stand_in}"
    first: list[Command] = [
        ("select-pane", "-d", "-t", stand_in),
        swap.split(),
        ("set-option", "-p", "-t", stand_in, STANDS_FOR, pane),
    ]

    def resize(columns: int, rows: int) -> list[str]:
        size = ("resize-window", "-t", window, "-x", str(columns), "-y", str(rows))
        lines = server.run(size, *first, ("capture-pane", "-p", "-t", pane))
        first.clear()
        return lines

    try:
        yield resize
    finally:
        with contextlib.suppress(TmuxError):
            is_swapped = f"#{{{STANDS_FOR}}}"
            # A jump to the pane meanwhile has led to the new window.
            go = f"select-window -t {pane} ; select-pane -Z -t {pane}"
            back = f"{swap} ; if -F -t {stand_in} '#{{window_active}}' '{go}' ; {close}"
            server.run(("if-shell", "-F", "-t", stand_in, is_swapped, back))
            if last and pane in (active, last):  # the swap made tmux forget it
                again = f"select-pane -t {last} ; select-pane -t {active}"
                server.run(("if-shell", "-F", "-t", active, _IS_ACTIVE_AND_NOT_ZOOMED, again))
        with contextlib.suppress(TmuxError):  # it is still there if the pane has closed
            server.run(close.split())

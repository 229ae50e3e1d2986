"""tmux operations for running a command in a pane's shell, and for making such a pane."""

import os
from typing import NamedTuple

from tmux_lookout.tmux import layout
from tmux_lookout.tmux.server import NoServer, Server, TmuxError

_OBSTACLES = "#{pane_dead}#{pane_in_mode}#{pane_input_off}#{pane_synchronized}#{alternate_on}"


class Cursor(NamedTuple):
    """A pane's first process, its terminal, and the text left of its cursor."""

    pid: int
    tty: str
    line: str


def server_identity(server: Server) -> str:
    """Differs for each server that has run on a socket."""
    return server.expand("#{pid}-#{start_time}")


def panes(server: Server) -> dict[str, layout.Pane]:
    """Empty if no server runs."""
    try:
        return layout.read(server).panes
    except TmuxError:
        return {}


def cursor(server: Server, pane: str) -> Cursor | None:
    """None if the pane has closed, or if keys for its shell would go astray."""
    about = "#{pane_pid} #{pane_tty} #{cursor_x} #{cursor_y} " + _OBSTACLES
    try:
        first, *screen = server.run(("display", "-pt", pane, about), ("capturep", "-pt", pane))
        pid, tty, column, row, obstacles = first.split()
    except (TmuxError, ValueError):
        return None
    line = "".join(screen[int(row) : int(row) + 1]).ljust(int(column))[: int(column)]
    return None if "1" in obstacles else Cursor(int(pid), tty, line)


def type_line(server: Server, pane: str, line: str) -> None:
    """C-e C-u first, so that nothing unseen becomes part of the command. C-y brings it back."""
    keys = ("send-keys", "-t", pane)
    server.run((*keys, "C-e", "C-u"), (*keys, "-l", "--", line), (*keys, "Enter"))


def replace_shell(server: Server, pane: str, *command: str) -> None:
    server.run(("respawn-pane", "-k", "-t", pane, "--", *command))


def open_window(server: Server, target: str, cwd: str) -> str:
    """A new pane, at the target's window index if that is free. Makes its session and server."""
    name, _, place = target.rpartition(":")
    where = ("-d", "-c", cwd.replace("#", "##"), "-PF", "#{pane_id}")
    # tmux shows a name with its backslashes escaped, and would escape them again.
    given_name = name.replace("\\\\", "\\").replace("\\$", "$").replace("#", "##")
    new_session = ("new-session", *where, "-s", given_name)
    try:
        rows = server.run(("list-sessions", "-F", "#{session_id} #{session_name}"))
    except NoServer:
        os.makedirs(os.path.dirname(server.socket), mode=0o700, exist_ok=True)  # /tmp was emptied
        return server.start(new_session)[0]
    session = next((row.split(" ")[0] for row in rows if row.partition(" ")[2] == name), None)
    if session is None:
        return server.run(new_session)[0]
    index = place.partition(".")[0]
    if index in server.run(("list-windows", "-t", session, "-F", "#{window_index}")):
        index = ""
    return server.run(("new-window", *where, "-t", f"{session}:{index}"))[0]

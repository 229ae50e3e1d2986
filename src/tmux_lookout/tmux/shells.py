"""tmux operations for running a command in a pane's shell, and for making such a pane."""

import contextlib
import os

from tmux_lookout.tmux import layout
from tmux_lookout.tmux.server import NoServer, Server, TmuxError


def server_identity(server: Server) -> str:
    """Differs for each server that has run on a socket."""
    return server.expand("#{pid}-#{start_time}")


def all_panes(server: Server) -> dict[str, layout.Pane]:
    """Empty if no server runs."""
    try:
        return layout.read(server).panes
    except TmuxError:
        return {}


def new_pane_environment(server: Server) -> dict[str, str]:
    """Roughly what a new pane's shell starts with. A server that we start gets our own."""
    try:
        rows, (shell,) = server.ask(("show-environment", "-g"), ("show", "-gv", "default-shell"))
        found = dict(row.split("=", 1) for row in rows if row.find("=") > 0)
    except TmuxError:
        found, shell = dict(os.environ), os.environ.get("SHELL") or "/bin/sh"
    return found | {"SHELL": shell, "TMUX": f"{server.socket},0,0"}


def type_line(server: Server, pane: str, line: str) -> None:
    """C-e C-u first, so that nothing unseen becomes part of the command. C-y brings it back."""
    keys = ("send-keys", "-t", pane)
    server.run((*keys, "C-e", "C-u"), (*keys, "-l", "--", line), (*keys, "Enter"))


def close_pane(server: Server, pane: str) -> None:
    with contextlib.suppress(TmuxError):  # it has closed already
        server.run(("kill-pane", "-t", pane))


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

"""Has tmux run the supervisor, and keeps in tmux which watcher is the wanted one."""

import os
import secrets
import shlex
import time
from collections.abc import Mapping, Sequence

from tmux_lookout.tmux import variables, wiring
from tmux_lookout.tmux.server import Server, path_text, script, set_variable


def launch(server: Server, watcher: Sequence[str], environment: Mapping[str, str]) -> None:
    """Runs the `watcher` command, with a token as its last argument, until `withdraw`."""
    token = secrets.token_hex(8)
    settings = [f"{name}={value}" for name, value in environment.items()]
    supervise = ["/bin/sh", str(wiring.FILES / "supervise"), server.program or "", server.socket]
    command = shlex.join(["/usr/bin/env", *settings, *supervise, token, *watcher, token])
    since = script(set_variable(variables.SINCE, str(time.time())))
    server.run(
        ("if", "-F", f"#{{{variables.SINCE}}}", "", since),
        set_variable(variables.TOKEN, token),
        # Through a variable, or tmux would expand what looks like a format in our paths.
        set_variable(variables.COMMAND, f"exec {path_text(command)}"),
        ("run-shell", "-b", f"#{{{variables.COMMAND}}}"),
        set_variable(variables.COMMAND, None),
        set_variable(variables.FRESH_UNTIL, None),
    )


def set_board(server: Server, board: Sequence[str]) -> None:
    """Has the board key run this command. Its popup stays if it fails, to show why."""
    full, inset = (
        script(("display-popup", "-EE", "-w", size, "-h", size, *map(path_text, board)))
        for size in ("100%", "90%")
    )
    is_small = "#{||:#{e|<:#{client_width},140},#{e|<:#{client_height},40}}"
    server.run(set_variable(variables.BOARD, script(("if", "-F", is_small, full, inset))))


def register(server: Server, token: str) -> dict[str, str] | None:
    """Makes this process the watcher and returns our variables, if its token is the wanted one."""
    pid = str(os.getpid())
    # tmux tests and sets in one step, so only one of two watchers that race gets in.
    wanted = f"#{{==:#{{{variables.TOKEN}}},{token}}}"
    server.run(("if", "-F", wanted, script(set_variable(variables.WATCHER, pid))))
    found = server.variables()
    return found if found.get(variables.WATCHER) == pid else None


def has_died(server: Server) -> bool:
    return server.expand(f"#{{{variables.FRESH_UNTIL}}}") == "0"


def withdraw(server: Server) -> int | None:
    """Keeps the watcher from being started again, and returns its pid."""
    server.run(set_variable(variables.TOKEN, None))
    pid = server.expand(f"#{{{variables.WATCHER}}}")
    return int(pid) if pid.isdecimal() else None

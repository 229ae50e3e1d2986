"""Finds the user's ssh agent from inside tmux, where SSH_AUTH_SOCK goes stale with each login."""

import contextlib
import os
import socket

from tmux_lookout.system import paths
from tmux_lookout.tmux.server import Server, TmuxError


def environment() -> dict[str, str]:
    """Ours, but with the agent of the latest attach if our own does not answer."""
    if "TMUX" in os.environ and not _answers(os.environ.get("SSH_AUTH_SOCK", "")):
        with contextlib.suppress(TmuxError):
            for path in filter(_answers, _of_sessions(Server(paths.tmux_socket()))):
                return {**os.environ, "SSH_AUTH_SOCK": path}
    return dict(os.environ)


def _of_sessions(server: Server) -> list[str]:
    """tmux copies the variable from a client into the session that it attaches to."""
    rows = server.run(("list-sessions", "-F", "#{session_last_attached} #{SSH_AUTH_SOCK}"))
    return [row.partition(" ")[2] for row in sorted(rows, reverse=True)]


def _answers(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as agent, contextlib.suppress(OSError):
        agent.settimeout(1)
        agent.connect(path)
        return True
    return False

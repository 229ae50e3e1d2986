"""The folder of remembered conversations. Light, because `start` and `stop` import it.

Each conversation has a file, so it belongs to the server that had it last: see session_file.py.
"""

import contextlib
import errno
import fcntl
import glob
import os
import time
import zlib
from collections.abc import Iterator

import msgspec

from tmux_lookout.system import machine, paths
from tmux_lookout.system.files import open_regular, remove
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

_SET_ASIDE = ".damaged-"


class _Owner(msgspec.Struct):
    """The fields of a file that say whose watcher looks after it."""

    socket: str
    server: str
    pid_space: str | None = None
    is_pinned: bool = False


def folder() -> str:
    return os.path.join(paths.state_dir(), "conversations")


def one_writer() -> contextlib.AbstractContextManager[None]:
    return locked(paths.private_folder(folder()))


def stored_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), "*.json")))


def set_aside_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), f"*.json{_SET_ASIDE}*")))


def set_aside(path: str) -> str:
    """Its new path."""
    aside = f"{path}{_SET_ASIDE}{time.time_ns()}"
    os.rename(path, aside)
    return aside


def paths_of_server(socket: str, identity: str) -> Iterator[str]:
    ours = (_Owner(socket, identity, machine.pid_space()), _Owner(socket, identity))
    for path in stored_paths():
        try:
            with open_regular(path) as file:
                owner = msgspec.json.decode(file.read(), type=_Owner)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            continue
        if owner in ours:
            yield path


def forget_server(server: Server) -> None:
    """For when nobody will see which of its conversations the user closes."""
    identity = shells.server_identity(server)
    with contextlib.suppress(OSError), locked(folder()):
        for path in paths_of_server(server.socket, identity):
            remove(path)


def mark_as_watched(server: str) -> None:
    """Until this process ends. Other containers and machines can see that, though not our pids."""
    fcntl.lockf(_open_locks(), fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _byte(machine.pid_space(), server))


def is_watched(pid_space: str | None, server: str) -> bool:
    """Not for a watcher, whose own mark would go as the file is closed."""
    with open(_open_locks(), "r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _byte(pid_space, server))
        except OSError as error:
            return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


def _open_locks() -> int:
    path = os.path.join(paths.private_folder(paths.state_dir()), "conversations.lock")
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _byte(pid_space: str | None, server: str) -> int:
    return zlib.crc32(f"{pid_space} {server}".encode()) >> 1

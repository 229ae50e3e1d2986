"""Asks a watcher over its socket. It imports little, because `lookout list` waits on it."""

import contextlib
import os
import socket
from collections.abc import Iterator

import msgspec

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc.protocol import Ask, Reply, Request
from tmux_lookout.model.record import Key
from tmux_lookout.model.times import PRESUMED_STOPPED_AFTER
from tmux_lookout.system import paths

_PATIENCE = 3.0


class NoWatcher(LookoutError):
    def __init__(self) -> None:
        super().__init__("no watcher answers for this tmux server: run lookout start")


class Connection:
    """Iterating gives the replies to one request, until no watcher is there or it has frozen."""

    def __init__(
        self, tmux_socket: str, what: Ask, key: Key | None = None, patience: float = _PATIENCE
    ) -> None:
        folders = {
            name: os.path.abspath(os.path.expanduser(path))
            for name, path in os.environ.items()
            if name.endswith(("_DIR", "_HOME")) and path and (name + path).isprintable()
        }
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(patience)
        with contextlib.suppress(OSError):  # reading then fails too
            self._socket.connect(paths.watcher_socket(tmux_socket))
            self._socket.sendall(msgspec.json.encode(Request(what, key, folders)) + b"\n")

    def __iter__(self) -> Iterator[Reply]:
        errors = contextlib.suppress(OSError, msgspec.DecodeError)
        with errors, self._socket, self._socket.makefile("rb") as lines:
            for line in lines:
                yield msgspec.json.decode(line, type=Reply)
                self._socket.settimeout(PRESUMED_STOPPED_AFTER)

    def interrupt(self) -> None:
        """Ends the iteration, from any thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


def ask(tmux_socket: str, what: Ask, key: Key | None = None) -> Reply:
    for reply in Connection(tmux_socket, what, key):
        if reply.error:
            raise LookoutError(reply.error)
        return reply
    raise NoWatcher


def running_build(tmux_socket: str, patience: float = _PATIENCE) -> str | None:
    """Which installation of lookout the watcher is of. None if no watcher answers."""
    return next(iter(Connection(tmux_socket, "hello", patience=patience)), Reply()).build

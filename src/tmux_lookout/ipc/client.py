"""Talks to a watcher over its private socket: one JSON request, then JSON lines back.

This protocol is ours alone and may change. It imports little, because `lookout list` waits on it.
"""

import contextlib
import os
import socket
from collections.abc import Iterator
from typing import Literal, Self

import msgspec

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Changes, Entry, Key
from tmux_lookout.model.times import PRESUMED_STOPPED_AFTER
from tmux_lookout.system import paths

_PATIENCE = 3.0


class NoWatcher(LookoutError):
    def __init__(self) -> None:
        super().__init__("no watcher answers for this tmux server: run lookout start")


class Request(msgspec.Struct, omit_defaults=True):
    ask: Literal["snapshot", "stream", "hello", "snooze", "wake", "dismiss"]
    key: Key | None = None
    folders: dict[str, str] = {}
    """The asker's environment variables that may name a program's config folder."""


class Absence(msgspec.Struct, frozen=True):
    """Why a host's agents are not in the picture: it is lost, or has yet to answer."""

    is_lost: bool
    message: str


class Reply(msgspec.Struct, omit_defaults=True):
    entries: list[Entry] = []
    gone: list[Key] = []
    absent: dict[str, Absence] = {}
    build: str | None = None
    error: str | None = None

    @property
    def changes(self) -> Changes:
        return {**dict.fromkeys(self.gone), **{entry.key: entry for entry in self.entries}}


_decode = msgspec.json.Decoder(Reply).decode


class Connection:
    """Raises NoWatcher if none is there, or it is too stuck to answer."""

    def __init__(self, tmux_socket: str, request: Request, patience: float = _PATIENCE) -> None:
        request.folders = {
            name: os.path.abspath(os.path.expanduser(path))
            for name, path in os.environ.items()
            if name.endswith(("_DIR", "_HOME")) and path and (name + path).isprintable()
        }
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(patience)
        self._lines = self._socket.makefile("rb")
        try:
            self._socket.connect(paths.watcher_socket(tmux_socket))
            self._socket.sendall(msgspec.json.encode(request) + b"\n")
        except OSError as error:
            self.close()
            raise NoWatcher from error

    def read(self) -> Reply:
        try:
            reply = _decode(self._lines.readline())
        except (OSError, msgspec.DecodeError) as error:
            raise NoWatcher from error
        if reply.error:
            raise LookoutError(reply.error)
        return reply

    def interrupt(self) -> None:
        """Ends a `read` on another thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Stream(Connection):
    """Everybody, then each change, until the watcher ends or freezes."""

    def __init__(self, tmux_socket: str) -> None:
        super().__init__(tmux_socket, Request("stream"))
        self.absent: dict[str, Absence] = {}

    def __iter__(self) -> Iterator[Changes]:
        with contextlib.suppress(NoWatcher):
            while True:
                reply = self.read()
                self.absent = reply.absent
                yield reply.changes
                self._socket.settimeout(PRESUMED_STOPPED_AFTER)


def ask(tmux_socket: str, request: Request, patience: float = _PATIENCE) -> Reply:
    with Connection(tmux_socket, request, patience) as connection:
        return connection.read()


def snapshot(tmux_socket: str) -> Changes:
    return ask(tmux_socket, Request("snapshot")).changes

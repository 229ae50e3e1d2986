"""What is remembered: a file for each conversation, so it belongs to the server that had it last."""

import contextlib
import errno
import fcntl
import glob
import logging
import os
import time
import zlib
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import PastSession
from tmux_lookout.restore.conditions import Conditions
from tmux_lookout.system import machine, paths
from tmux_lookout.system.files import is_plain_name, open_regular, write_atomically
from tmux_lookout.system.locking import locked
from tmux_lookout.system.processes import UNREADABLE, Condition, Process
from tmux_lookout.system.secrets import mask
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

VERSION = 2
_SET_ASIDE = ".damaged-"
# Version 1 had one program, and nothing on the machine or the conditions.
_ADDED_IN_VERSION_2 = {
    "version": 2,
    "program": "claude",
    "machine": None,
    "host": None,
    "pid_space": None,
    "doubts": ["an older lookout stored it, without its machine, its confinement or its account"],
}


class StoredSession(PastSession, frozen=True, kw_only=True):
    """The content of one file: a conversation, and where it was open."""

    version: int = VERSION
    program: str
    name: str
    process: str
    """The identity of the process, which a reused pid does not have."""
    socket: str
    server: str
    pane: str
    target: str
    machine: str | None
    host: str | None
    pid_space: str | None
    conditions: Conditions | None = None
    doubts: tuple[str, ...] = ()
    """The reasons to hold it back that were known while it ran."""
    is_pinned: bool = False
    """`restore` has taken it up, so its server's watcher leaves it in the store."""

    @property
    def title(self) -> str:
        return f"{mask(self.name)} ({self.session_id})"

    @property
    def is_from_elsewhere(self) -> bool:
        return self.machine not in (None, machine.identity())

    def process_runs(self) -> bool:
        """Asks only this machine, and only about its present boot."""
        if self.pid_space in (None, machine.pid_space()):
            with contextlib.suppress(ValueError, OverflowError, *UNREADABLE):
                process = Process(self.pid)
                return (
                    process.identity == self.process and process.condition() is not Condition.DEAD
                )
        return False


class _Versioned(msgspec.Struct):
    version: int


class Unusable(Exception):
    """The message says what is wrong with the file."""


class Newer(Unusable):
    """A later version of lookout wrote the file."""


def folder() -> str:
    return os.path.join(paths.state_dir(), "conversations")


def stored_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), "*.json")))


def set_aside_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), f"*.json{_SET_ASIDE}*")))


def read(path: str) -> StoredSession | None:
    """None if there is no such file. Raises Unusable."""
    try:
        with open_regular(path) as file:
            data = file.read()
        version = msgspec.json.decode(data, type=_Versioned).version
        if version > VERSION:
            raise Newer("was written by a newer lookout")
        fields = msgspec.json.decode(data) | (_ADDED_IN_VERSION_2 if version == 1 else {})
        found = msgspec.convert(fields, StoredSession)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unusable("is damaged") from error
    if found.program not in adapters.installed():
        raise Newer(f"is for {found.program}, which this lookout does not know")
    is_text = "\0" not in "".join([found.cwd, found.config_dir, *(found.flags or ())])
    if not (is_text and is_plain_name(found.session_id) and _path(found) == path):
        raise Unusable("is damaged")
    return found


def of_server(socket: str, identity: str) -> Iterator[StoredSession]:
    for path in stored_paths():
        with contextlib.suppress(Unusable):
            found = read(path)
            is_ours = found and (found.socket, found.server) == (socket, identity)
            if found and is_ours and found.pid_space in (None, machine.pid_space()):
                yield found


def write(conversation: StoredSession) -> None:
    path = _path(conversation)
    with _one_writer():
        try:
            if read(path) == conversation:
                return
        except Unusable as error:
            logging.warning("%s %s, and is set aside as %s", path, error, _set_aside(path))
        write_atomically(path, msgspec.json.encode(conversation) + b"\n", durable=True)


def pin(conversation: StoredSession) -> StoredSession:
    write(pinned := replace(conversation, is_pinned=True))
    return pinned


def forget(conversation: StoredSession, *, even_if_pinned: bool = False) -> None:
    """Does nothing if another process has taken the conversation up since."""
    path = _path(conversation)
    with _one_writer(), contextlib.suppress(Unusable):
        stored = read(path)
        if stored is None or (stored.is_pinned and not even_if_pinned):
            return
        if (stored.process, stored.pid_space) == (conversation.process, conversation.pid_space):
            os.unlink(path)


def forget_server(server: Server) -> None:
    """For when nobody will see which of its conversations the user closes."""
    for conversation in of_server(server.socket, shells.server_identity(server)):
        with contextlib.suppress(OSError):
            forget(conversation)


def mark_as_watched(server: str) -> None:
    """Until this process ends. Other containers and machines can see that, though not our pids."""
    fcntl.lockf(_open_locks(), fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _byte(machine.pid_space(), server))


def is_watched(conversation: StoredSession) -> bool:
    """Not for a watcher, whose own mark would go as the file is closed."""
    byte = _byte(conversation.pid_space, conversation.server)
    with open(_open_locks(), "r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except OSError as error:
            return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


def _open_locks() -> int:
    path = os.path.join(paths.private_folder(paths.state_dir()), "conversations.lock")
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _byte(pid_space: str | None, server: str) -> int:
    return zlib.crc32(f"{pid_space} {server}".encode()) >> 1


def set_aside_if_damaged(path: str) -> str | None:
    """Its new path."""
    with _one_writer():
        try:
            read(path)
        except Unusable:
            return _set_aside(path)
    return None


def _set_aside(path: str) -> str:
    aside = f"{path}{_SET_ASIDE}{time.time_ns()}"
    os.rename(path, aside)
    return aside


def _path(conversation: StoredSession) -> str:
    return os.path.join(folder(), f"{conversation.session_id}.json")


def _one_writer() -> contextlib.AbstractContextManager[None]:
    return locked(paths.private_folder(folder()))

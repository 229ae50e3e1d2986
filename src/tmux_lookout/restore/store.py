"""The folder of remembered conversations. Light, because `start` and `stop` import it.

Each conversation has one file, so it belongs to the server that had it last.
"""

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

from tmux_lookout.restore.session_file import StoredSession, Unusable, decode
from tmux_lookout.system import machine, paths
from tmux_lookout.system.files import is_plain_name, open_regular, remove, write_atomically
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

SET_ASIDE = ".damaged-"


def stored_paths(suffix: str = "") -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(_folder()), f"*.json{suffix}")))


def read(path: str) -> StoredSession | None:
    """None if there is no such file. Raises Unusable."""
    try:
        with open_regular(path) as file:
            found = decode(file.read())
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError, LookupError, RecursionError) as error:
        raise Unusable("is damaged") from error
    is_text = "\0" not in "".join([found.cwd, found.config_dir, *(found.flags or ())])
    if not (is_text and is_plain_name(found.session_id) and _path(found) == path):
        raise Unusable("is damaged")
    return found


def of_server(socket: str, identity: str) -> Iterator[StoredSession]:
    """Those that the watcher of that server looks after."""
    for path in stored_paths():
        with contextlib.suppress(Unusable):
            found = read(path)
            is_ours = found and (found.socket, found.server) == (socket, identity)
            if found and is_ours and found.has_our_pids and not found.is_pinned:
                yield found


def write(conversation: StoredSession) -> None:
    path = _path(conversation)
    with _one_writer():
        try:
            if read(path) == conversation:
                return
        except Unusable as error:
            logging.warning("%s %s, and is set aside as %s", path, error, _set_aside(path))
        _write(conversation)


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
    identity = shells.server_identity(server)
    with contextlib.suppress(OSError), locked(_folder()):
        for conversation in of_server(server.socket, identity):
            remove(_path(conversation))


def set_aside_if_damaged(path: str) -> str | None:
    """Its new path."""
    with _one_writer():
        try:
            read(path)
        except Unusable:
            return _set_aside(path)
    return None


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


def _folder() -> str:
    return os.path.join(paths.state_dir(), "conversations")


def _path(conversation: StoredSession) -> str:
    return os.path.join(_folder(), f"{conversation.session_id}.json")


def _one_writer() -> contextlib.AbstractContextManager[None]:
    return locked(paths.private_folder(_folder()))


def _write(conversation: StoredSession) -> None:
    write_atomically(_path(conversation), msgspec.json.encode(conversation) + b"\n", durable=True)


def _set_aside(path: str) -> str:
    aside = f"{path}{SET_ASIDE}{time.time_ns()}"
    os.rename(path, aside)
    return aside


def _open_locks() -> int:
    path = os.path.join(paths.private_folder(paths.state_dir()), "conversations.lock")
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def _byte(pid_space: str | None, server: str) -> int:
    return zlib.crc32(f"{pid_space} {server}".encode()) >> 1

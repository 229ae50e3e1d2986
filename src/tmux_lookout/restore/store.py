"""What is remembered: a file for each conversation, so it belongs to the server that had it last."""

import contextlib
import glob
import logging
import os
import time
from collections.abc import Iterator

import msgspec

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import PastSession, Resuming
from tmux_lookout.system import paths
from tmux_lookout.system.files import is_plain_name, open_regular, write_atomically
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

VERSION = 1
_SET_ASIDE = ".damaged-"


class StoredSession(PastSession, frozen=True, kw_only=True):
    """The content of one file: a conversation, and where it was open."""

    version: int = VERSION
    name: str
    process: str
    """The identity of the process, which a reused pid does not have."""
    socket: str
    server: str
    pane: str
    target: str

    @property
    def title(self) -> str:
        return f"{self.name} ({self.session_id})"


def resuming() -> Resuming:
    """A file does not name its program, because only one adapter can resume."""
    return next(each.resuming for each in adapters.installed().values() if each.resuming)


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
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise Newer("was written by a newer lookout")
        found = msgspec.json.decode(data, type=StoredSession)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unusable("is damaged") from error
    is_text = "\0" not in "".join([found.cwd, found.config_dir, *(found.flags or ())])
    if not (is_text and is_plain_name(found.session_id) and _path(found) == path):
        raise Unusable("is damaged")
    return found


def of_server(socket: str, identity: str) -> Iterator[StoredSession]:
    for path in stored_paths():
        with contextlib.suppress(Unusable):
            if (found := read(path)) and (found.socket, found.server) == (socket, identity):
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


def forget(conversation: StoredSession) -> None:
    """Does nothing if another process has taken the conversation up since."""
    path = _path(conversation)
    with _one_writer(), contextlib.suppress(Unusable):
        if (stored := read(path)) and stored.process == conversation.process:
            os.unlink(path)


def forget_server(server: Server) -> None:
    """For when nobody will see which of its conversations the user closes."""
    for conversation in of_server(server.socket, shells.server_identity(server)):
        with contextlib.suppress(OSError):
            forget(conversation)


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

"""What is remembered: a file for each conversation, so it belongs to the server that had it last."""

import contextlib
import glob
import logging
import os
import time
from collections.abc import Iterator

import msgspec

from tmux_lookout.system import paths
from tmux_lookout.system.files import is_plain_name, open_regular, write_atomically
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux.server import Server

VERSION = 1
_SET_ASIDE = ".damaged-"


class Conversation(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    session_id: str
    name: str
    cwd: str
    config_dir: str
    config_variable: str | None
    """CLAUDE_CONFIG_DIR as it was given. Folders of two accounts may share their `sessions`."""
    flags: tuple[str, ...] | None
    """None if its command line could not be read."""
    prompted: bool
    pid: int
    process: str
    """The identity of the process, which a reused pid does not have."""
    socket: str
    server: str
    pane: str
    target: str


class _Versioned(msgspec.Struct):
    version: int


class Unusable(Exception):
    """The message says what is wrong with the file."""


class Newer(Unusable):
    pass


def folder() -> str:
    return os.path.join(paths.state_dir(), "conversations")


def server_identity(server: Server) -> str:
    """Differs for each server that has run on a socket."""
    return server.expand("#{pid}-#{start_time}")


def stored_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), "*.json")))


def set_aside_paths() -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder()), f"*.json{_SET_ASIDE}*")))


def read(path: str) -> Conversation | None:
    """None if there is no such file. Raises Unusable."""
    try:
        with open_regular(path) as file:
            data = file.read()
        if msgspec.json.decode(data, type=_Versioned).version > VERSION:
            raise Newer("was written by a newer lookout")
        found = msgspec.json.decode(data, type=Conversation)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Unusable("is damaged") from error
    is_text = "\0" not in "".join([found.cwd, found.config_dir, *(found.flags or ())])
    if not (is_text and is_plain_name(found.session_id) and _path(found) == path):
        raise Unusable("is damaged")
    return found


def readable() -> Iterator[Conversation]:
    for path in stored_paths():
        with contextlib.suppress(Unusable):
            if conversation := read(path):
                yield conversation


def write(conversation: Conversation) -> None:
    path = _path(conversation)
    with _one_writer():
        try:
            if read(path) == conversation:
                return
        except Unusable as error:
            logging.warning("%s %s, and is set aside as %s", path, error, _set_aside(path))
        write_atomically(path, msgspec.json.encode(conversation) + b"\n", durable=True)


def forget(conversation: Conversation) -> None:
    """Does nothing if another process has taken the conversation up since."""
    path = _path(conversation)
    with _one_writer(), contextlib.suppress(Unusable):
        if (stored := read(path)) and stored.process == conversation.process:
            os.unlink(path)


def forget_server(server: Server) -> None:
    """For when nobody will see which of its conversations the user closes."""
    identity = server_identity(server)
    for conversation in readable():
        if (conversation.socket, conversation.server) == (server.socket, identity):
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


def _path(conversation: Conversation) -> str:
    return os.path.join(folder(), f"{conversation.session_id}.json")


def _one_writer() -> contextlib.AbstractContextManager[None]:
    return locked(paths.private_folder(folder()))

"""One file of the store: its content, its versions, and how it is read and written."""

import contextlib
import logging
import os
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import PastSession
from tmux_lookout.restore import store
from tmux_lookout.restore.conditions import Conditions
from tmux_lookout.system import machine
from tmux_lookout.system.files import is_plain_name, open_regular, write_atomically
from tmux_lookout.system.processes import UNREADABLE, Condition, Process
from tmux_lookout.system.secrets import mask

VERSION = 2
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
    for path in store.paths_of_server(socket, identity):
        with contextlib.suppress(Unusable):
            if found := read(path):
                yield found


def write(conversation: StoredSession) -> None:
    path = _path(conversation)
    with store.one_writer():
        try:
            if read(path) == conversation:
                return
        except Unusable as error:
            logging.warning("%s %s, and is set aside as %s", path, error, store.set_aside(path))
        write_atomically(path, msgspec.json.encode(conversation) + b"\n", durable=True)


def pin(conversation: StoredSession) -> StoredSession:
    write(pinned := replace(conversation, is_pinned=True))
    return pinned


def forget(conversation: StoredSession, *, even_if_pinned: bool = False) -> None:
    """Does nothing if another process has taken the conversation up since."""
    path = _path(conversation)
    with store.one_writer(), contextlib.suppress(Unusable):
        stored = read(path)
        if stored is None or (stored.is_pinned and not even_if_pinned):
            return
        if (stored.process, stored.pid_space) == (conversation.process, conversation.pid_space):
            os.unlink(path)


def set_aside_if_damaged(path: str) -> str | None:
    """Its new path."""
    with store.one_writer():
        try:
            read(path)
        except Unusable:
            return store.set_aside(path)
    return None


def _path(conversation: StoredSession) -> str:
    return os.path.join(store.folder(), f"{conversation.session_id}.json")

"""Reads the database that all instances share: its sessions, messages and parts, and nothing else.

Call it only for a live agent. No connection is kept, so none outlasts the agents.
"""

import contextlib
import fcntl
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from tmux_lookout.adapters.opencode.rows import Message, Part
from tmux_lookout.adapters.opencode.turn import OpenCall, Turn, turn_of
from tmux_lookout.system.files import open_regular

# From SQLite's file format: the bytes that readers lock, and the header that each commit changes.
_SHARED_LOCK = 510, 0x40000002
_INDEX_HEADER_BYTES = 48
_MOST_MESSAGES, _DEEPEST_SUBAGENT = 50, 4
_SESSION = "SELECT id, parent_id, title, directory, version, time_created / 1000.0 FROM session"
T = TypeVar("T")


class Stored(NamedTuple):
    """A row of the table of sessions."""

    id: str
    parent_id: str | None
    title: str
    folder: str
    version: str
    created_at: float


class Unreadable(Exception):
    """The database is closed, busy, or of a shape that is new to lookout."""

    @property
    def is_passing(self) -> bool:
        """Whether it is only busy, so that what was read before is still the best that is known."""
        name = getattr(self.__cause__, "sqlite_errorname", "")
        is_locked = isinstance(self.__cause__, BlockingIOError | PermissionError)
        return is_locked or name.startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_PROTOCOL"))


class Database:
    """Each answer is kept until the next commit. Every method may raise Unreadable."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._header = b""
        self._answers: dict[object, Any] = {}
        self._connection: sqlite3.Connection | None = None
        self._stack = contextlib.ExitStack()
        self._lock = threading.Lock()  # closing a file drops the locks of every thread

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Questions go inside this. It connects only for one that has no answer yet."""
        with self._lock:
            try:
                with open_regular(f"{self.path}-shm") as index:
                    header = index.read(_INDEX_HEADER_BYTES)
                if header != self._header:
                    self._header, self._answers = header, {}
                yield
            except (
                OSError,
                sqlite3.Error,
                msgspec.DecodeError,
                TypeError,
                RecursionError,
            ) as error:
                raise Unreadable from error
            finally:
                self._connection = None
                self._stack.close()

    def session(self, session_id: str) -> Stored | None:
        return next(iter(self._kept(self._sessions, "id = ?", session_id)), None)

    def titled(self, start: str) -> list[Stored]:
        return self._kept(self._sessions, "substr(title, 1, length(?1)) = ?1", start)

    def turn(self, session_id: str) -> Turn:
        return self._kept(self._turn, session_id, _DEEPEST_SUBAGENT)

    def _kept(self, read: Callable[..., T], *arguments: object) -> T:
        if (key := (read, *arguments)) not in self._answers:
            self._answers[key] = read(*arguments)
        answer: T = self._answers[key]
        return answer

    def _sessions(self, condition: str, value: str) -> list[Stored]:
        rows = self._select(f"{_SESSION} WHERE {condition}", value)
        return msgspec.convert(rows.fetchall(), list[Stored])

    def _turn(self, session_id: str, depth: int) -> Turn:
        messages, step_id, times = [], None, [0.0]
        newest_first = self._select(
            "SELECT id, time_updated, data FROM message WHERE session_id = ?"
            f" ORDER BY time_created DESC, id DESC LIMIT {_MOST_MESSAGES}",
            session_id,
        )
        for message_id, updated, data in newest_first:
            messages.append((message_id, message := msgspec.json.decode(data, type=Message)))
            times.append(updated)
            step_id = step_id or (message_id if message.role == "assistant" else None)
            if message.tokens.total and any(each.role == "user" for _, each in messages):
                break
        parts = []
        in_order = "SELECT time_updated, data FROM part WHERE message_id = ? ORDER BY id"
        for updated, data in self._select(in_order, step_id):
            times.append(updated)
            with contextlib.suppress(msgspec.DecodeError):
                parts.append(msgspec.json.decode(data, type=Part))
        turn = turn_of(messages, parts, max(times) / 1000)
        for call in turn.calls if depth else ():
            if (metadata := call.part.state.metadata) and metadata.subagent:
                inner = self._turn(metadata.subagent, depth - 1)
                calls = (*turn.calls, *(OpenCall(each.part, True) for each in inner.calls))
                progress_at = max(turn.progress_at, inner.progress_at)
                turn = turn._replace(calls=calls, progress_at=progress_at)
        return turn

    def _select(self, query: str, value: str | None) -> sqlite3.Cursor:
        if self._connection is None:
            self._connection = self._connect()
        return self._stack.enter_context(
            contextlib.closing(self._connection.execute(query, (value,)))
        )

    def _connect(self) -> sqlite3.Connection:
        # Even a reader creates a missing -wal file. With this lock, nobody can remove it meanwhile.
        file = self._stack.enter_context(open_regular(self.path))
        fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, *_SHARED_LOCK)
        os.stat(f"{self.path}-wal")
        uri = f"file:{quote(os.fsencode(self.path))}?mode=ro&readonly_shm=1"
        connection = sqlite3.connect(uri, uri=True, timeout=0.05, isolation_level=None)
        self._stack.callback(connection.close)
        connection.execute("BEGIN")  # so that a message and its parts are of one moment
        return connection


database_at = lru_cache(maxsize=16)(Database)

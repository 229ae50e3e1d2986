"""Follows a file of JSON lines that a program adds to: first its end, then only what is new."""

import os
from collections.abc import Callable
from datetime import datetime
from io import BufferedReader
from typing import Generic, Protocol, TypeVar

from tmux_lookout.model.times import YEAR_3000
from tmux_lookout.system.files import open_regular

_MIB = 1024 * 1024
MAX_LINE_BYTES = 16 * _MIB
# How far back to search for the start of the turn; past 1 MiB only if no message was found at all.
_WINDOWS = (_MIB // 4, _MIB, 4 * _MIB, 32 * _MIB)
_COMPARED_BYTES = 256


def time_in(stamp: object) -> float | None:
    """The seconds since the epoch of a row's ISO 8601 time. None if it is no such time."""
    try:
        seconds = datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else 0
    except (ValueError, OverflowError, OSError):
        return None
    return seconds if 0 < seconds < YEAR_3000 else None


class RowReader(Protocol):
    """Works out from the rows, in their order, where a conversation stands."""

    saw_prompt: bool

    @property
    def is_understood(self) -> bool: ...

    def take(self, line: bytes, written_at: float) -> bool:
        """Says whether the line was JSON."""

    def miss_row(self) -> None:
        """A row was too long to read."""


Reader = TypeVar("Reader", bound=RowReader)


class Tail(Generic[Reader]):
    """Feeds one file to a reader. If the file is replaced or rewritten, a new reader starts over."""

    def __init__(self, path: str, new_reader: Callable[[], Reader]) -> None:
        self.path = path
        self.reader = new_reader()
        self.written_at = 0.0
        self._new_reader = new_reader
        self._inode = self._size = self._modified = self._offset = -1
        self._last_bytes = b""

    def follow(self, info: os.stat_result) -> None:
        """Reads on if `info` shows a change. Raises OSError."""
        seen = (info.st_ino, info.st_size, info.st_mtime_ns)
        if seen == (self._inode, self._size, self._modified):
            return
        with open_regular(self.path) as file:
            has_grown = info.st_ino == self._inode and 0 < info.st_size - self._size <= _WINDOWS[-1]
            if has_grown and self._bytes_before_offset(file) == self._last_bytes:
                self._read(file, self._offset, info)
            else:
                self._read_end(file, info)
            self._last_bytes = self._bytes_before_offset(file)
        self._inode, self._size, self._modified = seen
        self.written_at = info.st_mtime

    def _bytes_before_offset(self, file: BufferedReader) -> bytes:
        length = min(self._offset, _COMPARED_BYTES)
        return os.pread(file.fileno(), length, self._offset - length)

    def _read_end(self, file: BufferedReader, info: os.stat_result) -> None:
        for window in _WINDOWS:
            self.reader = self._new_reader()
            # The line that this cuts into is no JSON, and is skipped like any broken row.
            self._read(file, max(info.st_size - window, 0), info)
            is_enough = window >= _MIB and self.reader.is_understood
            if is_enough or self.reader.saw_prompt or window >= info.st_size:
                return

    def _read(self, file: BufferedReader, start: int, info: os.stat_result) -> None:
        self._offset = file.seek(start)
        while self._offset < info.st_size and self._read_line(file, info):
            self._offset = file.tell()

    def _read_line(self, file: BufferedReader, info: os.stat_result) -> bool:
        """False for a line that is half written, which is then read again next time."""
        try:
            line = file.readline(min(MAX_LINE_BYTES, info.st_size - self._offset))
            if len(line) < MAX_LINE_BYTES:
                return self.reader.take(line, info.st_mtime) or line.endswith(b"\n")
        except MemoryError:
            file.seek(max(file.tell(), self._offset + 1))
        self.reader.miss_row()
        return True

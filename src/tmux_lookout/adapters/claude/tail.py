"""Follows one transcript file: first from its end, and then only what is added."""

import os
from io import BufferedReader

from tmux_lookout.adapters.claude.conversation import Conversation, Standing
from tmux_lookout.system.files import open_regular

_MIB = 1024 * 1024
MAX_LINE_BYTES = 16 * _MIB
# How far back to look for the start of the turn; the last two only if no message was found at all.
_WINDOWS = (_MIB // 4, _MIB, 4 * _MIB, 32 * _MIB)
_SEAL_BYTES = 256


class Tail:
    def __init__(self, path: str, *, of_subagent: bool = False) -> None:
        self.path = path
        self.conversation = Conversation(of_subagent=of_subagent)
        self.standing = Standing()
        self._of_subagent = of_subagent
        self._inode = self._size = self._modified = self._offset = -1
        self._seal = b""

    def follow(self, info: os.stat_result) -> None:
        """Reads on if `info` shows a change. Raises OSError."""
        seen = (info.st_ino, info.st_size, info.st_mtime_ns)
        if seen == (self._inode, self._size, self._modified):
            return
        with open_regular(self.path) as file:
            if self._was_added_to(file, info):
                self._read(file, self._offset, info)
            else:
                self._read_end(file, info)
            self._seal = self._bytes_before_offset(file)
        self._inode, self._size, self._modified = seen
        self.standing = self.conversation.standing(info.st_mtime)

    def _was_added_to(self, file: BufferedReader, info: os.stat_result) -> bool:
        return (
            info.st_ino == self._inode
            and 0 < info.st_size - self._size <= _WINDOWS[-1]
            and self._bytes_before_offset(file) == self._seal
        )

    def _bytes_before_offset(self, file: BufferedReader) -> bytes:
        length = min(self._offset, _SEAL_BYTES)
        return os.pread(file.fileno(), length, self._offset - length)

    def _read_end(self, file: BufferedReader, info: os.stat_result) -> None:
        for window in _WINDOWS:
            self.conversation = Conversation(of_subagent=self._of_subagent)
            # The line that this cuts into is no JSON, and is skipped like any broken row.
            self._read(file, max(info.st_size - window, 0), info)
            is_enough = window >= _MIB and self.conversation.is_understood
            if is_enough or self.conversation.saw_prompt or window >= info.st_size:
                return

    def _read(self, file: BufferedReader, start: int, info: os.stat_result) -> None:
        self._offset = file.seek(start)
        while line := file.readline(min(MAX_LINE_BYTES, info.st_size - self._offset)):
            if len(line) == MAX_LINE_BYTES:
                self.conversation.miss_row()
            elif not self.conversation.take(line, info.st_mtime) and not line.endswith(b"\n"):
                return  # half written: next time
            self._offset += len(line)

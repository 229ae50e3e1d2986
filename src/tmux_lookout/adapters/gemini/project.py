"""The files that all of Gemini CLI's instances in one folder share."""

import contextlib
import glob
import json
import re
from pathlib import Path
from typing import NamedTuple

from tmux_lookout.adapters.gemini.chat import SUBAGENT, Chat, moment, start_of
from tmux_lookout.adapters.jsonl import Tail
from tmux_lookout.system.files import is_plain_name, open_regular, read_json
from tmux_lookout.system.paths import stat_or_none

SHORT_ID = 8
"""How much of a session's id is in the name of its file."""
_MINUTE = re.compile(r"session-(.{13})-(..).*")
_HEADER_BYTES, _LOG_BYTES = 64 * 1024, 256 * 1024


def folder_of(config_dir: str, cwd: str) -> Path | None:
    """None until the program has run there."""
    match read_json(Path(config_dir, "projects.json")):
        case {"projects": dict(names)} if is_plain_name(str(names.get(cwd, ""))):
            return Path(config_dir, "tmp", str(names[cwd]))
    return None


class ChatFile(Tail[Chat]):
    """One session's file. Raises OSError.

    Each start of the program deletes the files that have no prompt yet. Such a file comes back with
    its first prompt, but without the first row, and so with no id and no time.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), Chat)
        self.id: str | None = None
        self.short_id, self.started_at = path.stem[-SHORT_ID:], 0.0
        self.minute = moment(_MINUTE.sub(r"\1:\2Z", path.stem))
        """In which it was made."""
        with open_regular(path) as file, contextlib.suppress(ValueError, RecursionError):
            if not (line := file.readline(_HEADER_BYTES)):
                raise OSError(f"{path} is still empty")
            match json.loads(line):
                case {"sessionId": str(name), "startTime": str(time)} if is_plain_name(name):
                    self.id, self.short_id = name, name[:SHORT_ID]
                    self.started_at = moment(time)

    @property
    def resumed_at(self) -> float:
        return min(self.reader.resumed_at, self.written_at)

    def progress_at(self) -> float:
        """Its own, or that of a subagent."""
        if not any(each.name == SUBAGENT for each in self.reader.open_calls):
            return self.reader.progress_at
        subagents = Path(self.path).parent.glob(f"{glob.escape(self.short_id)}*/*.jsonl")
        written = (info.st_mtime for path in subagents if (info := stat_or_none(str(path))))
        return max([self.reader.progress_at, *written])


class Typed(NamedTuple):
    """A prompt or a command of logs.json."""

    at: float
    instance: str
    """The id of the first session of the process that took it."""
    text: str


class Project:
    """What has been written there since one process started."""

    def __init__(self, folder: Path, since: float) -> None:
        self.folder, self._since = folder, since
        self.typed: list[Typed] = []
        self.has_all_typed = False
        self._log_seen: object = ()
        self._files: dict[str, ChatFile] = {}

    def read_log(self) -> bool:
        """Says whether it has changed. It is one indented array, so its end can be read alone."""
        info = stat_or_none(str(path := self.folder / "logs.json"))
        if (seen := info and (info.st_size, info.st_mtime_ns)) == self._log_seen:
            return False
        if info is None or info.st_mtime < self._since:
            self._log_seen, self.has_all_typed = seen, True
            return False
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            with open_regular(path) as file:
                is_cut = file.seek(max(info.st_size - _LOG_BYTES, 0)) > 0
                data = file.read(_LOG_BYTES)
            rows = json.loads(b"[{" + data.partition(b"\n  {")[2] if is_cut else data)
            typed = [
                Typed(
                    moment(row["timestamp"]), str(row["sessionId"]), start_of(str(row["message"]))
                )
                for row in rows
            ]
            self.typed = [each for each in typed if each.at >= self._since]
            self._log_seen, self.has_all_typed = seen, not is_cut or len(self.typed) < len(typed)
            return True
        return False

    def chats(self, only: str = "") -> dict[str, ChatFile]:
        """By short id. Resuming makes a second file with the same id, which is not used."""
        known, self._files = self._files, {}
        for path in (self.folder / "chats").glob(f"session-*{only[:SHORT_ID]}.jsonl"):
            with contextlib.suppress(OSError):
                if (info := path.stat()).st_mtime >= self._since:
                    (chat := known.get(path.name) or ChatFile(path)).follow(info)
                    self._files[path.name] = chat
        newest_first = sorted(self._files.values(), key=lambda chat: -chat.started_at)
        return {chat.short_id: chat for chat in newest_first}

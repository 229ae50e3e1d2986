"""Finds the thread that a front end shows.

No file links the two. But the title has the thread's name, and a thread that is shown is loaded,
and so has a lock file. If just one loaded thread has that name, the link is certain.
"""

import contextlib
import functools
import glob
import itertools
import os
import re
import time
from collections.abc import Collection

from tmux_lookout.adapters.codex.calls import decoded
from tmux_lookout.adapters.codex.rollout import Rollout, text_of
from tmux_lookout.adapters.codex.title import Title
from tmux_lookout.adapters.jsonl import MAX_LINE_BYTES, Tail
from tmux_lookout.system.files import open_regular, read_json
from tmux_lookout.system.processes import Process, live

_LOCK = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.lock")
_FIRST_PROMPT_WITHIN_ROWS = 100
_TITLE_FOLLOWS_WITHIN = 5.0


class Thread:
    """One conversation, as of the latest `follow`."""

    def __init__(self, thread_id: str, path: str) -> None:
        self.id, self.path = thread_id, path
        self._tail = Tail(path, Rollout)

    @property
    def rollout(self) -> Rollout:
        return self._tail.reader

    def follow(self) -> "Thread":
        with contextlib.suppress(OSError):
            self._tail.follow(os.stat(self.path))
        return self

    @functools.cached_property
    def is_subagent(self) -> bool:
        match next(iter(self._first_rows(1)), None):
            case {"payload": {"source": {"subagent": _}}}:
                return True
        return False

    def first_prompt(self) -> str:
        for row in self._first_rows(_FIRST_PROMPT_WITHIN_ROWS):
            match row:
                case {"payload": {"item": {"type": "UserMessage"} as item}}:
                    return text_of(item)
        return ""

    def _first_rows(self, count: int) -> list[object]:
        with contextlib.suppress(OSError), open_regular(self.path) as file:
            lines = iter(functools.partial(file.readline, MAX_LINE_BYTES), b"")
            return [*map(decoded, itertools.islice(lines, count))]
        return []


class Threads:
    """The threads in one config folder, for one front end."""

    def __init__(self, home: str, process: Process) -> None:
        self.sessions = os.path.join(home, "sessions")
        self.locks = os.path.join(home, "thread-writer-locks")
        self._home, self._process = home, process
        self._index = _index(os.path.join(home, "session_index.jsonl"))
        self._known: dict[str, Thread] = {}
        self._found: list[Thread] = []
        self._found_for: tuple[object, ...] = ()

    def name_of(self, thread: Thread) -> str | None:
        return self._index.reader.names.get(thread.id)

    def concern(self, path: str) -> bool:
        """Whether a change to that file may change what `shown_by` gives."""
        if any(each.path == path for each in self._found):
            return True
        # A rewind goes on in a new file, whose name has the same id.
        if rewound := [key for key, each in self._known.items() if key in path != each.path]:
            self._known = {key: each for key, each in self._known.items() if key not in rewound}
            self._found_for = ()
        return not self._found or path.startswith(self.locks) or bool(rewound)

    def shown_by(self, title: Title, now: float) -> list[Thread]:
        """Each thread that may be the one with this title."""
        if not title.name:
            self._found, self._found_for = [], ()
            return []
        with contextlib.suppress(OSError):
            self._index.follow(os.stat(self._index.path))
        loaded = self._loaded()
        # The index can be ahead of the title, which then still has the former name.
        may_lag = now < self._index.written_at + _TITLE_FOLLOWS_WITHIN
        wanted = (title.name, title.project, loaded, self._index.written_at, may_lag)
        if wanted != self._found_for or not self._found:
            kept = self._found if may_lag and wanted[:2] == self._found_for[:2] else []
            self._found, self._found_for = self._find(title, loaded, kept), wanted
        return [each.follow() for each in self._found]

    def without_title(self, resumed_id: str | None) -> list[Thread]:
        """Those that the front end runs itself, or else the one that it was started to resume."""
        ids = _locked_by(self._process) or self._loaded() & {resumed_id}
        return [each.follow() for each in map(self._thread, ids) if each and not each.is_subagent]

    def _find(self, title: Title, loaded: Collection[str], kept: list[Thread]) -> list[Thread]:
        self._known = {key: each for key, each in self._known.items() if key in loaded}
        ids = [each.id for each in kept if each.id in loaded]
        ids += [each for each in loaded if each not in ids and self._has_name(each, title)]
        found = [each for each in map(self._thread, ids) if each and _may_be_in(each, title)]
        if found[1:]:  # a lock file stays behind if its holder is killed
            held = _locked_by(self._process) or _locked_by(self._daemon())
            found = [each for each in found if each.id in held] or found
        return found

    def _has_name(self, thread_id: str, title: Title) -> bool:
        if name := self._index.reader.names.get(thread_id):
            return title.has_name(name)
        thread = self._thread(thread_id)
        return bool(thread and not thread.is_subagent and title.has_name(thread.first_prompt()))

    def _thread(self, thread_id: str) -> Thread | None:
        """None until its first prompt."""
        if thread_id not in self._known and (path := rollout_path(self._home, thread_id)):
            self._known[thread_id] = Thread(thread_id, path)
        return self._known.get(thread_id)

    def _loaded(self) -> set[str]:
        with contextlib.suppress(OSError):
            return _ids_of(os.listdir(self.locks))
        return set()

    def _daemon(self) -> Process | None:
        match read_json(os.path.join(self._home, "app-server-daemon", "daemon.pid")):
            case {"pid": int(pid)} if 0 < pid < 2**31:
                return live(pid)
        return None


def rollout_path(home: str, thread_id: str) -> str | None:
    """The newest file of that thread. It is in the folder of the day on which it was begun."""
    if not _LOCK.fullmatch(f"{thread_id}.lock"):
        return None
    # The id starts with its time in milliseconds, and a folder's day is in local time.
    made_at = int(thread_id[:13].replace("-", ""), 16) / 1000
    first_day = time.strftime("%Y/%m/%d", time.gmtime(min(made_at, time.time()) - 86400))
    sessions = os.path.join(home, "sessions")
    days = (day for day in glob.glob("*/*/*", root_dir=sessions) if day >= first_day)
    for day in sorted(days, reverse=True):
        if found := glob.glob(f"{glob.escape(day)}/*-{thread_id}*.jsonl", root_dir=sessions):
            return os.path.join(sessions, max(found))
    return None


class _Index:
    """An `adapters.jsonl.RowReader` for the threads' names. The last row for an id counts."""

    saw_prompt = is_understood = False  # so that all of it is read

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def take(self, line: bytes, written_at: float) -> bool:
        match row := decoded(line):
            case {"id": str(thread_id), "thread_name": str(name)}:
                self.names[thread_id] = name
        return row is not None

    def miss_row(self) -> None:
        pass


@functools.lru_cache(maxsize=8)
def _index(path: str) -> Tail[_Index]:
    return Tail(path, _Index)


def _may_be_in(thread: Thread, title: Title) -> bool:
    settings = thread.follow().rollout.settings
    return settings is None or title.is_in(settings.cwd)


def _locked_by(process: Process | None) -> set[str]:
    return _ids_of([*map(os.path.basename, process.open_files())] if process else [])


def _ids_of(names: list[str]) -> set[str]:
    return {found[1] for found in map(_LOCK.fullmatch, names) if found}

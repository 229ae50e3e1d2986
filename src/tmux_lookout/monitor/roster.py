"""Who there is: the pid files that belong to live processes, and those seen to die."""

import contextlib
import os
import time
from collections.abc import Mapping

import psutil

from tmux_lookout.adapters.claude import folders, pidfile
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.monitor.tracked import Memory, Tracked
from tmux_lookout.system.exits import Exits
from tmux_lookout.system.processes import Condition, Process


class Roster:
    def __init__(self, exits: Exits | None, memories: Mapping[int, Memory]) -> None:
        self.agents: dict[int, Tracked] = {}
        self.changed: set[int] = set()
        """Those whose evidence has changed, or who have left. The monitor empties it."""
        self.regrouped = False
        """Whether the join has to be made again. The monitor resets it."""
        self.polled: set[int] = set()
        """Those whose exit nothing will tell us of."""
        self.unreadable: dict[str, str] = {}
        """The cause for each pid file that is skipped."""
        self.memories = dict(memories)
        self._exits = exits
        self._stamps: dict[str, dict[str, tuple[int, int, int]]] = {}

    def scan(self, config_dir: str) -> None:
        """Reads each file that has changed since the last scan, or gone."""
        stamps = {}
        with contextlib.suppress(OSError), os.scandir(folders.sessions(config_dir)) as files:
            for file in files:
                with contextlib.suppress(OSError):
                    info = file.stat(follow_symlinks=False)
                    stamps[file.name] = info.st_ino, info.st_ctime_ns, info.st_size
        before, self._stamps[config_dir] = self._stamps.get(config_dir, {}), stamps
        names = {name for name, _ in stamps.items() ^ before.items()}
        # One that came and went between two scans is in neither.
        ours = (t for t in self.agents.values() if t.config_dir == config_dir)
        names.update({f"{t.pid}.json" for t in ours if t.file} - stamps.keys())
        for name in sorted(names, key=len):  # each .json before its .key
            self.read(config_dir, name)

    def read(self, config_dir: str, name: str) -> None:
        pid = pidfile.pid_of(name)
        if pid is None:
            return
        tracked = self.agents.get(pid)
        if tracked and tracked.config_dir != config_dir and tracked.died_at is None:
            self._prefer_original(tracked, config_dir)
            return
        path = f"{config_dir}/sessions/{pid}.json"
        self.unreadable.pop(path, None)
        try:
            file = pidfile.read(path)
        except FileNotFoundError:
            if tracked and tracked.file:
                self._lose_file(tracked)
            elif name.endswith(".key"):
                self._read_key(config_dir, pid, name)
        except pidfile.Unreadable as error:
            self.unreadable[path] = str(error)
            if tracked and tracked.file:
                self._lose_file(tracked)
        else:
            self._take(config_dir, pid, file)
            if name.endswith(".key") and pid not in self.agents:
                self._read_key(config_dir, pid, name, newer_than=path)

    def check(self, pid: int) -> None:
        """Looks at the process: has it stopped, gone on, or died?"""
        tracked = self.agents.get(pid)
        if tracked is None or tracked.process is None or tracked.died_at is not None:
            return
        condition = tracked.process.condition(may_be_reused=pid in self.polled)
        if condition is Condition.DEAD:
            self._bury(tracked)
        elif tracked.stopped != (condition is Condition.STOPPED):
            tracked.stopped, tracked.stopped_at = not tracked.stopped, time.time()
            self._touch(pid, regroup=True)

    def drop(self, pid: int) -> None:
        if self.agents.pop(pid, None):
            self._unwatch(pid)
            self._touch(pid, regroup=True)

    def _prefer_original(self, tracked: Tracked, config_dir: str) -> None:
        """A backup such as ~/.claude.bak has the same file, but as it was when it was copied."""

        def freshness(folder: str) -> tuple[float, int]:
            path = f"{folder}/sessions/{tracked.pid}.json"
            with contextlib.suppress(OSError, pidfile.Unreadable):
                file = pidfile.read(path)
                if tracked.process and file.is_of(tracked.process):
                    return _written_at(file), -os.stat(path).st_ctime_ns
            return -1, 0

        ours = freshness(tracked.config_dir)
        if ours[0] < 0 and tracked.file:  # it has lost its file, and a copy of that is no news
            ours = _written_at(tracked.file), 0
        if freshness(config_dir) > ours:
            tracked.config_dir, tracked.transcript = config_dir, None
            self._touch(tracked.pid, regroup=True)
            self.read(config_dir, f"{tracked.pid}.json")

    def _take(self, config_dir: str, pid: int, file: PidFile) -> None:
        tracked = self.agents.get(pid)
        old = tracked.file if tracked else None
        if tracked and old == file and tracked.file_lost_at is None:
            return
        if tracked and tracked.process and not file.is_of(tracked.process):
            self.check(pid)
            if tracked.died_at is None and pid in self.agents:
                return  # a container's, which happens to have the same pid
            tracked = None
        if tracked is None or tracked.died_at is not None:
            tracked = self._admit(config_dir, pid, file)
            if tracked is None:
                return
        tracked.file, tracked.file_lost_at = file, None
        tracked.history = tracked.history.after(file, time.time())
        self._touch(pid, regroup=old is None or _role(old) != _role(file))

    def _admit(self, config_dir: str, pid: int, file: PidFile) -> Tracked | None:
        memory = self.memories.pop(pid, None)
        if memory and memory.history.session_id != file.session_id:
            memory = None
        process = _live_process(pid)
        if process and file.is_of(process):
            tracked = self._enter(Tracked(pid, config_dir, process))
        elif memory and process is None:
            died_at = memory.died_at or time.time()
            tracked = self.agents[pid] = Tracked(pid, config_dir, None, died_at=died_at)
            tracked.pane, tracked.had_pane = memory.pane, memory.had_pane
        else:
            return None
        if memory:
            tracked.history, tracked.looked_at = memory.history, memory.looked_at
        return tracked

    def _read_key(self, config_dir: str, pid: int, name: str, newer_than: str = "") -> None:
        """The file holds a secret, so only its name and its time are used."""
        try:
            written_at = os.lstat(f"{config_dir}/sessions/{name}").st_mtime
            if newer_than and os.stat(newer_than).st_mtime >= written_at - 1:
                return  # it goes with that leftover
        except OSError:
            if (tracked := self.agents.get(pid)) and tracked.file is None:
                self.drop(pid)
            return
        process = None if pid in self.agents else _live_process(pid)
        if process and process.could_write_at(written_at):
            tracked = self._enter(Tracked(pid, config_dir, process, key_written_at=written_at))
            if (memory := self.memories.pop(pid, None)) and memory.history.status:
                tracked.file = PidFile(session_id=memory.history.session_id, cwd=process.cwd())
                tracked.history, tracked.file_lost_at = memory.history, written_at

    def _enter(self, tracked: Tracked) -> Tracked:
        self.drop(tracked.pid)
        self.agents[tracked.pid] = tracked
        if not (self._exits and self._exits.watch(tracked.pid)):
            self.polled.add(tracked.pid)
        if tracked.process:
            tracked.stopped = tracked.process.condition(may_be_reused=False) is Condition.STOPPED
        self._touch(tracked.pid, regroup=True)
        return tracked

    def _lose_file(self, tracked: Tracked) -> None:
        if tracked.died_at is not None or tracked.hidden:
            self.drop(tracked.pid)
        elif tracked.file_lost_at is None:
            tracked.file_lost_at = time.time()
            self._touch(tracked.pid, regroup=False)
            self.check(tracked.pid)

    def _bury(self, tracked: Tracked) -> None:
        left_file = os.path.exists(f"{tracked.config_dir}/sessions/{tracked.pid}.json")
        if tracked.file is None or tracked.hidden or not left_file:
            self.drop(tracked.pid)
        else:
            tracked.died_at = time.time()
            self._unwatch(tracked.pid)
            self._touch(tracked.pid, regroup=True)

    def _unwatch(self, pid: int) -> None:
        self.polled.discard(pid)
        if self._exits:
            self._exits.forget(pid)

    def _touch(self, pid: int, *, regroup: bool) -> None:
        self.changed.add(pid)
        self.regrouped |= regroup


def _live_process(pid: int) -> Process | None:
    try:
        process = Process(pid)
    except psutil.Error:
        return None
    return None if process.condition(may_be_reused=False) is Condition.DEAD else process


def _written_at(file: PidFile | None) -> float:
    return (file.updated_at or file.status_at or 0) if file else 0


def _role(file: PidFile) -> tuple[object, ...]:
    return file.is_agent, file.agent_kind, file.job_id, file.parked_job_id

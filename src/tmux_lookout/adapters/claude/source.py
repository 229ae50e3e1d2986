"""Finds Claude Code's processes through their pid files, and else through their panes."""

import contextlib
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from weakref import WeakValueDictionary

from tmux_lookout.adapters.base import Session, Source, Terminal, Watch
from tmux_lookout.adapters.claude import folders, history, jobs, launch, pidfile
from tmux_lookout.adapters.claude.key_session import KeySession
from tmux_lookout.adapters.claude.pane_session import PaneSession, may_show_claude
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.session import ClaudeSession
from tmux_lookout.adapters.claude.versions import TESTED
from tmux_lookout.adapters.shared import versions
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.system import pid_namespaces, processes

_SESSION_IN_PATH = re.compile(r"/[^/]+/([^/.]+)")
_REWRITE_TAKES = 0.05


class ClaudeSource(Source):
    """Holds a session for each pid file of a live process, and for each that was seen to crash."""

    def __init__(self, memories: Mapping[int, str]) -> None:
        self._histories = {pid: history.decode(memory) for pid, memory in memories.items()}
        self._began = time.time()
        self._sessions: dict[int, ClaudeSession] = {}
        self._by_id: dict[str | None, list[ClaudeSession]] = {}
        """Made again when it lacks an id, and emptied by whatever may change an agent's id."""
        self._config_dirs: dict[str, str] = {}
        """By the path of their `sessions` folder."""
        self._stamps: dict[str, dict[str, tuple[int, int, int]]] = {}
        self._skipped: dict[str, str] = {}
        """Why each pid file that is not used is not."""
        self._sandboxed: dict[str, tuple[object, int | None]] = {}
        """For each file of another pid namespace: whose it says it is, and our pid for that."""
        self._examined: WeakValueDictionary[int, processes.Process] = WeakValueDictionary()
        """The processes that the core has just read, and that need not be read again."""
        self._in_panes: dict[int, PaneSession] = {}
        """By the pid of the pane's first process."""

    def folders(self, named: Collection[str]) -> Mapping[str, Watch]:
        found = folders.candidates(named)
        self._config_dirs = {folders.sessions(folder): folder for folder in found}
        transcripts = dict.fromkeys(map(folders.projects, found), Watch(True, holds_progress=True))
        return dict.fromkeys(self._config_dirs, Watch()) | transcripts

    def on_file(self, folder: str, path: str | None) -> Iterable[Session]:
        if config_dir := self._config_dirs.get(folder):
            names = [os.path.basename(path)] if path else self._changed_names(config_dir)
            self._by_id = {} if names else self._by_id
            return [session for name in names for session in self._read(config_dir, name)]
        if path is None:
            return list(self._sessions.values())
        match = _SESSION_IN_PATH.match(path, len(folder))
        found = self._having(match[1]) if match else []
        for transcript in filter(None, (session.transcript for session in found)):
            transcript.search_again()
        return found or [s for s in self._sessions.values() if s.teammate and not s.transcript]

    def on_process(self, process: processes.Process, title: str) -> Iterable[Session]:
        self._examined[process.pid] = process
        is_viewer = process.pid not in self._sessions and jobs.is_viewer(process.command() or [])
        return [jobs.JobViewer(process)] if is_viewer else []

    def on_unclaimed(self, process: processes.Process, terminal: Terminal) -> Iterator[Session]:
        if not may_show_claude(process, terminal.title):
            return
        leader, session = processes.foreground_group(terminal.pid), self._in_panes.get(terminal.pid)
        if session and session.pid != leader:
            self._in_panes.pop(terminal.pid).is_foreground = False
            yield session
        is_new = terminal.pid not in self._in_panes and leader not in self._sessions
        if is_new and leader and leader > 0 and (front := processes.live(leader)):
            session = PaneSession(front, terminal, self._remembered(front))
            self._in_panes[terminal.pid] = session
        if session and session.is_foreground:
            session.notice(process)
            yield session

    def forget(self, session: Session) -> None:
        if self._sessions.get(session.pid) is session:
            del self._sessions[session.pid]
            self._by_id = {}
        self._in_panes = {pid: each for pid, each in self._in_panes.items() if each is not session}

    def check(self) -> Iterator[Finding]:
        files = [s.file for s in self._sessions.values() if s.file and s.file.is_agent]
        if found := sorted(filter(os.path.isdir, self._config_dirs.values())):
            teammates = sum(bool(session.teammate) for session in self._sessions.values())
            yield Grade.OK, f"agents in {', '.join(found)}: {len(files) + teammates}"
        else:
            cure = "if yours is elsewhere, set @lookout-config-dirs"
            yield Grade.NOTE, f"no Claude Code folder yet: {cure}"
        for path, cause in sorted(self._skipped.items()):
            yield Grade.NOTE, f"{path} is skipped {cause}"
        for session in (*self._sessions.values(), *self._in_panes.values()):
            if session.is_on_screen:
                less = "it has no pid file that lookout can use, so less is known of it"
                yield Grade.NOTE, f"pid {session.pid} is read from its screen: {less}"
        for version in sorted({file.version for file in files if file.version}):
            yield versions.finding("Claude Code", version, TESTED)

    def _having(self, session_id: str) -> list[ClaudeSession]:
        if session_id not in self._by_id:
            self._by_id = {}
            for session in self._sessions.values():
                self._by_id.setdefault(session.history.session_id, []).append(session)
        return self._by_id.get(session_id, [])

    def _changed_names(self, config_dir: str) -> list[str]:
        """The files that have come, changed or gone since the last call, each .json first."""
        stamps = {}
        with contextlib.suppress(OSError), os.scandir(folders.sessions(config_dir)) as files:
            for file in files:
                with contextlib.suppress(OSError):
                    info = file.stat(follow_symlinks=False)
                    stamps[file.name] = info.st_ino, info.st_ctime_ns, info.st_size
        before, self._stamps[config_dir] = self._stamps.get(config_dir, {}), stamps
        if not before and any(size == 0 and n.endswith("json") for n, (*_, size) in stamps.items()):
            time.sleep(_REWRITE_TAKES)  # for `lookout list`, which hears of no later write
        names = {name for name, _ in stamps.items() ^ before.items()}
        # A file that came and went between two calls is in neither listing.
        ours = (s.path for s in self._sessions.values() if s.config_dir == config_dir and s.path)
        return sorted(names | ({os.path.basename(path) for path in ours} - stamps.keys()), key=len)

    def _read(self, config_dir: str, name: str) -> Iterator[ClaudeSession]:
        if (pid := pidfile.pid_of(name)) is None:
            return
        path, file = pidfile.path_of(config_dir, pid), None
        try:
            file = pidfile.read(path)
        except FileNotFoundError:
            self._skipped.pop(path, None)
        except pidfile.Unreadable as error:
            self._skipped[path] = f"({error}): delete it if it stays so"
        if path in self._sandboxed or (file and file.is_foreign):
            yield from self._take_sandboxed(config_dir, path, pid, file)
        if file and file.is_foreign:
            return
        session = self._take(config_dir, path, pid, file)
        if name.endswith(".key") and not (session and session.file):
            session = self._read_key(config_dir, pid, name, path if file else None)
        if session:
            yield session

    def _take(
        self, config_dir: str, path: str, pid: int, file: PidFile | None
    ) -> ClaudeSession | None:
        session = self._sessions.get(pid)
        if file is None:
            if session and session.config_dir == config_dir:
                session.lose_file()
            return session
        self._skipped.pop(path, None)
        if not (session and session.file and session.process and file.is_of(session.process)):
            return self._admit(config_dir, path, pid, file) or session
        if session.config_dir == config_dir or _is_original(path, file, session):
            session.take(config_dir, path, file)
        return session

    def _take_sandboxed(
        self, config_dir: str, path: str, inner_pid: int, file: PidFile | None
    ) -> Iterator[ClaudeSession]:
        """Sandboxes give their agents the same few pids, so one file may serve several in turn."""
        whose, pid = self._sandboxed.get(path, (None, None))
        if file and whose != (file.proc_start, file.pid_domain):
            if before := self._sessions.get(pid or 0):
                before.lose_file()
                before.path = None
                yield before
            pid = self._only_writer(path, inner_pid, file) if file.is_foreign else None
            self._sandboxed[path] = (file.proc_start, file.pid_domain), pid
        if pid and (session := self._take(config_dir, path, pid, file)):
            yield session

    def _only_writer(self, path: str, inner_pid: int, file: PidFile) -> int | None:
        """Claude Code changes a few fields at a time, so a file that two of them write is neither's."""
        named = pid_namespaces.known_as(inner_pid)
        if (writer := next(filter(file.is_of, named), None)) is None:
            self._skipped[path] = "(its process is on another machine, out of sight, or gone)"
            return None
        rivals = (each for each in named if each is not writer and each.name() == writer.name())
        if any(pid_namespaces.sees(rival, path) for rival in rivals):
            self._skipped[path] = "(agents in several sandboxes write it)"
            return None
        return writer.pid

    def _admit(self, config_dir: str, path: str, pid: int, file: PidFile) -> ClaudeSession | None:
        """None if the file is a leftover."""
        known, process = self._histories.pop(pid, None), self._examined.get(pid)
        if not (process and file.is_of(process)):
            process = processes.live(pid)
        known = known if known and known.session_id == file.session_id else None
        if not (file.is_of(process) if process else known):
            return None
        session = ClaudeSession(pid, process, config_dir, known, self._sessions)
        session.take(config_dir, path, file)
        self._sessions[pid] = session
        return session

    def _read_key(
        self, config_dir: str, pid: int, name: str, leftover: str | None
    ) -> ClaudeSession | None:
        """A process with no pid file. The key is a secret, so only its file's time is read."""
        session = self._sessions.get(pid)
        try:
            written_at = os.lstat(f"{config_dir}/sessions/{name}").st_mtime
            if session or (leftover and os.stat(leftover).st_mtime >= written_at - 1):
                return session
        except OSError:
            if isinstance(session, KeySession) and session.config_dir == config_dir:
                session.has_key = False
            return session
        process = processes.live(pid)
        if not (process and process.could_write_at(written_at)) or launch.is_helper(process):
            return None
        # Its pane may have told of it first, and it must not vanish until that is read again.
        seen = (each.history for each in self._in_panes.values() if each.pid == pid)
        known = self._remembered(process) or next(seen, None)
        self._sessions[pid] = KeySession(process, config_dir, known, self._sessions, written_at)
        return self._sessions[pid]

    def _remembered(self, process: processes.Process) -> history.History | None:
        return self._histories.pop(process.pid, None) if process.started < self._began else None


def _is_original(path: str, file: PidFile, session: ClaudeSession) -> bool:
    """Whether `file` is truer than the session's own: a backup such as ~/.claude.bak has a copy."""
    own_path = session.path or ""
    try:
        ours = pidfile.read(own_path).written_at, -os.stat(own_path).st_ctime_ns
        return (file.written_at, -os.stat(path).st_ctime_ns) > ours
    except (OSError, pidfile.Unreadable):
        return session.file is None or file.written_at > session.file.written_at

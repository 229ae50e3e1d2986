"""Finds Claude Code's processes through their pid files."""

import contextlib
import os
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from math import inf

from tmux_lookout.adapters.base import Session, Source, Watch
from tmux_lookout.adapters.claude import folders, history, jobs, pidfile, versions
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.session import ClaudeSession, JobViewer
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.system import processes

_SESSION_IN_PATH = re.compile(r"/[^/]+/([^/.]+)")
_REWRITE_TAKES = 0.05


class ClaudeSource(Source):
    """Holds a session for each pid file of a live process, and for each that was seen to crash."""

    def __init__(self, memories: Mapping[int, str]) -> None:
        self._histories = {pid: history.decode(memory) for pid, memory in memories.items()}
        self._began = time.time()
        self._sessions: dict[int, ClaudeSession] = {}
        self._config_dirs: dict[str, str] = {}
        """By the path of their `sessions` folder."""
        self._stamps: dict[str, dict[str, tuple[int, int, int]]] = {}
        self._unreadable: dict[str, str] = {}

    def folders(self, named: Collection[str]) -> Mapping[str, Watch]:
        found = folders.candidates(named)
        self._config_dirs = {folders.sessions(folder): folder for folder in found}
        transcripts = dict.fromkeys(map(folders.projects, found), Watch(True, holds_progress=True))
        return dict.fromkeys(self._config_dirs, Watch()) | transcripts

    def on_file(self, folder: str, path: str | None) -> Iterable[Session]:
        if config_dir := self._config_dirs.get(folder):
            names = [os.path.basename(path)] if path else self._changed_names(config_dir)
            return [session for name in names if (session := self._read(config_dir, name))]
        if path is None:
            return list(self._sessions.values())
        match = _SESSION_IN_PATH.match(path, len(folder))
        found = [s for s in self._sessions.values() if match and s.history.session_id == match[1]]
        for transcript in filter(None, (session.transcript for session in found)):
            transcript.searched_at = -inf  # if it was missing, it may be there now
        return found

    def on_process(self, process: processes.Process, title: str) -> Iterable[Session]:
        job_id = process.pid not in self._sessions and jobs.attached_by(process.command() or [])
        return [JobViewer(process, job_id)] if job_id else []

    def forget(self, session: Session) -> None:
        if self._sessions.get(session.pid) is session:
            del self._sessions[session.pid]

    def check(self) -> Iterator[Finding]:
        files = [s.file for s in self._sessions.values() if s.file and s.file.is_agent]
        if found := sorted(filter(os.path.isdir, self._config_dirs.values())):
            yield Grade.OK, f"agents in {', '.join(found)}: {len(files)}"
        else:
            cure = "if yours is elsewhere, set @lookout-config-dirs"
            yield Grade.NOTE, f"no Claude Code folder yet: {cure}"
        for path, cause in sorted(self._unreadable.items()):
            yield Grade.NOTE, f"{path} is skipped ({cause}): delete it if it stays so"
        for version in sorted({file.version for file in files if file.version}):
            if versions.is_newer_than_tested(version):
                tested = ", ".join(versions.TESTED)
                yield Grade.NOTE, f"Claude Code {version} is newer than those tested ({tested})"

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
        ours = (s for s in self._sessions.values() if s.config_dir == config_dir and s.file)
        return sorted(names | ({f"{s.pid}.json" for s in ours} - stamps.keys()), key=len)

    def _read(self, config_dir: str, name: str) -> ClaudeSession | None:
        pid = pidfile.pid_of(name)
        if pid is None:
            return None
        path, file = pidfile.path_of(config_dir, pid), None
        self._unreadable.pop(path, None)
        try:
            file = pidfile.read(path)
        except FileNotFoundError:
            pass
        except pidfile.Unreadable as error:
            self._unreadable[path] = str(error)
        session = self._sessions.get(pid)
        if file and not (session and session.process and file.is_of(session.process)):
            session = self._admit(config_dir, pid, file) or session
        elif session and file:
            if session.config_dir == config_dir or _is_original(path, file, session):
                session.take(config_dir, file)
        elif session and session.config_dir == config_dir:
            session.lose_file()
        if name.endswith(".key") and not (session and session.file):
            return self._read_key(config_dir, pid, name, path if file else None)
        return session

    def _admit(self, config_dir: str, pid: int, file: PidFile) -> ClaudeSession | None:
        """None if the file is a leftover, or a container's."""
        known, process = self._histories.pop(pid, None), processes.live(pid)
        known = known if known and known.session_id == file.session_id else None
        if not (file.is_of(process) if process else known):
            return None
        session = self._sessions[pid] = ClaudeSession(pid, process, config_dir, known)
        session.take(config_dir, file)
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
            if session and session.config_dir == config_dir:
                session.key_written_at = None
            return session
        process = processes.live(pid)
        if not (process and process.could_write_at(written_at)):
            return None
        known = self._histories.pop(pid, None) if process.started < self._began else None
        session = self._sessions[pid] = ClaudeSession(pid, process, config_dir, known, written_at)
        if known and known.status:  # it had a pid file under an earlier watcher
            session.file = PidFile(session_id=known.session_id, cwd=process.cwd())
            session.file_lost_at = written_at
        return session


def _is_original(path: str, file: PidFile, session: ClaudeSession) -> bool:
    """Whether `file` is truer than the session's own: a backup such as ~/.claude.bak has a copy."""
    own_path = pidfile.path_of(session.config_dir, session.pid)
    try:
        ours = pidfile.read(own_path).written_at, -os.stat(own_path).st_ctime_ns
        return (file.written_at, -os.stat(path).st_ctime_ns) > ours
    except (OSError, pidfile.Unreadable):
        return session.file is None or file.written_at > session.file.written_at

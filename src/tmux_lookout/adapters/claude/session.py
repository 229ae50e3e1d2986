"""Gathers the evidence on one Claude Code process from its files and its screen."""

import functools
import os
import time
from pathlib import Path

import msgspec

from tmux_lookout.adapters.base import Observation, Role, Screen, Status, View
from tmux_lookout.adapters.claude import jobs, pidfile
from tmux_lookout.adapters.claude.classify import Evidence, classify
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.transcript import Activity, Transcript
from tmux_lookout.model.record import Kind, State
from tmux_lookout.system.processes import Process


class ClaudeSession:
    """A process with a pid file or, before it has one, with a `.key` file."""

    def __init__(
        self,
        pid: int,
        process: Process | None,
        config_dir: str,
        history: History | None,
        key_written_at: float | None = None,
    ) -> None:
        self.pid = pid
        self.process = process
        self.config_dir = config_dir
        self.history = history or History()
        self.key_written_at = key_written_at
        self.file: PidFile | None = None
        self.file_lost_at: float | None = None
        self.transcript: Transcript | None = None
        self._waited_out: History | None = None
        """The history for which a late file is no longer waited for, however busy the process."""
        self._read_screen = functools.lru_cache(maxsize=1)(read_screen)

    def take(self, config_dir: str, file: PidFile) -> None:
        old = self.file and (self.config_dir, self.file.session_id)
        if old != (config_dir, session_id := file.session_id):
            self.transcript = None
            if session_id:
                self.transcript = Transcript(Path(config_dir), session_id, file.cwd)
        self.config_dir, self.file, self.file_lost_at = config_dir, file, None
        self.history = self.history.after(file, time.time())

    def lose_file(self) -> None:
        if self.file and self.file_lost_at is None:
            self.file_lost_at = time.time()

    def observe(self, view: View, now: float) -> Observation | None:
        # A clean exit removes both files, and a crash leaves them.
        if not (view.is_alive or os.path.exists(pidfile.path_of(self.config_dir, self.pid))):
            return None
        if self.file is None and not (self.key_written_at and view.is_alive):
            return None
        file = self.file or PidFile(cwd=self.process.cwd() if self.process else None)
        activity = self.transcript.read() if self.transcript and file.is_agent else None
        status = classify(self._evidence(file, activity, view.screen, now), now)
        if status.state in (State.AWAITING_TRUST, State.IDLE_REPL):
            self._waited_out = self.history
        is_detached = file.kind in ("bg", "daemon", "daemon-worker")
        return Observation(
            status=status,
            role=Role(file.is_agent, is_detached, file.job_id, file.parked_job_id),
            session_id=file.session_id,
            name=file.given_name,
            cwd=file.cwd,
            kind=file.agent_kind if self.file else Kind.INTERACTIVE,
            version=file.version,
            config_dir=self.config_dir,
            prompted=activity is not None,
            wants_screen=file.status == "waiting",
            is_in_turn=file.status == "busy",
            memory=msgspec.json.encode(self.history).decode(),
        )

    def _evidence(
        self, file: PidFile, activity: Activity | None, screen: Screen | None, now: float
    ) -> Evidence:
        is_waiting, history = file.status == "waiting", self.history
        in_first_turn = history.turns <= 1 and history.busy_at is not None
        owes_a_file = not self.file or (in_first_turn and not (activity and activity.main.turn))
        owes_a_file &= history != self._waited_out
        job_id = file.job_id if is_waiting else None
        return Evidence(
            process=self.process.identity if self.process else str(self.pid),
            file=self.file,
            key_written_at=self.key_written_at,
            is_computing=bool(owes_a_file and self.process and self.process.is_computing(now)),
            file_lost_at=self.file_lost_at,
            history=history,
            activity=activity,
            screen=self._read_screen(*screen) if screen and is_waiting else None,
            job_needs=job_id and jobs.read_needs(Path(self.config_dir), job_id),
        )


class JobViewer:
    """A `claude attach`, which writes no file of its own."""

    def __init__(self, process: Process, job_id: str) -> None:
        self.pid, self.process, self.job_id = process.pid, process, job_id

    def observe(self, view: View, now: float) -> Observation | None:
        role = Role(is_agent=False, shows_job=self.job_id)
        return Observation(status=Status(State.UNKNOWN), role=role) if view.is_alive else None

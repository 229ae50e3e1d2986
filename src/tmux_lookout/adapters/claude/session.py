"""Gathers the evidence on one Claude Code process from its files and its screen."""

import functools
import os
import time
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tmux_lookout.adapters.base import Context, Observation, Role, Status, View
from tmux_lookout.adapters.claude import jobs, launch, teams
from tmux_lookout.adapters.claude.appearance import Appearance, read_appearance
from tmux_lookout.adapters.claude.classify import USUAL_START, classify
from tmux_lookout.adapters.claude.conversation import Turn
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.evidence import Evidence
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.screen_history import ScreenHistory
from tmux_lookout.adapters.claude.transcript import Activity, Transcript
from tmux_lookout.model.record import Kind, State
from tmux_lookout.system.processes import Process

NO_FILE = "no pid file"
# On a clean exit the pid file goes a moment before the process does.
_EXIT_TAKES = 1.0
# A pane is blank for an instant while it is redrawn, and its first capture takes a moment.
_REDRAW_TAKES = 1.5


class ClaudeSession:
    """A process with a pid file. If it loses that, its screen is read instead."""

    def __init__(
        self,
        pid: int,
        process: Process | None,
        config_dir: str,
        history: History | None,
        peers: Mapping[int, "ClaudeSession"],
    ) -> None:
        self.pid = pid
        self.process = process
        self.config_dir = config_dir
        self.history = history or History()
        self.file: PidFile | None = None
        self.path: str | None = None
        """That of its pid file."""
        self.session_ids: set[str] = set()
        """All that it has had. A team keeps the first."""
        self.transcript: Transcript | None = None
        self.teammate: teams.Teammate | None = None
        self.is_on_screen = False
        """Whether only its screen tells what it does."""
        self._peers = peers
        self._file_lost_at: float | None = None
        self._screen_history = ScreenHistory()
        self._unseen_since: float | None = None
        self._waited_out: History | None = None
        """The history for which a late file is no longer waited for, however busy the process."""
        self._read_screen = functools.lru_cache(maxsize=1)(read_screen)
        self._read_appearance = functools.lru_cache(maxsize=1)(read_appearance)

    def take(self, config_dir: str, path: str, file: PidFile) -> None:
        old = self.file and (self.config_dir, self.file.session_id)
        self.config_dir, self.path, self.file, self._file_lost_at = config_dir, path, file, None
        if old != (config_dir, file.session_id):
            self._open_transcript(file.session_id, file.cwd)
        self.history = self.history.after(file, time.time())

    def lose_file(self) -> None:
        if self.file and self._file_lost_at is None:
            self._file_lost_at = time.time()

    def observe(self, view: View, now: float) -> Observation | None:
        # A clean exit removes the pid file, and a crash leaves it.
        if not (self.file and (view.is_alive or os.path.exists(self.path or ""))):
            return None
        lost_at = self._file_lost_at
        if lost_at is None or self.file.parked_job_id:
            return self._observe(self.file, view, now)
        if now < lost_at + _EXIT_TAKES:
            return again_at(self._observe(self.file, view, now), lost_at + _EXIT_TAKES)
        return self._observe_without_file(self.file, view, now)

    def _open_transcript(self, session_id: str | None, cwd: str | None) -> None:
        self.transcript = None
        if session_id:
            self.transcript = Transcript(Path(self.config_dir), session_id, cwd)
            self.session_ids.add(session_id)

    def _observe_without_file(self, known: PidFile, view: View, now: float) -> Observation:
        """`known` has what does not change, such as the folder. The screen tells the rest."""
        shown, has_just_failed = self._screen_history.take(self._appearance(view))
        if has_just_failed:
            self.history = replace(self.history, status_at=now)
        history = self.history
        self._unseen_since = None if shown else self._unseen_since or now
        kept_until = (self._unseen_since or now) + _REDRAW_TAKES
        status, waiting_for = self._status_from(shown, view, now)
        if status is None and now < kept_until:
            status, waiting_for = history.status, history.waiting_for
        is_same = (status, waiting_for) == (history.status, history.waiting_for)
        at = history.status_at if is_same else now if history.status else known.status_at
        file = replace(known, status=status, waiting_for=waiting_for, status_at=at)
        if status:
            self.history = history.after(file, now)
        observed = self._observe(file, view, now, shown)
        if status is None:
            observed = replace(observed, status=Status(State.UNKNOWN, self._unseen_since, NO_FILE))
        elif not shown and now < kept_until:
            observed = again_at(observed, kept_until)
        self.is_on_screen = True
        return replace(observed, source="screen", status_file=None, wants_screen=True)

    def _appearance(self, view: View) -> Appearance | None:
        return view.screen and self._read_appearance(*view.screen)

    def _status_from(
        self, shown: Appearance | None, view: View, now: float
    ) -> tuple[str | None, str | None]:
        """The `status` and the `waitingFor` that a pid file would have."""
        return (shown.status, shown.waiting_for) if shown else (None, None)

    def _observe(
        self, file: PidFile, view: View, now: float, shown: Appearance | None = None
    ) -> Observation:
        self.is_on_screen = False
        activity = self.transcript.read() if self.transcript and file.is_agent else None
        if file.parked_job_id:
            # Its file froze when it was parked. This status shows only if the job's file is gone.
            status = Status(State.UNKNOWN, file.status_at or file.started_at, NO_FILE)
        else:
            status = classify(self._evidence(file, activity, view, shown, now), now)
        if status.state is State.IDLE_REPL:
            self._waited_out = self.history
        is_quiet = status.progress_at and now >= status.progress_at + view.stall_after
        if is_quiet and self.process and launch.has_editor_open(self.process):
            status = replace(status, quiet_reason="editor")
        is_slow_to_start = not file.status and now >= (file.started_at or 0) + USUAL_START
        is_inherited = file.agent_kind is Kind.HEADLESS and self._has_inherited_entrypoint
        return Observation(
            status=status,
            role=self._role(file, view),
            context=activity.context if activity else Context(),
            status_file=self.path,
            session_id=file.session_id,
            name=file.given_name,
            cwd=file.cwd,
            kind=Kind.INTERACTIVE if is_inherited else file.agent_kind,
            version=file.version,
            config_dir=self.config_dir or None,
            prompted=activity is not None,
            wants_screen=file.status == "waiting" or is_slow_to_start,
            wants_titles=bool(file.parked_job_id),
            is_in_turn=file.status == "busy"
            and status.state not in (State.IDLE_REPL, State.FAILED),
            memory=msgspec.json.encode(self.history).decode(),
        )

    def _role(self, file: PidFile, view: View) -> Role:
        is_detached = file.kind in ("bg", "daemon", "daemon-worker")
        parked = file.parked_job_id
        is_stray = view.title is None and not is_detached
        return Role(
            is_agent=file.is_agent,
            is_detached=is_detached,
            job_id=file.job_id,
            job_name=file.name if file.job_id else None,
            shows_job=(*jobs.shown_by([], view.title), parked) if parked else (),
            claim=launch.claimed_pane(file, self.process) if is_stray and self.process else None,
        )

    @functools.cached_property
    def _has_inherited_entrypoint(self) -> bool:
        return bool(self.process and launch.has_inherited_entrypoint(self.process))

    def _evidence(
        self,
        file: PidFile,
        activity: Activity | None,
        view: View,
        shown: Appearance | None,
        now: float,
    ) -> Evidence:
        is_waiting, history = file.status == "waiting", self.history
        in_first_turn = history.turns <= 1 and history.busy_at is not None
        owes_transcript = (
            in_first_turn and self.transcript and not (activity and activity.main.turn)
        )
        owes_transcript = owes_transcript and history != self._waited_out
        job_id = file.job_id if is_waiting else None
        return Evidence(
            process=self.process.identity if self.process else str(self.pid),
            file=file,
            is_computing=bool(owes_transcript and self.process and self.process.is_computing(now)),
            history=history,
            activity=activity,
            screen=self._read_screen(*view.screen) if view.screen and is_waiting else None,
            appearance=shown or self._appearance(view),
            job_needs=job_id and jobs.read_needs(Path(self.config_dir), job_id),
            team=self._team(file, activity, now),
        )

    def _team(self, file: PidFile, activity: Activity | None, now: float) -> teams.Team | None:
        if file.status != "busy" or not activity or activity.subagents:
            return None
        main = activity.main
        if main.turn in (None, Turn.OPEN) or main.ended_at < (file.prompted_at or 0):
            return None
        running = {peer.teammate.name for peer in self._peers.values() if peer.teammate}
        return teams.team_of(self.config_dir, self.pid, self.session_ids, running, now)


def again_at(observed: Observation, moment: float) -> Observation:
    """Has the core observe it again by then."""
    status = observed.status
    soonest = min(status.changes_at or moment, moment)
    return replace(observed, status=replace(status, changes_at=soonest))

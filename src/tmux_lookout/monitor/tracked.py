"""All that the monitor holds about one process, and the record that follows from it."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime

from msgspec import Struct

from tmux_lookout.adapters.claude.classify import Evidence, Verdict
from tmux_lookout.adapters.claude.dialog import Screen
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.transcript import Activity, Transcript
from tmux_lookout.model.record import Agent, Entry, Kind
from tmux_lookout.system.processes import Process
from tmux_lookout.tmux.layout import Pane

# On a clean exit the pid file goes a moment before the process does.
FILE_GRACE = 1.0


class Memory(Struct, frozen=True, omit_defaults=True):
    """What no file can tell again, and so has to outlive a watcher that is killed."""

    history: History
    looked_at: float = 0.0
    died_at: float | None = None
    pane: str | None = None
    had_pane: bool = False


@dataclass(slots=True, eq=False)
class Tracked:
    pid: int
    config_dir: str
    process: Process | None
    """None for one that died before this monitor started."""
    file: PidFile | None = None
    key_written_at: float | None = None
    file_lost_at: float | None = None
    died_at: float | None = None
    stopped: bool = False
    stopped_at: float | None = None
    history: History = field(default_factory=History)
    looked_at: float = 0.0
    lineage: list[int] = field(default_factory=list)
    hidden: bool = False
    """A spare, a daemon, or the front of a job that stands for it."""
    pane: str | None = None
    owns_pane: bool = False
    had_pane: bool = False
    transcript: Transcript | None = None
    activity: Activity | None = None
    screen: Screen | None = None
    job_needs: str | None = None

    @property
    def kind(self) -> Kind | None:
        return self.file.agent_kind if self.file else Kind.INTERACTIVE

    @property
    def is_waiting(self) -> bool:
        return self.file is not None and self.file.status == "waiting" and self.died_at is None

    @property
    def _owes_a_file(self) -> bool:
        """Its pid file or, in its first turn, its transcript."""
        has_told = self.activity is not None and self.activity.main.turn is not None
        in_first_turn = self.history.turns <= 1 and self.history.busy_at is not None
        return self.file is None or (in_first_turn and not has_told)

    @property
    def memory(self) -> Memory:
        return Memory(self.history, self.looked_at, self.died_at, self.pane, self.had_pane)

    def evidence(
        self, now: float, *, watched_since: float, asleep: tuple[float, float], stall_after: float
    ) -> Evidence:
        lost_at = self.file_lost_at
        if lost_at is not None and now < lost_at + FILE_GRACE:
            lost_at = None
        if self.file and self.file.parked_job_id:
            # Its file froze when it was parked, and the job's, which holds the truth, is gone.
            lost_at = self.file.status_at or self.file.started_at or watched_since
        return Evidence(
            process=self.process.identity if self.process else str(self.pid),
            file=self.file,
            key_written_at=self.key_written_at,
            is_computing=bool(
                self._owes_a_file and self.process and self.process.is_computing(now)
            ),
            file_lost_at=lost_at,
            died_at=self.died_at,
            stopped=self.stopped,
            stopped_at=self.stopped_at,
            history=self.history,
            watched_since=watched_since,
            looked_at=self.looked_at,
            asleep_since=asleep[0],
            awake_since=asleep[1],
            stall_after=stall_after,
            activity=self.activity,
            screen=self.screen,
            job_needs=self.job_needs,
        )

    def entry(self, verdict: Verdict, pane: Pane | None) -> Entry:
        file = self.file or PidFile(cwd=self.process.cwd() if self.process else None)
        since = verdict.since
        agent = Agent(
            pid=self.pid,
            session_id=file.session_id,
            name=file.given_name or os.path.basename((file.cwd or "").rstrip("/")) or file.cwd,
            cwd=file.cwd,
            kind=self.kind,
            host=None,
            state=verdict.state,
            group=verdict.group,
            reason=verdict.reason,
            since=None if since is None else datetime.fromtimestamp(int(since), UTC),
            tool=verdict.tool,
            tool_args_summary=verdict.summary,
            pane=pane.id if pane else None,
            target=pane.target if pane else None,
            dialog=verdict.dialog,
            program="claude",
            description=verdict.description,
        )
        crashed_here = self.had_pane and self.died_at is not None
        return Entry(
            agent=agent,
            began=since,
            counted=pane is not None or crashed_here or self.kind is Kind.BACKGROUND,
            owns_pane=self.owns_pane,
            job_id=file.job_id,
            config_dir=self.config_dir,
            version=file.version,
            process=self.process.identity if self.process else None,
            prompted=self.activity is not None,
        )

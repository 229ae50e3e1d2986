"""Gathers the evidence on this machine's agents, and classifies those whose evidence changed."""

import logging
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from tmux_lookout.adapters.claude import jobs
from tmux_lookout.adapters.claude.classify import Verdict, classify
from tmux_lookout.adapters.claude.dialog import Screen
from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.model.record import Entry, Group, State
from tmux_lookout.monitor.attention import Looking
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.monitor.placement import join
from tmux_lookout.monitor.roster import Roster
from tmux_lookout.monitor.survey import Survey
from tmux_lookout.monitor.tracked import FILE_GRACE, Memory, Tracked
from tmux_lookout.system.exits import Exits
from tmux_lookout.system.processes import lineage
from tmux_lookout.tmux.layout import EMPTY, Client, Pane
from tmux_lookout.tmux.options import Settings

# Nobody can look at a crashed agent that has no pane, so it goes by itself.
CRASH_SHOWN_FOR = 600.0
_JOB_STATE_LAG = (0.05, 0.3, 1.0)
_PER_TURN = 20
_NEVER = float("inf")


class Scene:
    def __init__(
        self,
        panes: Panes,
        settings: Settings,
        watched_since: float,
        exits: Exits | None,
        memories: Mapping[int, Memory],
    ) -> None:
        self.settings = settings
        self.watched_since = watched_since
        self.roster = Roster(exits, memories)
        self.survey = Survey()
        self.layout = EMPTY
        self.due_at = _NEVER
        """When time alone will next change a verdict."""
        self._panes = panes
        self._looking = Looking()
        self.awake_since = self._asleep_since = 0.0
        self._expiries: dict[int, float] = {}
        self._round: list[int] = []
        self._unseen: set[int] = set()
        self._sessions: dict[int, str] = {}
        self._by_session: dict[str, set[int]] = {}
        self._stale_transcripts: set[int] = set()
        self._clients_read_at = self._layout_read_at = 0.0

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.roster.changed.update(self.roster.agents)

    def wake(self, now: float, jump: float) -> None:
        """The machine has slept, or its clock was set."""
        self.awake_since, self._asleep_since = now, min(now - jump, now)
        if jump < 0:
            # Turns so far carry the old clock's times, and those to come the new one's.
            for tracked in self.roster.agents.values():
                tracked.looked_at = max(tracked.looked_at, self.watched_since)
            self.watched_since = min(self.watched_since, now)
        self.roster.changed.update(self.roster.agents)

    def read_layout(self, *, if_changed: bool = False) -> None:
        old, new = self.layout, self._panes.layout(if_changed=if_changed)
        self._layout_read_at = time.monotonic()
        self._take_clients(new.clients)
        if new == old:
            return
        self.layout = new
        changed = {p for p, pane in new.panes.items() if old.panes.get(p) != pane}
        if changed or len(new.panes) != len(old.panes):
            # A pane that has closed most likely did so because its agent ended.
            touched = changed | (old.panes.keys() - new.panes.keys())
            inside = [pid for pid, t in self.roster.agents.items() if t.pane in touched]
            self.roster.changed.update(inside)
            self.roster.regrouped = True
            self.check_processes(inside)
            self.survey_processes(again=[new.panes[pane].pid for pane in changed])

    def read_clients(self) -> None:
        self.layout = self.layout._replace(clients=self._panes.clients())
        self._take_clients(self.layout.clients)

    def suspects(self) -> set[int]:
        """Whom to check again. Of those at rest, where little can go unheard, only some."""
        return {
            *self._in_turn(),
            *(
                pid
                for pid, t in self.roster.agents.items()
                if t.stopped or t.history.status != "idle"
            ),
        }

    def _in_turn(self) -> list[int]:
        self._round = self._round or list(self.roster.agents)
        turn, self._round = self._round[:_PER_TURN], self._round[_PER_TURN:]
        return turn

    @property
    def needs_polling(self) -> bool:
        return bool(self.roster.polled) or not self._panes.has_hooks

    def survey_processes(self, again: Iterable[int] = ()) -> None:
        attached = self.survey.attached
        self.survey.run(self.layout.panes, again)
        self.roster.regrouped |= self.survey.attached != attached

    def check_processes(self, pids: Iterable[int]) -> None:
        for pid in list(pids):
            self.roster.check(pid)

    def read_transcripts(self, pids: Iterable[int]) -> None:
        self._stale_transcripts.update(pids)

    def pids_of_session(self, session_id: str) -> Iterable[int]:
        return self._by_session.get(session_id, ())

    def is_busy(self, pid: int) -> bool:
        return (tracked := self.roster.agents.get(pid)) is None or tracked.history.status == "busy"

    def dialog_pane(self, pid: int) -> Pane | None:
        """The pane in which that agent shows a dialog, if it does."""
        tracked = self.roster.agents[pid]
        drawn = tracked.is_waiting and tracked.owns_pane and not tracked.stopped
        return self.layout.panes.get(tracked.pane or "") if drawn else None

    def show(self, screens: Mapping[int, Screen | None]) -> None:
        for pid, screen in screens.items():
            tracked = self.roster.agents.get(pid)
            if tracked and tracked.screen != screen:
                tracked.screen = screen
                self.roster.changed.add(pid)

    def poll(self, now: float) -> None:
        """The little that gives no event: exits on some systems, typing, and what typing does."""
        if not self._panes.has_hooks and time.monotonic() - self._layout_read_at > 1.5:
            self.read_layout()
        self.check_processes({*self.roster.polled, *self._in_turn()})
        began_typing, typing = self._looking.poll_typing(now)
        if typing:  # perhaps Ctrl-Z, `fg`, or a new `claude`
            shown = self._looking.shown
            self.check_processes(pid for pid, t in self.roster.agents.items() if t.pane in shown)
        if typing or self.survey.unsettled:
            self.survey_processes()
        if began_typing and any(t.pane in self._looking.shown for t in self.roster.agents.values()):
            self.read_clients()

    def is_looked_at(self, pane: str) -> bool:
        if pane not in self._looking.shown:
            return False
        if time.monotonic() - self._clients_read_at > 0.05:
            self.read_clients()
        return (self._looking.from_when(pane) or _NEVER) <= time.time()

    def dismiss(self, pid: int) -> None:
        """Counts as a look, for an agent that has no pane to look at."""
        if tracked := self.roster.agents.get(pid):
            tracked.looked_at = time.time()
            self.roster.changed.add(pid)

    def settle(self, now: float) -> dict[int, Entry | None]:
        """The entries that may have changed; None for those that are gone or hidden."""
        roster = self.roster
        if now >= self.due_at:
            roster.changed.update(pid for pid, at in self._expiries.items() if at <= now)
        if roster.regrouped:
            self._join()
        stale, self._stale_transcripts = self._stale_transcripts, set()
        for pid in stale - roster.changed:
            if (tracked := roster.agents.get(pid)) and self._read_transcript(tracked):
                roster.changed.add(pid)
        entries: dict[int, Entry | None] = {}
        while roster.changed:
            pid = roster.changed.pop()
            self._expiries.pop(pid, None)
            self._unseen.discard(pid)
            try:
                entries[pid] = self._entry(pid, now)
            except Exception:  # one bad agent must not cost the others their state
                logging.exception("cannot classify pid %s", pid)
                entries[pid] = None
        if entries:
            self.due_at = min(self._expiries.values(), default=_NEVER)
        return entries

    def _join(self) -> None:
        agents = self.roster.agents
        roots = {pane.pid for pane in self.layout.panes.values()}
        new = [t for t in agents.values() if t.process and not t.lineage]
        for tracked in new:
            tracked.lineage = lineage(tracked.pid, until=roots)
        # Its pane may be newer than our layout, and no hook tells of `respawn-pane`.
        if any(t.lineage[-1] not in roots for t in new):
            self.read_layout()
        for pid, placement in join(agents, self.layout.panes, self.survey.attached).items():
            tracked = agents[pid]
            if placement != (tracked.hidden, tracked.pane, tracked.owns_pane):
                tracked.hidden, tracked.pane, tracked.owns_pane = placement
                tracked.had_pane |= tracked.pane is not None
                tracked.screen = None
                self.roster.changed.add(pid)
        self.roster.regrouped = False

    def _take_clients(self, clients: Iterable[Client]) -> None:
        self._clients_read_at = time.monotonic()
        self._looking.update(clients, time.time())
        shown = self._looking.shown
        agents = self.roster.agents
        self.roster.changed.update(
            p for p in self._unseen if p in agents and agents[p].pane in shown
        )

    def _entry(self, pid: int, now: float) -> Entry | None:
        tracked = self.roster.agents.get(pid)
        if tracked is None or tracked.hidden:
            self._index(pid, None)
            return None
        self._read_transcript(tracked)
        self._read_job(tracked, now)
        if not tracked.is_waiting:
            tracked.screen = None
        if tracked.history.status == "busy" and tracked.died_at is None:
            tracked.looked_at = min(tracked.looked_at, now)  # in case the clock was set back
        verdict = self._classify(tracked, now)
        if _is_unseen(verdict) and tracked.pane and self.is_looked_at(tracked.pane):
            ended_at = verdict.since or 0
            tracked.looked_at = time.time() if ended_at <= time.time() else ended_at + 1
            verdict = self._classify(tracked, now)
        if tracked.died_at is not None:
            forget_at = _NEVER if tracked.pane else tracked.died_at + CRASH_SHOWN_FOR
            if tracked.looked_at >= tracked.died_at or now >= forget_at:
                self.roster.drop(pid)
                return None
            self._expire(pid, forget_at, now)
        if _is_unseen(verdict):
            self._unseen.add(pid)
            self._expire(pid, self._looking.from_when(tracked.pane or ""), now)
        self._expire(pid, verdict.expires_at, now)
        self._expire(pid, tracked.file_lost_at and tracked.file_lost_at + FILE_GRACE, now)
        return tracked.entry(verdict, self.layout.panes.get(tracked.pane or ""))

    def _classify(self, tracked: Tracked, now: float) -> Verdict:
        evidence = tracked.evidence(
            now,
            watched_since=self.watched_since,
            asleep=(self._asleep_since, self.awake_since),
            stall_after=self.settings.stall_after,
        )
        return classify(evidence, now)

    def _expire(self, pid: int, at: float | None, now: float) -> None:
        if at is not None and now < at < self._expiries.get(pid, _NEVER):
            self._expiries[pid] = at

    def _read_transcript(self, tracked: Tracked) -> bool:
        """True if it says something new."""
        file = tracked.file
        session_id = file.session_id if file and not tracked.hidden else None
        if self._index(tracked.pid, session_id) or tracked.transcript is None:
            tracked.transcript = None
            if file and session_id:
                tracked.transcript = Transcript(Path(tracked.config_dir), session_id, file.cwd)
        before = tracked.activity
        tracked.activity = tracked.transcript.read() if tracked.transcript else None
        return tracked.activity != before

    def _index(self, pid: int, session_id: str | None) -> bool:
        """True if that pid had another session."""
        old = self._sessions.get(pid)
        if old == session_id:
            return False
        if old is not None:
            del self._sessions[pid]
            self._by_session[old].discard(pid)
            if not self._by_session[old]:
                del self._by_session[old]
        if session_id is not None:
            self._sessions[pid] = session_id
            self._by_session.setdefault(session_id, set()).add(pid)
        return True

    def _read_job(self, tracked: Tracked, now: float) -> None:
        file, tracked.job_needs = tracked.file, None
        if file and file.job_id and tracked.is_waiting:
            tracked.job_needs = jobs.read_needs(Path(tracked.config_dir), file.job_id)
            for lag in _JOB_STATE_LAG:  # it is written just after the pid file
                self._expire(tracked.pid, (file.status_at or 0) + lag, now)


def _is_unseen(verdict: Verdict) -> bool:
    """Whether a look would change it."""
    ended_badly = verdict.state in (State.FAILED, State.CRASHED) and verdict.group is Group.TROUBLE
    return ended_badly or verdict.group is Group.DONE

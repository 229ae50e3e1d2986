"""Owns this machine's agents, and decides again the record of each whose evidence has changed."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf
from operator import attrgetter

from msgspec.structs import replace

from tmux_lookout.adapters.base import Observation, Screen, Session, Source, Status, View
from tmux_lookout.model.presence import Presence
from tmux_lookout.model.record import Entry, State
from tmux_lookout.monitor import rules
from tmux_lookout.monitor.discovery import Found
from tmux_lookout.monitor.placement import Candidate, place
from tmux_lookout.monitor.rules import Facts, Timing
from tmux_lookout.monitor.titles import Titles, WantedTitles
from tmux_lookout.system import processes, repository
from tmux_lookout.system.exits import Exits
from tmux_lookout.system.processes import Condition
from tmux_lookout.tmux.layout import Pane

_NOT_OBSERVED = Observation(status=Status(State.UNKNOWN, reason="cannot be read: see the log"))
_NAMES_KEPT, _NAME_CHARS = 8, 200
_PLACED_BY = attrgetter("role", "kind", "is_certain")
_SHOWN = attrgetter("state", "since", "call")


@dataclass(slots=True, eq=False)
class _Tracked:
    source: Source
    session: Session
    facts: Facts
    lineage: list[int]
    observed: Observation = _NOT_OBSERVED
    screen: Screen | None = None
    is_listed: bool = False
    """False for a helper, for one that may be no agent, and for one whose job is listed instead."""


class Tracker:
    """Is told what may have changed, and gives the new entries in `settle`. It calls no tmux."""

    def __init__(self, timing: Timing, exits: Exits | None, memories: Mapping[int, Facts]) -> None:
        self.due_at = inf
        """When time alone will next change an entry."""
        self.claimed_panes: set[str] = set()
        """Those in which an agent runs that is known by more than its pane."""
        self.titles = WantedTitles()
        self.polled: set[int] = set()
        """The pids whose exit gives no event."""
        self._timing = timing
        self._exits = exits
        self._memories = dict(memories)
        self._agents: dict[int, _Tracked] = {}
        self._panes: Mapping[str, Pane] = {}
        self._by_pid: dict[int, Pane] = {}
        self._stale: set[int] = set()
        self._must_place = False
        self._changes_at: dict[int, float] = {}
        self._unseen: dict[int, tuple[float | None, float]] = {}
        """For each entry that clears when seen: its `began`, and since when it can be seen."""

    def pids(self, *, in_panes: Iterable[str] | None = None) -> list[int]:
        if in_panes is None:
            return list(self._agents)
        panes = set(in_panes)
        above = {pane.pid for pane in self._panes.values() if pane.id in panes}
        return [
            p for p, t in self._agents.items() if t.facts.pane in panes or t.lineage[-1] in above
        ]

    def active_pids(self) -> list[int]:
        """All but those that rest at their prompt."""
        return [
            pid
            for pid, t in self._agents.items()
            if t.facts.stopped_at is not None or t.observed.status.state is not State.IDLE_REPL
        ]

    def is_in_turn(self, pid: int) -> bool:
        return pid not in self._agents or self._agents[pid].observed.is_in_turn

    def pane_to_read(self, pid: int) -> Pane | None:
        """That agent's pane, if its adapter asks for the screen and the screen is its own."""
        tracked = self._agents.get(pid)
        if not (tracked and tracked.observed.wants_screen):
            return None
        facts = tracked.facts
        is_running = facts.stopped_at is None and facts.died_at is None
        return self._panes.get(facts.pane or "") if facts.owns_pane and is_running else None

    def expects_screen(self, pid: int) -> bool:
        return pid in self._agents and self._agents[pid].observed.expects_screen

    def facts(self, pid: int) -> Facts | None:
        """A copy, for the next watcher."""
        tracked = self._agents.get(pid)
        return replace(tracked.facts) if tracked and tracked.is_listed else None

    def take(self, sessions: Iterable[Found], now: float) -> bool:
        """Takes new or changed sessions. True if a new one is in none of the known panes."""
        has_stray = False
        for found in sessions:
            pid = found.session.pid
            if pid not in self._agents or self._agents[pid].session is not found.session:
                has_stray |= self._admit(found, now).lineage[-1] not in self._by_pid
            self._stale.add(pid)
        return has_stray

    def refresh(self, pids: Iterable[int]) -> None:
        self._stale.update(pids)

    def check(self, pids: Iterable[int], now: float) -> None:
        """Asks the system whether these processes have stopped, gone on or died."""
        for pid in list(pids):
            tracked = self._agents.get(pid)
            if not (tracked and tracked.session.process) or tracked.facts.died_at is not None:
                continue
            facts = tracked.facts
            condition = tracked.session.process.condition(may_be_reused=pid in self.polled)
            if condition is Condition.DEAD:
                facts.died_at = now
                self._unwatch(pid)
            elif (condition is Condition.STOPPED) == (facts.stopped_at is None):
                facts.stopped_at = now if facts.stopped_at is None else None
            else:
                continue
            self._stale.add(pid)
            self._must_place = True

    def set_panes(self, panes: Mapping[str, Pane]) -> None:
        self._panes, self._must_place = panes, True
        self._by_pid = {pane.pid: pane for pane in panes.values()}

    def set_title(self, panes: Mapping[str, Pane], changed: str) -> None:
        """Like `set_panes`, where only that pane's title differs."""
        self._panes, self._by_pid[panes[changed].pid] = panes, panes[changed]
        self._stale.update(self.titles.wanted_by(changed))

    def set_screens(self, screens: Mapping[int, Screen | None]) -> None:
        for pid in screens.keys() & self._agents.keys():
            self._agents[pid].screen = screens[pid]
            self._stale.add(pid)

    def set_stall_after(self, seconds: float) -> None:
        self._timing = self._timing._replace(stall_after=seconds)
        self._stale.update(self._agents)

    def clock_jumped(self, now: float, jump: float) -> None:
        """The machine has slept, or its clock was set."""
        watched_since = self._timing.watched_since
        if jump < 0:
            # Turns so far carry the old clock's times, and those to come the new one's.
            for tracked in self._agents.values():
                tracked.facts.seen_at = max(tracked.facts.seen_at, watched_since)
        stall_after = self._timing.stall_after
        self._timing = Timing(min(watched_since, now), stall_after, min(now - jump, now), now)
        self._stale.update(self._agents)

    def mark_seen(self, pid: int, now: float) -> None:
        if tracked := self._agents.get(pid):
            status = tracked.observed.status
            # If the clock was set back, what has been seen lies in the future.
            happened_at = max(status.finished_at, status.since or 0, tracked.facts.died_at or 0)
            tracked.facts.seen_at, tracked.facts.unread_at = max(now, happened_at + 0.001), 0.0
            self._stale.add(pid)

    def mark_unread(self, pid: int, now: float) -> None:
        if tracked := self._agents.get(pid):
            tracked.facts.unread_at = now
            self._stale.add(pid)

    def settle(self, now: float, presence: Mapping[str, Presence]) -> dict[int, Entry | None]:
        """The entries that may have changed; None for those that are gone or not listed."""
        entries = self._update(now)
        for pid, (_, since) in self._unseen.items():
            if presence.get(self._agents[pid].facts.pane or "", Presence()).acted_at >= since:
                self.mark_seen(pid, now)
        return entries | self._update(now)

    def _update(self, now: float) -> dict[int, Entry | None]:
        if now >= self.due_at:
            self._stale.update(pid for pid, at in self._changes_at.items() if at <= now)
        changed: set[int] = set()
        while self._stale or self._must_place:
            while self._stale:
                changed.add(pid := self._stale.pop())
                self._observe(pid, now)
            if self._must_place:
                changed.update(self._place())
        entries = {pid: self._decide(pid, now) for pid in changed}
        if entries:
            self.due_at = min(self._changes_at.values(), default=inf)
        return entries

    def _admit(self, found: Found, now: float) -> _Tracked:
        pid, process = found.session.pid, found.session.process
        # The pane is not captured anew for a session that takes over from another.
        before = self._agents.get(pid)
        screen, pane = (before.screen, before.facts.pane) if before else (None, None)
        self._drop(pid)
        facts = Facts(pid=pid, program=found.program, process=process.identity if process else None)
        if (memory := self._memories.pop(pid, None)) and facts.process in (None, memory.process):
            facts = memory
        if process is None:
            facts.died_at = facts.died_at or now
        else:
            if not (self._exits and self._exits.watch(pid)):
                self.polled.add(pid)
            is_stopped = process.condition() is Condition.STOPPED
            facts.stopped_at = (facts.stopped_at or 0.0) if is_stopped else None
        lineage = processes.lineage(pid, until=self._by_pid)
        self._agents[pid] = _Tracked(found.source, found.session, facts, lineage, screen=screen)
        if screen:
            facts.pane = pane
        self._must_place = True
        return self._agents[pid]

    def _drop(self, pid: int) -> None:
        if tracked := self._agents.pop(pid, None):
            tracked.source.forget(tracked.session)
            self._unwatch(pid)
            self._unseen.pop(pid, None)
            self.titles.put(pid, None)
            self._must_place = True

    def _unwatch(self, pid: int) -> None:
        self.polled.discard(pid)
        if self._exits:
            self._exits.forget(pid)

    def _observe(self, pid: int, now: float) -> None:
        if (tracked := self._agents.get(pid)) is None:
            return
        facts, before = tracked.facts, tracked.observed
        is_alive = facts.died_at is None
        pane = self._pane_above(tracked)
        title, is_alternate = (pane.title, pane.on_alternate_screen) if pane else (None, False)
        view = View(is_alive, title, tracked.screen, self._timing.stall_after, is_alternate)
        try:
            observed = tracked.session.observe(view, now)
        except Exception:  # a fault in an adapter must not cost the other agents their state
            logging.exception("cannot observe pid %s", pid)
            observed = _NOT_OBSERVED if is_alive else None
        was_hidden = before is not _NOT_OBSERVED and not tracked.is_listed
        if observed is None or (was_hidden and not is_alive):
            self._drop(pid)
            return
        tracked.observed, facts.adapters_memory = _with_context(observed, before), observed.memory
        if (name := rules.name_of(observed)) and name not in facts.names[-1:]:
            facts.names = (*facts.names[1 - _NAMES_KEPT :], name[:_NAME_CHARS])
        self._must_place |= _PLACED_BY(before) != _PLACED_BY(observed)
        wants_titles = observed.wants_titles and is_alive
        self.titles.put(
            pid, Titles(pane.id, observed.same_titles) if pane and wants_titles else None
        )
        if not observed.wants_screen:
            tracked.screen = None
        if observed.is_in_turn and is_alive:
            facts.seen_at = min(facts.seen_at, now)  # in case the clock was set back
            facts.unread_at = 0.0

    def _pane_above(self, tracked: _Tracked) -> Pane | None:
        return next((self._by_pid[pid] for pid in tracked.lineage if pid in self._by_pid), None)

    def _place(self) -> list[int]:
        """Returns the pids whose place has changed."""
        self._must_place = False
        candidates = {p: Candidate(t.observed, t.lineage, t.facts) for p, t in self._agents.items()}
        places, self.claimed_panes = place(candidates, self._panes)
        moved = []
        for pid, tracked in self._agents.items():
            facts, (pane, owns_pane) = tracked.facts, places.get(pid, (None, False))
            is_listed = pid in places and tracked.observed.is_certain
            new = (pane.id, pane.target, owns_pane) if pane else (None, None, False)
            if (is_listed, *new) != (tracked.is_listed, facts.pane, facts.target, facts.owns_pane):
                moved.append(pid)
                tracked.screen = tracked.screen if new[0] == facts.pane and owns_pane else None
                tracked.is_listed, facts.had_pane = is_listed, facts.had_pane or bool(pane)
                facts.pane, facts.target, facts.owns_pane = new
        return moved

    def _decide(self, pid: int, now: float) -> Entry | None:
        self._changes_at.pop(pid, None)
        began, since = self._unseen.pop(pid, (None, now))
        tracked = self._agents.get(pid)
        if tracked is None:
            return None
        if not tracked.is_listed:
            self._changes_at[pid] = tracked.observed.status.changes_at or inf
            return None
        entry, changes_at = rules.decide(tracked.observed, tracked.facts, self._timing, now)
        if entry is None:
            self._drop(pid)
        elif rules.clears_when_seen(entry.agent):
            # If the clock was set back, it began in the future.
            since = since if began == entry.began else entry.began or now
            self._unseen[pid] = entry.began, min(max(since, tracked.facts.unread_at), now)
        if now < changes_at < inf:
            self._changes_at[pid] = changes_at
        return entry


def _with_context(observed: Observation, before: Observation) -> Observation:
    """Adds the repository. During a turn the context waits for other news, so events stay rare."""
    if observed.is_in_turn and _SHOWN(observed.status) == _SHOWN(before.status):
        return replace(observed, context=before.context)
    if not (checkout := observed.cwd and repository.checkout_of(observed.cwd)):
        return observed
    branch = repository.branch_of(checkout, observed.context.branch)
    return replace(observed, context=replace(observed.context, repo=checkout.repo, branch=branch))

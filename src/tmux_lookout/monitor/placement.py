"""Puts each agent on its pane: the one that is its ancestor, shows its job, or that it claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tmux_lookout.adapters.base import Observation, PaneClaim, Role
from tmux_lookout.model.record import Kind
from tmux_lookout.monitor.rules import Facts
from tmux_lookout.tmux.layout import Pane

_SHORTEST_ID = 4


class Candidate(NamedTuple):
    """What placing needs to know of a process. `facts` has the pane that a dead one was in."""

    observed: Observation
    lineage: Sequence[int]
    facts: Facts

    @property
    def takes_screen(self) -> bool:
        is_running = self.facts.died_at is None and self.facts.stopped_at is None
        return is_running and self.observed.kind is not Kind.HEADLESS

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Of several agents in a pane, least for the one that its user would say is in it."""
        is_dead, is_stopped = self.facts.died_at is not None, self.facts.stopped_at is not None
        return self.observed.kind is Kind.HEADLESS, is_dead, is_stopped, len(self.lineage)


class Placement(NamedTuple):
    places: dict[int, tuple[Pane | None, bool]]
    """Each agent's pane, and whether it owns that. One that another stands for is left out."""
    claimed: set[str]
    """The panes that need no stand-in."""


def place(candidates: Mapping[int, Candidate], panes: Mapping[str, Pane]) -> Placement:
    by_pid = {pane.pid: pane for pane in panes.values()}
    roles = {pid: each.observed.role for pid, each in candidates.items()}
    shown_in: dict[int, Pane] = {}

    def pane_of(candidate: int) -> Pane | None:
        if candidates[candidate].facts.died_at is not None:
            return panes.get(candidates[candidate].facts.pane or "")
        for pid in candidates[candidate].lineage:
            # A job's daemon descends from whichever pane happened to start it.
            if pid in roles and roles[pid].is_detached:
                return shown_in.get(pid)
            if pid in by_pid:
                return by_pid[pid]
        return None

    showing = (p for p in roles if roles[p].shows_job and candidates[p].facts.died_at is None)
    viewers = {pid: job for pid in showing if (job := _shown_job(pid, roles)) != pid}
    for pid in sorted(viewers, key=lambda pid: roles[pid].is_agent):
        if pane := pane_of(pid):
            shown_in.setdefault(viewers[pid], pane)
    places = {pid: pane_of(pid) for pid in roles if roles[pid].is_agent and pid not in viewers}
    at_work = [p for p in roles if candidates[p].takes_screen and not roles[p].is_stand_in]
    claimed = {pane.id for pid in at_work if (pane := places.get(pid) or pane_of(pid))}
    claims = {
        pid: pane
        for pid in at_work
        if pid in places and not places[pid] and (pane := _meant(roles[pid].claim, panes))
    }
    claimants = Counter(pane.id for pane in claims.values())
    places |= {p: at for p, at in claims.items() if claimants[at.id] == 1 and at.id not in claimed}
    claimed |= {pane for pane, count in claimants.items() if count == 1}
    for pid in [pid for pid in places if roles[pid].is_stand_in]:
        if not (pane := places[pid]) or pane.id in claimed:
            del places[pid]
    in_order = sorted(places, key=lambda pid: (candidates[pid].rank, pid), reverse=True)
    owners = {pane.id: pid for pid in in_order if (pane := places[pid])}
    return Placement(
        {p: (at, bool(at and owners[at.id] == p)) for p, at in places.items()}, claimed
    )


def _meant(claim: PaneClaim | None, panes: Mapping[str, Pane]) -> Pane | None:
    """The pane, if the claim is about this server and that pane shows such a program."""
    if not (claim and (pane := panes.get(claim.pane)) and pane.title.startswith(claim.titles)):
        return None
    is_this_server = claim.server == pane.server if claim.server else claim.window == pane.window
    return pane if is_this_server else None


def _shown_job(pid: int, roles: Mapping[int, Role]) -> int:
    """The end of a chain of processes that each show the next; `pid` itself with none."""
    passed = {pid}
    while True:
        matches = (_jobs_called(word, roles) for word in roles[pid].shows_job)
        if (job := next((found[0] for found in matches if len(found) == 1), pid)) in passed:
            return pid
        passed.add(pid := job)


def _jobs_called(word: str, roles: Mapping[int, Role]) -> list[int]:
    """By its id, by its name or, as a user may type it, by the start of its id."""
    ids = {pid: role.job_id for pid, role in roles.items() if role.job_id}
    return (
        [pid for pid in ids if ids[pid] == word][-1:]
        or [pid for pid in ids if roles[pid].job_name == word]
        or [
            pid
            for pid, job in ids.items()
            if len(word) >= _SHORTEST_ID and job[: len(word)] == word[: len(job)]
        ]
    )

"""Puts each agent on its pane: the one whose process is its ancestor, or that shows its job."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tmux_lookout.adapters.base import Observation
from tmux_lookout.model.record import Kind
from tmux_lookout.monitor.rules import Facts
from tmux_lookout.tmux.layout import Pane


class Candidate(NamedTuple):
    """What placing needs to know of a process. `facts` has the pane that a dead one was in."""

    observed: Observation
    lineage: Sequence[int]
    facts: Facts


def place(
    candidates: Mapping[int, Candidate], panes: Mapping[str, Pane]
) -> dict[int, tuple[Pane | None, bool]]:
    """Each agent's pane, and whether it owns that. A process that shows a job is left out."""
    by_pid = {pane.pid: pane for pane in panes.values()}
    roles = {pid: each.observed.role for pid, each in candidates.items()}
    dead = {pid for pid, each in candidates.items() if each.facts.died_at is not None}
    jobs = {role.job_id: pid for pid, role in roles.items() if role.job_id}
    shown_in: dict[int, Pane] = {}

    def shown_job(pid: int) -> int:
        """The end of a chain of processes that each show the next; `pid` itself with none."""
        passed = {pid}
        while wanted := roles[pid].shows_job:
            # A user may give only the start of an id.
            matches = (p for id_, p in jobs.items() if id_[: len(wanted)] == wanted[: len(id_)])
            if (job := jobs.get(wanted) or next(matches, pid)) in passed:
                break
            passed.add(pid := job)
        return pid

    def pane_of(candidate: int) -> Pane | None:
        if candidate in dead:
            return panes.get(candidates[candidate].facts.pane or "")
        for pid in candidates[candidate].lineage:
            # A job's daemon descends from whichever pane happened to start it.
            if pid in roles and roles[pid].is_detached:
                return shown_in.get(pid)
            if pid in by_pid:
                return by_pid[pid]
        return None

    def claim(pid: int) -> tuple[bool, bool, bool, int, int]:
        """Of several agents in a pane, least for the one that its user would say is in it."""
        observed, lineage, facts = candidates[pid]
        is_stopped = facts.stopped_at is not None
        return observed.kind is Kind.HEADLESS, pid in dead, is_stopped, len(lineage), pid

    showing = (pid for pid, role in roles.items() if role.shows_job and pid not in dead)
    viewers = {pid: job for pid in showing if (job := shown_job(pid)) != pid}
    for pid in sorted(viewers, key=lambda pid: roles[pid].is_agent):
        if pane := pane_of(pid):
            shown_in.setdefault(viewers[pid], pane)
    places = {pid: pane_of(pid) for pid in roles if roles[pid].is_agent and pid not in viewers}
    owners = {pane.id: pid for pid in sorted(places, key=claim)[::-1] if (pane := places[pid])}
    return {pid: (pane, bool(pane and owners[pane.id] == pid)) for pid, pane in places.items()}

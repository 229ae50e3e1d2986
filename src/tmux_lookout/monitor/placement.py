"""Puts each agent on its pane: the one whose process is its ancestor, or that shows its job."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tmux_lookout.adapters.base import Role
from tmux_lookout.tmux.layout import Pane


class Candidate(NamedTuple):
    """What placing needs to know of a process."""

    role: Role
    lineage: Sequence[int]
    is_headless: bool = False
    is_stopped: bool = False
    is_dead: bool = False
    last_pane: str | None = None


class Placement(NamedTuple):
    pane: str | None
    owns_pane: bool


def place(candidates: Mapping[int, Candidate], panes: Mapping[str, Pane]) -> dict[int, Placement]:
    """Leaves out what is no agent, and each process whose job is listed in its stead."""
    by_pid = {pane.pid: pane.id for pane in panes.values()}
    jobs = {each.role.job_id: pid for pid, each in candidates.items() if each.role.job_id}
    shown_in: dict[int, str] = {}

    def shown_job(pid: int) -> int:
        """The end of a chain of processes that each show the next; `pid` itself with none."""
        passed = {pid}
        while wanted := candidates[pid].role.shows_job:
            # A user may give only the start of an id.
            matches = (p for id_, p in jobs.items() if id_[: len(wanted)] == wanted[: len(id_)])
            if (job := jobs.get(wanted) or next(matches, pid)) in passed:
                break
            passed.add(pid := job)
        return pid

    def pane_above(candidate: Candidate) -> str | None:
        for pid in candidate.lineage:
            # A job's daemon descends from whichever pane happened to start it.
            if (above := candidates.get(pid)) and above.role.is_detached:
                return shown_in.get(pid)
            if pid in by_pid:
                return by_pid[pid]
        return None

    alive = (pid for pid, each in candidates.items() if each.role.shows_job and not each.is_dead)
    viewers = {pid: job for pid in alive if (job := shown_job(pid)) != pid}
    for pid in sorted(viewers, key=lambda pid: candidates[pid].role.is_agent):
        if pane := pane_above(candidates[pid]):
            shown_in.setdefault(viewers[pid], pane)

    places = {
        pid: each.last_pane if each.is_dead else pane_above(each)
        for pid, each in candidates.items()
        if each.role.is_agent and pid not in viewers
    }
    in_panes = (pid for pid, pane in places.items() if pane in panes)
    by_claim = sorted(in_panes, key=lambda pid: (_claim(candidates[pid]), pid), reverse=True)
    owners = {places[pid]: pid for pid in by_claim}
    return {
        pid: Placement(pane if pane in panes else None, owners.get(pane) == pid)
        for pid, pane in places.items()
    }


def _claim(candidate: Candidate) -> tuple[bool, bool, bool, int]:
    """Of several agents in a pane, least for the one that its user would say is in it."""
    return candidate.is_headless, candidate.is_dead, candidate.is_stopped, len(candidate.lineage)

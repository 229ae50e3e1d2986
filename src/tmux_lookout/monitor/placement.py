"""Puts each agent on its pane.

Only ancestry counts. The pid file's `tmux` field names no server and is frozen at the start, so
where it agrees with the process tree it adds nothing, and where it does not it is wrong.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tmux_lookout.model.record import Kind
from tmux_lookout.monitor.tracked import Tracked
from tmux_lookout.tmux.layout import Pane


class Placement(NamedTuple):
    hidden: bool
    pane: str | None
    owns_pane: bool


def join(
    agents: Mapping[int, Tracked], panes: Mapping[str, Pane], attached: Mapping[str, str]
) -> dict[int, Placement]:
    """`attached` gives the pane of each `claude attach`, by the job id that it was given."""
    by_pid = {pane.pid: pane.id for pane in panes.values()}
    jobs = {(t.config_dir, t.file.job_id): t for t in agents.values() if t.file and t.file.job_id}

    def job_behind(tracked: Tracked) -> Tracked:
        """The end of a chain of parkings."""
        passed = {tracked}
        while tracked.file and (parked := tracked.file.parked_job_id):
            job = jobs.get((tracked.config_dir, parked))
            if job is None or job in passed:
                break
            passed.add(tracked := job)
        return tracked

    shown_in: dict[Tracked, str] = {}

    def pane_above(tracked: Tracked) -> str | None:
        for pid in tracked.lineage:
            above = agents.get(pid)
            # A job's daemon descends from whichever pane happened to start it.
            if above and above.file and above.file.kind in ("bg", "daemon", "daemon-worker"):
                return shown_in.get(above)
            if pid in by_pid:
                return by_pid[pid]
        return None

    for (_, job_id), job in jobs.items():
        for given, viewer in attached.items():
            if given.startswith(job_id) or job_id.startswith(given):
                shown_in[job_behind(job)] = viewer
    fronts = {t for t in agents.values() if t.died_at is None and job_behind(t) is not t}
    for front in fronts:
        if pane := pane_above(front):
            shown_in.setdefault(job_behind(front), pane)

    places: dict[Tracked, str | None] = {}
    owners: dict[str, Tracked] = {}
    for tracked in agents.values():
        if tracked in fronts or (tracked.file and not tracked.file.is_agent):
            continue
        dead = tracked.died_at is not None
        pane = tracked.pane if dead else pane_above(tracked)
        pane = places[tracked] = pane if pane in panes else None
        if pane and (pane not in owners or _claim(tracked) < _claim(owners[pane])):
            owners[pane] = tracked
    return {
        pid: Placement(t not in places, places.get(t), owners.get(places.get(t) or "") is t)
        for pid, t in agents.items()
    }


def _claim(tracked: Tracked) -> tuple[bool, bool, bool, int, int]:
    """Least for the one that a pane's user would say is in it."""
    dead, headless = tracked.died_at is not None, tracked.kind is Kind.HEADLESS
    return headless, dead, tracked.stopped, len(tracked.lineage), tracked.pid

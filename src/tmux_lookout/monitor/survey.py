"""Finds what no pid file tells: config folders set in an alias, and `claude attach`."""

import contextlib
import os
import time
from collections.abc import Iterable, Mapping

import psutil

from tmux_lookout.system.processes import lineage
from tmux_lookout.tmux.layout import Pane

# A new process may still be the shell that forked it, so it is looked at again while young.
YOUTH = 3.0


class Survey:
    def __init__(self) -> None:
        self.config_dirs: set[str] = set()
        self._attachers: dict[int, tuple[str, str]] = {}
        self._known: set[int] | None = None
        self._young: dict[int, float] = {}

    @property
    def attached(self) -> dict[str, str]:
        """The pane of each `claude attach`, by the job id that it was given."""
        return dict(self._attachers.values())

    @property
    def unsettled(self) -> bool:
        """Whether another run is called for although nothing has been heard."""
        return bool(self._young) or not all(map(psutil.pid_exists, self._attachers))

    def forget_missing_folders(self) -> None:
        if not self._young:  # else Claude Code may be about to make one
            self.config_dirs = {f for f in self.config_dirs if os.path.isdir(os.path.expanduser(f))}

    def run(self, panes: Mapping[str, Pane], again: Iterable[int] = ()) -> None:
        """Looks at the processes that are new since the last run, and at those in `again`."""
        if not panes:
            self._attachers.clear()
            return
        now = time.monotonic()
        pids = set(psutil.pids())
        new = pids - (self._known or set())
        self._young.update(dict.fromkeys(new if self._known else (), now))
        self._known = pids
        by_pid = {pane.pid: pane.id for pane in panes.values()}
        for pid in {*new, *self._young, *self._attachers, *again}:
            self._attachers.pop(pid, None)
            with contextlib.suppress(psutil.Error, OSError):
                self._examine(pid, by_pid)
        self._young = {p: at for p, at in self._young.items() if p in pids and now - at < YOUTH}

    def _examine(self, pid: int, by_pid: dict[int, str]) -> None:
        process = psutil.Process(pid)
        # Nobody else's environment is our business.
        pane = by_pid.get(lineage(pid, until=by_pid)[-1])
        if pane is None:
            self._young.pop(pid, None)
            return
        folder = process.environ().get("CLAUDE_CONFIG_DIR")
        if folder:
            is_whole = folder.startswith(("/", "~"))
            self.config_dirs.add(folder if is_whole else os.path.join(process.cwd(), folder))
        if job_id := _attached_job(process.cmdline()):
            self._attachers[pid] = job_id, pane


def _attached_job(command: list[str]) -> str | None:
    """The program's name proves nothing, but only a real job's id will be matched."""
    if "attach" in command[1:-1]:
        words = command[command.index("attach", 1) + 1 :]
        return next((word for word in words if len(word) >= 4 and word[0] != "-"), None)
    return None

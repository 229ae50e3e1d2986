"""Live processes. Each is known by its pid and its start time, because pids are reused."""

import contextlib
import os
from collections.abc import Container
from enum import Enum, auto

import psutil

_BOOTED_AT = psutil.boot_time()
_AT_REST_AFTER = 0.5


class Condition(Enum):
    RUNNING = auto()
    STOPPED = auto()
    DEAD = auto()


class Process:
    """Raises psutil.Error if there is none with that pid."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._handle = psutil.Process(pid)
        self.started = self._handle.create_time()
        if psutil.MACOS and (drift := abs(psutil.boot_time() - _BOOTED_AT)) >= 1:
            # psutil adds what the clock was set by since its import. `ps`, and so procStart, do not.
            self.started -= drift
        # On Linux, ticks since the boot: unlike the date, these stay when the clock is set.
        self.ticks = None
        if psutil.LINUX:
            self.ticks = round((self.started - psutil.boot_time()) * os.sysconf("SC_CLK_TCK"))
        self._cpu_used: float | None = None
        self._computed_at = 0.0
        self.identity = f"{pid}:{int(self.started) if self.ticks is None else self.ticks}"

    def could_write_at(self, moment: float) -> bool:
        try:
            ours = self._handle.uids().real == os.getuid()
        except psutil.Error:
            return False
        # Linux cuts the boot time to whole seconds, so `started` is never late.
        return ours and self.started <= moment + 0.02

    def cwd(self) -> str | None:
        try:
            return os.fsencode(self._handle.cwd()).decode(errors="replace") or None
        except psutil.Error:
            return None

    def is_computing(self, now: float) -> bool:
        """Whether it wants the processor or the disk, or has had a turn in the last moments."""
        try:
            status, used = self._handle.status(), sum(self._handle.cpu_times()[:4])
        except psutil.Error:
            return False
        # macOS calls every process that is not stopped running.
        is_runnable = psutil.LINUX and status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if is_runnable or self._cpu_used not in (None, used):
            self._computed_at = now
        self._cpu_used = used
        return now < self._computed_at + _AT_REST_AFTER

    def condition(self, *, may_be_reused: bool) -> Condition:
        try:
            status = self._handle.status()
            if status in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD) or (
                may_be_reused and not self._handle.is_running()
            ):
                return Condition.DEAD
        except psutil.NoSuchProcess:
            return Condition.DEAD
        except psutil.AccessDenied:
            return Condition.RUNNING
        return Condition.STOPPED if status == psutil.STATUS_STOPPED else Condition.RUNNING


def lineage(pid: int, until: Container[int] = ()) -> list[int]:
    """The pid and its ancestors, nearest first, up to one that is in `until`."""
    pids = [pid]
    with contextlib.suppress(psutil.Error):
        while pid not in until and (pid := psutil.Process(pid).ppid()) > 1 and pid not in pids:
            pids.append(pid)
    return pids

"""Live processes. Each is known by its pid and its start time, because pids are reused."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable, Container
from enum import Enum, auto
from typing import TypeVar

import psutil

UNREADABLE = (psutil.Error, OSError, SystemError)
"""What psutil raises for a process that it cannot read. SystemError is its bug 2854, on macOS."""
_BOOTED_AT = psutil.boot_time()
_AT_REST_AFTER = 0.5
T = TypeVar("T")


class Condition(Enum):
    RUNNING = auto()
    STOPPED = auto()
    DEAD = auto()


class Process:
    """One process. Raises psutil.Error if none has that pid. What cannot be read of it is None."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._handle = psutil.Process(pid)
        self.started = self._handle.create_time()
        if psutil.MACOS and (drift := abs(psutil.boot_time() - _BOOTED_AT)) >= 1:
            # psutil shifts start times when the clock is set, and `ps` does not.
            self.started -= drift
        self.ticks = None
        """On Linux, its start in ticks since the boot, which stays when the clock is set."""
        if psutil.LINUX:
            self.ticks = _stat_field(pid, 22)
        self.identity = f"{pid}:{int(self.started) if self.ticks is None else self.ticks}"
        self._name: str | None = None
        self._cpu_used: float | None = None
        self._computed_at = 0.0

    def command(self) -> list[str] | None:
        return or_none(self._handle.cmdline)

    def name(self) -> str | None:
        """As it was when first asked for, since every adapter asks."""
        self._name = self._name or or_none(self._handle.name)
        return self._name

    def program(self) -> str | None:
        """The path of the file that it runs."""
        return or_none(lambda: psutil.Process(self.pid).exe())  # the handle keeps it past an exec

    def children(self) -> list["Process"]:
        """It goes through every process of the machine, so ask seldom."""
        return [p for child in or_none(self._handle.children) or () if (p := live(child.pid))]

    def terminal(self) -> str | None:
        """The terminal from which it reads."""
        if not psutil.LINUX:
            return or_none(self._handle.terminal)
        # psutil knows only the terminals that existed when it was first asked.
        path = or_none(lambda: os.readlink(f"/proc/{self.pid}/fd/0")) or ""
        return path if path.startswith(("/dev/pts/", "/dev/tty")) else None

    def open_files(self) -> list[str]:
        return [each.path for each in or_none(self._handle.open_files) or ()]

    def position_in(self, path: str) -> int:
        """How far it has read or written in that open file. 0 if unknown, as it is outside Linux."""
        files = or_none(self._handle.open_files) or ()
        return max((getattr(each, "position", 0) for each in files if each.path == path), default=0)

    def environment(self) -> dict[str, str] | None:
        return or_none(self._handle.environ)

    def cwd(self) -> str | None:
        return os.fsencode(or_none(self._handle.cwd) or "").decode(errors="replace") or None

    def could_write_at(self, moment: float) -> bool:
        """Whether it is this user's, and had started by then."""
        uids = or_none(self._handle.uids)
        # Linux cuts the boot time to whole seconds, so `started` is never late.
        return uids is not None and uids.real == os.getuid() and self.started <= moment + 0.02

    def is_computing(self, now: float) -> bool:
        """Whether it wants the processor or the disk, or has used the processor just now."""
        try:
            status, used = self._handle.status(), sum(self._handle.cpu_times()[:4])
        except UNREADABLE:
            return False
        # macOS calls every process that is not stopped running.
        is_runnable = psutil.LINUX and status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        if is_runnable or self._cpu_used not in (None, used):
            self._computed_at = now
        self._cpu_used = used
        return now < self._computed_at + _AT_REST_AFTER

    def condition(self, *, may_be_reused: bool = False) -> Condition:
        try:
            status = self._handle.status()
            has_ended = status in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
            if has_ended or (may_be_reused and not self._handle.is_running()):
                return Condition.DEAD
        except psutil.NoSuchProcess:
            return Condition.DEAD
        except UNREADABLE:
            return Condition.RUNNING
        return Condition.STOPPED if status == psutil.STATUS_STOPPED else Condition.RUNNING


def live(pid: int) -> Process | None:
    process = or_none(lambda: Process(pid))
    return process if process and process.condition() is not Condition.DEAD else None


def started_at(pid: int) -> float:
    """To within a tick, and never late, where psutil's time may be a second early. 0 if unknown."""
    if (process := live(pid)) is None or process.ticks is None:
        return process.started if process else 0.0
    now, uptime = time.time(), time.clock_gettime(time.CLOCK_BOOTTIME)
    return now - uptime + process.ticks / os.sysconf("SC_CLK_TCK")


def lineage(pid: int, until: Container[int] = ()) -> list[int]:
    """The pid and its ancestors, nearest first, up to one that is in `until`."""
    pids = [pid]
    with contextlib.suppress(*UNREADABLE):
        while pid not in until and (pid := psutil.Process(pid).ppid()) > 1 and pid not in pids:
            pids.append(pid)
    return pids


def foreground_group(pid: int) -> int | None:
    """The process group that gets the keys of that process's terminal."""
    with contextlib.suppress(*UNREADABLE, ValueError):
        if psutil.LINUX:
            return _stat_field(pid, 8)
        ps = ("/bin/ps", "-o", "tpgid=", "-p", str(pid))
        return int(subprocess.run(ps, capture_output=True, check=False).stdout)
    return None


def or_none(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except UNREADABLE:
        return None


def _stat_field(pid: int, number: int) -> int:
    """Numbered as in Linux's proc_pid_stat(5). Raises psutil.Error, as psutil would."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            return int(file.read(4096).rpartition(b")")[2].split()[number - 3])
    except (OSError, IndexError) as error:
        raise psutil.NoSuchProcess(pid) from error

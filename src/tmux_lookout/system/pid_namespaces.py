"""Finds the processes of Linux sandboxes and containers, which know themselves by other pids."""

import contextlib
import functools
import os
import re
from pathlib import Path

import psutil

from tmux_lookout.system.processes import Process, live, or_none

_INNERMOST_PID = re.compile(rb"^NSpid:.*\t(\d+)$", re.MULTILINE)


@functools.cache
def ours() -> str | None:
    return of(os.getpid())


def of(pid: int) -> str | None:
    """Such as `pid:[4026531836]`. None for another user's process, and on other systems."""
    return or_none(lambda: os.readlink(f"/proc/{pid}/ns/pid"))


def known_as(inner_pid: int) -> list[Process]:
    """The processes that have that pid in a namespace other than ours."""
    found = []
    for pid in psutil.pids() if ours() else ():
        if of(pid) not in (None, ours()):
            with contextlib.suppress(OSError):
                match = _INNERMOST_PID.search(Path(f"/proc/{pid}/status").read_bytes())
                if match and int(match[1]) == inner_pid and (process := live(pid)):
                    found.append(process)
    return found


def sees(process: Process, path: str) -> bool:
    """Whether that path leads it to the same file as it leads us."""
    return bool(or_none(lambda: os.path.samefile(f"/proc/{process.pid}/root{path}", path)))

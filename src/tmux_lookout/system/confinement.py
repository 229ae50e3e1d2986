"""What confines a process: its namespaces, user, filters, limits and the programs around it."""

import contextlib
import functools
import os
import re
import time

import psutil

from tmux_lookout.system.processes import UNREADABLE, Process, lineage, or_none

_NAMESPACES = ("pid", "user", "ipc", "uts", "cgroup", "time")
# The kernel gives the first of these a fixed number. Only root may read those of pid 1.
_FIRST_NAMESPACES = {"pid namespace": "pid:[4026531836]", "user namespace": "user:[4026531837]"}
_STATUS_FIELDS = {
    "groups": "Groups",
    "capabilities": "Cap(?:Bnd|Eff)",
    "no_new_privs flag": "NoNewPrivs",
    "seccomp filter": "Seccomp(?:_filters)?",
}
_VARY_BY_LOGIN = ("user", "group", "groups", "capabilities")
_LIMITS = re.compile(r"^Max (cpu time|file size|data size|address space) +(\d+)", re.MULTILINE)
SHELLS = ("bash", "zsh", "fish", "sh", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "nu")
_ONLY_START_PROGRAMS = re.compile(r"node|np[mx]|pnp[mx]|yarn|bunx?|volta|mise|asdf|time|caffeinate")


def own_confinement(pid: int, server: int) -> list[str]:
    """What sets the process apart from ours, which the tmux server with that pid has started."""
    theirs, ours = _traits(pid), _traits(os.getpid())
    found = [name for name in theirs if theirs[name] != ours[name]]
    # tmux may give each pane a control group, so the pane's is as good as ours.
    usual = (os.getpid(), *lineage(pid, (server,))[-2:])
    group = _text(pid, "cgroup")
    is_usual = any(_text(each, "cgroup") == group for each in usual)
    return found if is_usual else [*found, "control group"]


def limits(pid: int, started_by: int) -> set[str]:
    """How the process runs, in phrases that mean the same after a reboot."""
    theirs, first = _traits(pid), _traits(1) | _FIRST_NAMESPACES
    found = {
        f"with its own {name}"
        for name in theirs.keys() - _VARY_BY_LOGIN
        if first[name] not in (None, theirs[name])
    }
    found.add(f"as user {theirs['user']} of group {theirs['group']}")
    for resource, value in _LIMITS.findall(_text(pid, "limits")):
        found.add(f"with its {resource} limited to {value}")
    return found | {f"under {name}" for name in _wrappers(pid, started_by)}


def program_name(command: list[str]) -> str:
    """Without its folder, the dash of a login shell, or the rest of a title such as `npm exec`."""
    return os.path.basename("".join(command[:1])).lstrip("-").partition(" ")[0]


def _wrappers(pid: int, started_by: int) -> list[str]:
    """The programs between the process and the shell that it was typed into."""
    found = []
    for ancestor in (each for each in lineage(pid, (started_by,))[1:] if each != started_by):
        with contextlib.suppress(*UNREADABLE):
            command = Process(ancestor).command() or ["an unreadable program"]
            name = program_name(command)
            if name in SHELLS and all(word[:1] == "-" for word in command[1:]):  # interactive
                break
            if name not in SHELLS and not _ONLY_START_PROGRAMS.fullmatch(name):
                found.append(name)
    return found


def _traits(pid: int) -> dict[str, object]:
    """Values that only serve to compare two live processes. None where one cannot be read."""
    return _traits_at(pid, int(time.monotonic()))


@functools.lru_cache(4)  # a watcher that starts compares all its agents with the same two processes
def _traits_at(pid: int, _second: int) -> dict[str, object]:
    found: dict[str, object] = {"user": None, "group": None}
    with contextlib.suppress(*UNREADABLE), (process := psutil.Process(pid)).oneshot():
        found = {"user": process.uids().effective, "group": process.gids().effective}
    if psutil.MACOS:
        import ctypes

        return found | {"sandbox": ctypes.CDLL(None).sandbox_check(pid, None, 0)}
    proc, status = f"/proc/{pid}", _text(pid, "status")
    for name, field in _STATUS_FIELDS.items():
        found[name] = re.findall(f"\n{field}:(.*)", status) or None
    for name in _NAMESPACES:
        found[f"{name} namespace"] = or_none(functools.partial(os.readlink, f"{proc}/ns/{name}"))
    label = _text(pid, "attr/current")
    return found | {
        # Unlike the links in ns/, anyone may read these two of pid 1.
        "mount namespace": or_none(lambda: _read(pid, "mountinfo", 20).partition(" ")[0]),
        "network namespace": or_none(lambda: os.stat(f"{proc}/net/dev").st_ino),
        "root folder": or_none(lambda: os.stat(f"{proc}/root")[1:3]),
        "security profile": "" if "unconfined" in label else label,
        "tracer": "TracerPid:\t0\n" not in status,
    }


def _text(pid: int, name: str) -> str:
    return str(or_none(lambda: _read(pid, name, 1 << 16)))


def _read(pid: int, name: str, size: int) -> str:
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
        return file.read(size).decode(errors="replace")

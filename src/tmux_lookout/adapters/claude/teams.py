"""Agent teams. A teammate in a pane writes no pid file, and its lead's says `busy` for good."""

import contextlib
import glob
import itertools
import json
import os
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from tmux_lookout.adapters.claude import pidfile
from tmux_lookout.adapters.claude.transcript import usual_folder
from tmux_lookout.system import processes
from tmux_lookout.system.files import is_plain_name, open_regular, read_json
from tmux_lookout.system.paths import stat_or_none

_STARTS_WITHIN = 15.0
_HEAD_BYTES = 512 * 1024


class Teammate(NamedTuple):
    name: str
    team: str
    lead_session: str | None


class Team(NamedTuple):
    """How a lead's team stands."""

    at_work: tuple[str, ...]
    has_mail: bool
    changed_at: float


def teammate_of(command: Sequence[str]) -> Teammate | None:
    flags = dict(itertools.pairwise(command))
    if "--agent-id" not in flags or "--agent-name" not in flags:
        return None
    team = flags.get("--team-name", flags["--agent-id"].partition("@")[2])
    return Teammate(flags["--agent-name"], team, flags.get("--parent-session-id"))


def session_of(teammate: Teammate, config_dir: str, cwd: str | None, since: float) -> str | None:
    """The id of its transcript, whose rows name it."""
    names = {"teamName": teammate.team, "agentName": teammate.name}
    mark = json.dumps(names, separators=(",", ":"), ensure_ascii=False)[1:-1]
    with contextlib.suppress(OSError), os.scandir(usual_folder(config_dir, cwd)) as files:
        for file in files:
            with contextlib.suppress(OSError):
                if file.name.endswith(".jsonl") and file.stat().st_mtime >= since:
                    with open_regular(file.path) as rows:
                        if os.fsencode(mark) in rows.read(_HEAD_BYTES):
                            return file.name.removesuffix(".jsonl")
    return None


def lead_pid(teammate: Teammate, config_dir: str) -> int | None:
    """For a lead whose session id has changed since it made the team."""
    path = f"{config_dir}/teams/{teammate.team}/config.json"
    return _lead_pid(read_json(path)) if is_plain_name(teammate.team) else None


def team_of(
    config_dir: str, pid: int, sessions: Container[str], running: Container[str], now: float
) -> Team | None:
    """None unless it has teammates. `running` has the names of those whose processes live."""
    for path in glob.glob(f"{glob.escape(config_dir)}/teams/*/config.json"):
        match read_json(path):
            case {"leadSessionId": str(lead), "members": [_, *members]} as team if (
                lead in sessions or _lead_pid(team) == pid
            ):
                inboxes = glob.glob(f"{glob.escape(os.path.dirname(path))}/inboxes/*.json")
                times = [info.st_mtime for p in (path, *inboxes) if (info := stat_or_none(p))]
                at_work = tuple(m["name"] for m in members if _is_at_work(m, running, now))
                has_mail = any(_has_unread(read_json(inbox)) for inbox in inboxes)
                return Team(at_work, has_mail, max(times, default=now)) if members else None
    return None


def _is_at_work(member: Any, running: Container[str], now: float) -> bool:
    """One that runs in its lead's process shows as a subagent instead."""
    match member:
        case {"backendType": "in-process"} | {"isActive": False}:
            return False
        case {"name": str(name), "joinedAt": int() | float() as joined_ms}:
            return name in running or joined_ms > (now - _STARTS_WITHIN) * 1000
    return False


def _has_unread(inbox: Any) -> bool:
    messages = inbox if isinstance(inbox, list) else []
    return any(isinstance(message, dict) and not message.get("read") for message in messages)


def _lead_pid(team: Any) -> int | None:
    match team:
        case {"leadProcess": {"pid": int(pid), "procStart": str(start)}} if 0 < pid < 2**31:
            process = processes.live(pid)
            return pid if process and pidfile.PidFile(proc_start=start).is_of(process) else None
    return None

"""Which of the remembered conversations are open now, in any pane or none."""

import contextlib
import itertools
from collections.abc import Collection

import psutil

from tmux_lookout.adapters.claude import folders
from tmux_lookout.monitor.roster import Roster
from tmux_lookout.restore.store import Conversation
from tmux_lookout.system.processes import Condition, Process


def sessions(conversations: Collection[Conversation]) -> dict[int, str | None]:
    """The session id in each live agent's pid file."""
    roster = Roster(None, {})
    for config_dir in folders.candidates(each.config_dir for each in conversations):
        roster.scan(config_dir)
    return {pid: each.file.session_id for pid, each in roster.agents.items() if each.file}


def open_or_opening(conversations: Collection[Conversation]) -> set[str | None]:
    known = sessions(conversations)
    found = set(known.values())
    found.update(c.session_id for c in conversations if c.pid not in known and still_runs(c))
    # One that is at the trust question has no pid file yet.
    for process in psutil.process_iter(["cmdline", "terminal"]):
        if process.pid not in known and process.info["terminal"]:
            pairs = itertools.pairwise(process.info["cmdline"] or ())
            found.update(value for flag, value in pairs if flag in ("--resume", "-r"))
    return found


def still_runs(conversation: Conversation) -> bool:
    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        process = Process(conversation.pid)
        is_alive = process.condition(may_be_reused=False) is not Condition.DEAD
        return is_alive and process.identity == conversation.process
    return False

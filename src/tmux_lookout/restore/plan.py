"""Decides which conversations come back."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from tmux_lookout.restore import store
from tmux_lookout.restore.store import StoredSession
from tmux_lookout.system.processes import UNREADABLE, Condition, Process

_EXITS_WITHIN = 3.0


class Report(NamedTuple):
    """One line of output."""

    line: str
    is_failure: bool = False


Tell = Callable[[Report], None]


def remembered(tell: Tell, *, dry_run: bool) -> list[StoredSession]:
    """Those of every server, in the order of their panes."""
    for path in store.set_aside_paths():
        tell(Report(f"{path} could not be read and was set aside: delete it when done with it"))
    found = []
    for path in store.stored_paths():
        try:
            found.append(store.read(path))
        except store.Newer as error:
            tell(Report(f"{path} {error}: upgrade lookout", True))
        except store.Unusable as error:
            aside = None if dry_run else store.set_aside_if_damaged(path)
            where = f", and is set aside as {os.path.basename(aside)}" if aside else ""
            tell(Report(f"{path} {error}{where}: resume its conversation by hand", True))
    return sorted(filter(None, found), key=lambda each: (len(each.target), each.target))


def ended(
    conversations: list[StoredSession], server: str | None, tell: Tell
) -> list[StoredSession]:
    """Those that neither run nor were closed. `server` is the identity of the one that runs now."""
    # Just after a kill-server, they are still on their way out.
    deadline = time.monotonic() + _EXITS_WITHIN
    for conversation in (each for each in conversations if each.server != server):
        while still_runs(conversation) and time.monotonic() < deadline:
            time.sleep(0.05)
    open_now = _open_or_opening(conversations)
    found = []
    for conversation in conversations:
        if conversation.session_id in open_now:
            if conversation.server != server:
                tell(Report(f"{conversation.title} is running already"))
        elif conversation.server != server or store.resuming().was_killed(conversation):
            found.append(conversation)
    return found


def still_runs(conversation: StoredSession) -> bool:
    with contextlib.suppress(psutil.Error, ValueError, OverflowError):
        process = Process(conversation.pid)
        return (
            process.identity == conversation.process and process.condition() is not Condition.DEAD
        )
    return False


def _open_or_opening(conversations: list[StoredSession]) -> set[str | None]:
    known = store.resuming().open_now(conversations)
    found = set(known.values())
    found.update(c.session_id for c in conversations if c.pid not in known and still_runs(c))
    # An agent that asks something as it starts may not have named its session yet.
    for process in psutil.process_iter():
        with contextlib.suppress(*UNREADABLE):
            if process.pid not in known and process.terminal():
                found.update(store.resuming().resumed_by(process.cmdline()))
    return found

"""Decides which conversations come back, and which are held back."""

import contextlib
import os
import shlex
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import psutil
from msgspec.structs import replace

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import NothingSaid, Resumption
from tmux_lookout.errors import LookoutError
from tmux_lookout.restore import store
from tmux_lookout.restore.session_file import Newer, StoredSession, Unusable, resuming
from tmux_lookout.system.processes import UNREADABLE
from tmux_lookout.system.secrets import mask
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import NoServer, Server

_EXITS_WITHIN = 3.0
_BY_HAND = "mend that or resume it by hand; lookout restore --forget drops it"


class Order(NamedTuple):
    """What the user has asked of `lookout restore`, and where its lines of output go."""

    server: Server
    dry_run: bool
    anyway: Sequence[str]
    say: Callable[[str], None]
    fail: Callable[[str], None]


class Resume(NamedTuple):
    """A conversation to resume, how, and whether the user wants that whatever its conditions."""

    conversation: StoredSession
    how: Resumption
    anyway: bool

    def described(self, place: str) -> str:
        stored, note = self.conversation, self.how.note and f" ({self.how.note})"
        return f"{stored.title} in {place}: {stored.cwd}, {self.how.mode} mode{note}"

    def held_back(self, reasons: str, *, dry_run: bool = False) -> str:
        stored, verb = self.conversation, "would hold back" if dry_run else "held back"
        command = shlex.join(map(mask, self.how.command))  # version 1 stored secrets too
        return (
            f"{verb} {stored.title}: {reasons}. Start `{command}` in "
            f"{stored.cwd} the way you did before, or run: lookout restore --anyway {stored.session_id}"
        )


def resumes(order: Order) -> list[Resume]:
    """Those of `ended` that may come back, as far as can be told without a pane."""
    found, identity = [], running_server(order.server)
    for each in ended(order):
        if each.server == identity and not order.dry_run:
            store.write(replace(each, is_pinned=True))
        try:
            resume = Resume(each, resuming(each.program).resumption(each), bool(order.anyway))
            if not os.path.isdir(each.cwd):
                raise LookoutError(f"its folder {each.cwd} is missing")
        except NothingSaid:
            order.say(f"{each.title} has no transcript: nothing had been said in it")
            if not order.dry_run:
                store.forget(each, even_if_pinned=True)
        except LookoutError as error:
            order.fail(f"cannot resume {each.title}: {error}: {_BY_HAND}")
        else:
            doubts = [*each.doubts, *resume.how.doubts]
            if not (doubts or each.conditions):
                doubts = ["its environment could not be read"]
            if doubts and not resume.anyway:
                order.fail(resume.held_back("; ".join(doubts), dry_run=order.dry_run))
            else:
                found.append(resume)
    return found


def ended(order: Order) -> list[StoredSession]:
    """Those that neither run nor were closed, in the order of their panes. Tells of the others."""
    stored, socket = _stored(order), order.server.socket
    if order.anyway:
        return _not_running(order, list(dict.fromkeys(_named(i, stored) for i in order.anyway)))
    for each in stored:
        if each.is_from_elsewhere and each.socket == socket:
            way = f"restore it there, or run: lookout restore --anyway {each.session_id}"
            order.say(f"{each.title} belongs to another machine, {each.host}: {way}")
    local = [each for each in stored if not each.is_from_elsewhere]
    found = _not_running(order, [each for each in local if each.socket == socket])
    if not found:
        order.say("Nothing to restore.")
        for other in sorted({each.socket for each in local if not _runs(each)} - {socket}):
            order.say(f"Another tmux server has left some: see lookout -S {other} restore")
    return found


def running_server(server: Server) -> str | None:
    """Its identity."""
    with contextlib.suppress(NoServer):
        return shells.server_identity(server)
    return None


def open_now(conversations: list[StoredSession]) -> set[tuple[int, str | None]]:
    """The pid and the session id of each live agent that might have one of them open."""
    found: set[tuple[int, str | None]] = set()
    for program in {each.program for each in conversations}:
        found.update(resuming(program).open_now([c for c in conversations if c.program == program]))
    return found


def _stored(order: Order) -> list[StoredSession]:
    for path in store.stored_paths(f"{store.SET_ASIDE}*"):
        order.say(f"{path} could not be read and was set aside: delete it when done with it")
    found = []
    for path in store.stored_paths():
        try:
            if (each := store.read(path)) and each.program not in adapters.installed():
                raise Newer(f"is for {each.program}, which this lookout does not know")
            found.append(each)
        except Newer as error:
            order.fail(f"{path} {error}: upgrade lookout")
        except Unusable as error:
            aside = None if order.dry_run else store.set_aside_if_damaged(path)
            where = f", and is set aside as {os.path.basename(aside)}" if aside else ""
            order.fail(f"{path} {error}{where}: resume its conversation by hand")
    return sorted(filter(None, found), key=lambda each: (len(each.target), each.target))


def _not_running(order: Order, conversations: list[StoredSession]) -> list[StoredSession]:
    identity = running_server(order.server)
    # Just after a kill-server, they are still on their way out.
    deadline = time.monotonic() + _EXITS_WITHIN
    for each in conversations:
        while each.server != identity and _runs(each) and time.monotonic() < deadline:
            time.sleep(0.05)
    running = _open_or_opening(conversations)
    found = []
    for each in conversations:
        has_ended = each.server != identity or each.is_pinned or order.anyway
        if each.session_id in running:
            if has_ended:
                order.say(f"{each.title} is running already")
        elif has_ended or resuming(each.program).was_killed(each):
            found.append(each)
    return found


def _open_or_opening(conversations: list[StoredSession]) -> set[str | None]:
    known = open_now(conversations)
    pids, found = {pid for pid, _ in known}, {session_id for _, session_id in known}
    for each in conversations:
        has_moved_on = each.pid in pids and each.process_runs()
        if not has_moved_on and _runs(each):
            found.add(each.session_id)
    # An agent that asks something as it starts may not have named its session yet.
    programs = {each.program for each in conversations}
    for process in psutil.process_iter():
        with contextlib.suppress(*UNREADABLE):
            if process.pid not in pids and process.terminal():
                found.update(*(resuming(each).resumed_by(process.cmdline()) for each in programs))
    return found


def _runs(each: StoredSession) -> bool:
    return (
        each.process_runs() if each.has_our_pids else store.is_watched(each.pid_space, each.server)
    )


def _named(start: str, stored: list[StoredSession]) -> StoredSession:
    found = [each for each in stored if start and each.session_id.startswith(start)]
    found = [each for each in found if each.session_id == start] or found
    if not found:
        raise LookoutError(f"no conversation {start} is remembered: see lookout restore --dry-run")
    if len(found) > 1:
        titles = ", ".join(each.title for each in found)
        raise LookoutError(f"{start} fits {titles}: give more of it")
    return found[0]

"""Decides which conversations come back, and which are held back."""

import contextlib
import os
import shlex
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import psutil

from tmux_lookout.adapters.resuming import NothingSaid, Resuming, Resumption
from tmux_lookout.errors import LookoutError
from tmux_lookout.restore import conditions, session_file, store
from tmux_lookout.restore.session_file import StoredSession
from tmux_lookout.system import machine
from tmux_lookout.system.processes import UNREADABLE
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import NoServer, Server

_EXITS_WITHIN = 3.0
_BY_HAND = "mend that or resume it by hand; lookout restore --forget drops it"


class Report(NamedTuple):
    """One line of output."""

    line: str
    is_failure: bool = False


Tell = Callable[[Report], None]


class Resume(NamedTuple):
    """A conversation to resume, how, and whether the user wants that whatever its conditions."""

    conversation: StoredSession
    how: Resumption
    anyway: bool

    def described(self, place: str) -> str:
        stored, note = self.conversation, self.how.note and f" ({self.how.note})"
        return f"{stored.title} in {place}: {stored.cwd}, {self.how.mode} mode{note}"

    def held_back(self, reasons: str, *, dry_run: bool = False) -> Report:
        stored, verb = self.conversation, "would hold back" if dry_run else "held back"
        return Report(
            f"{verb} {stored.title}: {reasons}. Start `{shlex.join(self.how.command)}` in "
            f"{stored.cwd} the way you did before, or run: lookout restore --anyway {stored.session_id}",
            True,
        )


class Plan:
    """What one run of `restore` takes up, out of the store. It tells of all that it leaves."""

    def __init__(self, server: Server, tell: Tell, *, dry_run: bool, anyway: Sequence[str]) -> None:
        self._socket, self._tell, self._dry_run, self._anyway = server.socket, tell, dry_run, anyway
        self.server_identity = None
        with contextlib.suppress(NoServer):
            self.server_identity = shells.server_identity(server)

    def ended(self) -> list[StoredSession]:
        """Those that neither run nor were closed, in the order of their panes."""
        stored = sorted(self._stored(), key=lambda each: (len(each.target), each.target))
        if self._anyway:
            return self._not_running(list(dict.fromkeys(_named(i, stored) for i in self._anyway)))
        for each in stored:
            if each.is_from_elsewhere and each.socket == self._socket:
                way = f"restore it there, or run: lookout restore --anyway {each.session_id}"
                self._tell(Report(f"{each.title} belongs to another machine, {each.host}: {way}"))
        local = [each for each in stored if not each.is_from_elsewhere]
        ended = self._not_running([each for each in local if each.socket == self._socket])
        if not ended:
            self._tell(Report("Nothing to restore."))
            for socket in sorted({c.socket for c in local if not _runs(c)} - {self._socket}):
                self._tell(
                    Report(f"Another tmux server has left some: see lookout -S {socket} restore")
                )
        return ended

    def resumes(self) -> list[Resume]:
        """Those of `ended` that may come back, as far as can be told without a pane."""
        found = []
        for each in self.ended():
            if each.server == self.server_identity and not self._dry_run:
                session_file.pin(each)
            try:
                resume = Resume(each, _resumption(each), bool(self._anyway))
            except NothingSaid:
                self._tell(Report(f"{each.title} has no transcript: nothing had been said in it"))
                if not self._dry_run:
                    session_file.forget(each, even_if_pinned=True)
            except LookoutError as error:
                self._tell(Report(f"cannot resume {each.title}: {error}: {_BY_HAND}", True))
            else:
                doubts = [*each.doubts, *resume.how.doubts]
                if not (doubts or each.conditions):
                    doubts = ["its environment could not be read"]
                if doubts and not resume.anyway:
                    self._tell(resume.held_back("; ".join(doubts), dry_run=self._dry_run))
                else:
                    found.append(resume)
        return found

    def _stored(self) -> list[StoredSession]:
        for path in store.set_aside_paths():
            self._tell(
                Report(f"{path} could not be read and was set aside: delete it when done with it")
            )
        found = []
        for path in store.stored_paths():
            try:
                found.append(session_file.read(path))
            except session_file.Newer as error:
                self._tell(Report(f"{path} {error}: upgrade lookout", True))
            except session_file.Unusable as error:
                aside = None if self._dry_run else session_file.set_aside_if_damaged(path)
                where = f", and is set aside as {os.path.basename(aside)}" if aside else ""
                self._tell(Report(f"{path} {error}{where}: resume its conversation by hand", True))
        return list(filter(None, found))

    def _not_running(self, conversations: list[StoredSession]) -> list[StoredSession]:
        # Just after a kill-server, they are still on their way out.
        deadline = time.monotonic() + _EXITS_WITHIN
        for each in conversations:
            while (
                each.server != self.server_identity and _runs(each) and time.monotonic() < deadline
            ):
                time.sleep(0.05)
        running = _open_or_opening(conversations)
        found = []
        for each in conversations:
            has_ended = each.server != self.server_identity or each.is_pinned or self._anyway
            if each.session_id in running:
                if has_ended:
                    self._tell(Report(f"{each.title} is running already"))
            elif has_ended or conditions.resuming(each.program).was_killed(each):
                found.append(each)
        return found


def open_now(conversations: list[StoredSession]) -> set[tuple[int, str | None]]:
    """The pid and the session id of each live agent that might have one of them open."""
    return {pair for by, own in _by_adapter(conversations) for pair in by.open_now(own)}


def _open_or_opening(conversations: list[StoredSession]) -> set[str | None]:
    known = open_now(conversations)
    pids, found = {pid for pid, _ in known}, {session_id for _, session_id in known}
    for each in conversations:
        has_moved_on = each.pid in pids and each.process_runs()
        if not has_moved_on and _runs(each):
            found.add(each.session_id)
    # An agent that asks something as it starts may not have named its session yet.
    adapters = [adapter for adapter, _ in _by_adapter(conversations)]
    for process in psutil.process_iter():
        with contextlib.suppress(*UNREADABLE):
            if process.pid not in pids and process.terminal():
                found.update(*(adapter.resumed_by(process.cmdline()) for adapter in adapters))
    return found


def _by_adapter(conversations: list[StoredSession]) -> list[tuple[Resuming, list[StoredSession]]]:
    return [
        (conditions.resuming(program), [each for each in conversations if each.program == program])
        for program in {each.program for each in conversations}
    ]


def _runs(conversation: StoredSession) -> bool:
    if conversation.pid_space in (None, machine.pid_space()):
        return conversation.process_runs()
    return store.is_watched(conversation.pid_space, conversation.server)


def _named(start: str, stored: list[StoredSession]) -> StoredSession:
    found = [each for each in stored if start and each.session_id.startswith(start)]
    found = [each for each in found if each.session_id == start] or found
    if not found:
        raise LookoutError(f"no conversation {start} is remembered: see lookout restore --dry-run")
    if len(found) > 1:
        raise LookoutError(
            f"{start} fits {', '.join(each.title for each in found)}: give more of it"
        )
    return found[0]


def _resumption(conversation: StoredSession) -> Resumption:
    how = conditions.resuming(conversation.program).resumption(conversation)
    if not os.path.isdir(conversation.cwd):
        raise LookoutError(f"its folder {conversation.cwd} is missing")
    return how

"""The monitor: one loop that owns all state. Events are only hints; the truth is read again."""

import os
import queue
import re
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from tmux_lookout.adapters.claude import folders
from tmux_lookout.model.record import Changes, Group, State
from tmux_lookout.monitor.entries import Picture
from tmux_lookout.monitor.pacing import Pacer
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.monitor.peers import Peers
from tmux_lookout.monitor.scene import Scene
from tmux_lookout.monitor.screens import Capture, Screens
from tmux_lookout.monitor.sentry import CLOCK_JUMP, Sentry, clock_offset
from tmux_lookout.monitor.tracked import Memory
from tmux_lookout.system import paths
from tmux_lookout.system.exits import Exits
from tmux_lookout.system.file_events import FileEvents
from tmux_lookout.tmux.options import Settings

TICK = 0.9
"""How often the few things that give no event are polled."""
FULL_PASS = 28.0
# Longer than the 8 s in which a terminal's times may stand still although it is in use.
_CALM_AFTER = 10.0
_FIRST_PICTURE_WITHIN = 1.0
_SESSION_IN_PATH = re.compile(r"/[^/]+/([^/.]+)")


class Monitor:
    def __init__(
        self,
        panes: Panes,
        settings: Settings,
        watched_since: float,
        memories: Mapping[int, Memory] | None = None,
    ) -> None:
        self.picture = Picture()
        self.passes = 0
        """Counts the full passes, for those who have slow chores of their own."""
        self._hints: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._exits = Exits(lambda pid: self.post(partial(self.scene.roster.check, pid)))
        self.scene = Scene(panes, settings, watched_since, self._exits, memories or {})
        self._files = FileEvents(self._hear_file)
        self._screens = Screens(panes.server, lambda c: self.post(partial(self._take_screens, c)))
        self._peers = Peers(panes.server.socket, self._hear_peer)
        self._config_dirs: dict[str, str] = {}
        """By the path of their `sessions`."""
        self._watched: dict[str, bool] = {}
        self._named: tuple[str, ...] = ()
        self._folder_sources: object = None
        self._stale_files: set[tuple[str, str]] = set()
        self._stale_folders: set[str] = set()
        self._pacer = Pacer()
        self._put_off: dict[str, Iterable[int]] = {}
        """The busy agents whose progress is still to be read, by the file that tells of it."""
        self._clock_offset = clock_offset()
        self._sentry: Sentry | None = None
        self._calm_at = time.monotonic() + _CALM_AFTER
        self._next_tick = self._next_pass = 0.0

    def post(self, hint: Callable[[], object]) -> None:
        """Has the loop call `hint`. The one method that other threads may use."""
        self._hints.put(hint)

    def step(self, timeout: float = FULL_PASS) -> Changes:
        """Waits until there is something to do, does it, and returns what has changed."""
        due_at = min(self.scene.due_at, self._screens.due_at)
        timeout = min(
            timeout, due_at - time.time(), self._pacer.due_in if self._put_off else timeout
        )
        if hint := self._next_hint(time.monotonic() + timeout):
            self._sentry, self._calm_at = None, time.monotonic() + _CALM_AFTER
            hint()
            for _ in range(self._hints.qsize()):
                self._hints.get_nowait()()
        ticking = time.monotonic() >= self._next_tick
        if ticking:
            self._tick()
        self._follow_folders(check=ticking)
        self._read_stale()
        now = self._read_clock()
        for pid, entry in self.scene.settle(now).items():
            self.picture.put((None, pid), entry)
            if entry and (pane := self.scene.dialog_pane(pid)):
                self._screens.begin(pid, pane, now)
            else:
                self._screens.end(pid, now)
        self._screens.poll(now, everyone=ticking)
        return self.picture.take_changes()

    def first_picture(self) -> Changes:
        """Everybody, with the dialogs that are on screen and what other watchers know."""
        self.step(0)
        deadline = time.monotonic() + _FIRST_PICTURE_WITHIN
        while (self._screens.unread or self._peers.unheard) and time.monotonic() < deadline:
            self.step(0.01)
        self.step(0)
        return dict(self.picture.entries)

    def catch_up(self) -> None:
        """Looks at all that gives no event, for somebody who asks for the truth right now."""
        self.scene.read_layout(if_changed=True)  # no hook tells of `swap-window`
        suspects = self.scene.suspects()
        self.scene.check_processes(suspects)
        self.scene.read_transcripts(suspects)
        self.scene.survey_processes()
        self._follow_folders(check=True)
        self._stale_folders.update(self._config_dirs)
        self._peers.find(again=True)

    def close(self) -> None:
        for part in (self._files, self._screens, self._peers, self._exits):
            part.close()

    def _read_clock(self) -> float:
        """No verdict may be made on a new time before the scene knows that the clock has jumped."""
        now = time.time()
        before, self._clock_offset = self._clock_offset, now - time.monotonic()
        if abs(jump := self._clock_offset - before) > CLOCK_JUMP:
            self.scene.wake(now, jump)
            self._sentry, self._next_tick, self._next_pass = None, 0.0, 0.0
        return now

    def _next_hint(self, deadline: float) -> Callable[[], object] | None:
        """None at the deadline, or when a tick is called for."""
        while True:
            wait = min(deadline, self._next_tick) - time.monotonic()
            try:
                return self._hints.get(timeout=max(wait, 0))
            except queue.Empty:
                now = time.monotonic()
            if self._sentry is None or now >= deadline or now >= self._next_pass:
                return None
            if self._sentry.has_news():
                self._calm_at = now + _CALM_AFTER
                return None
            # Only the next of several dialogs has to show within a second.
            self._next_tick = min(
                now + TICK * (1 if self._screens.has_waits else 2), self._next_pass
            )

    def _post_sentry(self) -> Sentry | None:
        """None as long as there is more to poll than a sentry can see."""
        if time.monotonic() < self._calm_at or self._files.unwatched or self.scene.needs_polling:
            return None
        if self._sentry and self._sentry.has_news():  # just now, as the full pass fell due
            self._calm_at = time.monotonic() + _CALM_AFTER
            return None
        return Sentry(
            read=[client.tty for client in self.scene.layout.clients],
            written=[os.path.expanduser("~"), paths.watchers_dir(), *self._screens.ttys],
            replaced=self._watched,
        )

    def _tick(self) -> None:
        now, steady = time.time(), time.monotonic()
        self._next_tick = steady + TICK
        self._sentry = self._post_sentry()  # before we look, so that nothing falls in between
        if steady >= self._next_pass:
            self._next_pass = steady + FULL_PASS
            self.passes += 1
            self._files.retry()
            self._folder_sources = None
            self.scene.survey.forget_missing_folders()
            self.catch_up()
        else:
            self.scene.poll(now)
            self._peers.find()

    def _follow_folders(self, *, check: bool) -> None:
        named = (*self.scene.settings.config_dirs, *self.scene.survey.config_dirs)
        if not check and self._folder_sources and named == self._named:
            return
        sources = named, _changed_at(os.path.expanduser("~"))
        if sources != self._folder_sources:
            self._folder_sources, self._named = sources, named
            found = folders.candidates(named)
            self._config_dirs = {folders.sessions(folder): folder for folder in found}
            self._watched = dict.fromkeys(self._config_dirs, False)
            self._watched |= dict.fromkeys(map(folders.projects, found), True)
        self._stale_folders.update(self._files.follow(self._watched))

    def _hear_file(self, folder: str, path: str | None) -> None:
        """On watchdog's thread."""
        if path not in self._put_off:
            self.post(partial(self._note_file, folder, path))

    def _note_file(self, folder: str, path: str | None) -> None:
        if path is None:
            self._stale_folders.add(folder)
        elif config_dir := self._config_dirs.get(folder):
            self._stale_files.add((config_dir, os.path.basename(path)))
        elif match := _SESSION_IN_PATH.match(path, len(folder)):
            pids = self.scene.pids_of_session(match[1])
            if all(map(self.scene.is_busy, pids)):
                self._put_off[path] = pids
            else:
                self.scene.read_transcripts(pids)

    def _read_stale(self) -> None:
        while self._stale_folders:
            if config_dir := self._config_dirs.get(self._stale_folders.pop()):
                self.scene.roster.scan(config_dir)
            else:
                self.scene.read_transcripts(self.scene.roster.agents)
        while self._stale_files:
            self.scene.roster.read(*self._stale_files.pop())
        if self._put_off:
            is_due = self._pacer.take_turn()
            for path, pids in list(self._put_off.items()):
                if is_due or not all(map(self.scene.is_busy, pids)):
                    self.scene.read_transcripts(self._put_off.pop(path))
        self.scene.roster.memories.clear()

    def _take_screens(self, captures: list[Capture]) -> None:
        self.scene.show(self._screens.take(captures, time.time()))

    def _hear_peer(self, changes: Changes) -> None:
        self.post(partial(self._take_peers_word, changes))

    def _take_peers_word(self, changes: Changes) -> None:
        for key, entry in changes.items():
            # What the user has seen over there stays seen, should that watcher go.
            before = self.picture.entries.get(key)
            was_crash = before is not None and before.agent.state is State.CRASHED
            if entry.agent.group is Group.IDLE if entry else was_crash:
                self.scene.dismiss(key[1])
        self.picture.overlay(changes)


def _changed_at(folder: str) -> int | None:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return None

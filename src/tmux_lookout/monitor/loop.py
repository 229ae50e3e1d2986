"""The monitor: one loop that owns all state. Events are only hints; the truth is read again."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.presence import Presence
from tmux_lookout.model.record import AT_PROMPT, Changes, Entry, Episode, Group, Key, State
from tmux_lookout.model.times import FULL_PASS
from tmux_lookout.monitor import rules
from tmux_lookout.monitor.attention import Attention
from tmux_lookout.monitor.discovery import Discovery, Found
from tmux_lookout.monitor.entries import Entries
from tmux_lookout.monitor.folders import Folders
from tmux_lookout.monitor.peers import Peers
from tmux_lookout.monitor.rules import Facts, Timing
from tmux_lookout.monitor.screens import Capture, Screens
from tmux_lookout.monitor.timer import TICK, Timer
from tmux_lookout.monitor.titles import Titles
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.monitor.tracker import Tracker
from tmux_lookout.system import paths, ttys
from tmux_lookout.system.exits import Exits
from tmux_lookout.system.stat_watch import StatWatch
from tmux_lookout.tmux.layout import EMPTY, Layout
from tmux_lookout.tmux.options import Settings

_READ_LAYOUT_EVERY = 1.5 * TICK  # with no hooks: at every other tick
_FIRST_ENTRIES_WITHIN = 1.0
_IDLE_CHECKED_AT_ONCE = 20


class Monitor:
    """Turns hints into changed entries. Other threads may only `post`."""

    def __init__(
        self,
        tmux: TmuxReader,
        settings: Settings,
        watched_since: float,
        memories: Mapping[int, Facts],
        snoozes: Mapping[Key, Episode],
    ) -> None:
        self.settings = settings
        self.layout: Layout = EMPTY
        self.passes = 0
        """Counts the full passes, for those who have slow work of their own."""
        self.clock_jumped_at = 0.0
        self._tmux = tmux
        self._timer = Timer()
        self._exits = Exits(lambda pid: self.post(partial(self._take_exit, pid)))
        self._tracker = Tracker(Timing(watched_since, settings.stall_after), self._exits, memories)
        self._discovery = Discovery(memories)
        self._folders = Folders(self._discovery, self.post)
        self._screens = Screens(tmux.server, lambda c: self.post(partial(self._take_screens, c)))
        self._peers = Peers(tmux.server.socket, lambda c: self.post(partial(self._take_peers, c)))
        self._entries = Entries(dict(snoozes))
        self._attention = Attention()
        self._unchecked: list[int] = []
        self._layout_read_at = 0.0

    @property
    def entries(self) -> Mapping[Key, Entry]:
        return self._entries.published

    @property
    def named_folders(self) -> frozenset[tuple[str, str]]:
        return self._discovery.named_folders

    def take_title_changes(self) -> dict[str, Titles | None]:
        """By pane, which of its titles are news from now on. None if none are."""
        if self._tracker.titles.has_newcomer:  # its title may change before tmux is told
            self.post(self.read_layout)
        return self._tracker.titles.take_changes()

    def presence(self) -> Mapping[str, Presence]:
        return self._attention.presence(time.time())

    def to_hand_on(self, key: Key) -> tuple[Facts | None, Episode | None]:
        """What the next watcher has to know of that agent: its facts, and its snooze."""
        return None if key[0] else self._tracker.facts(key[1]), self._entries.snoozes.get(key)

    def post(self, hint: Callable[[], object]) -> None:
        """Has the loop call `hint`."""
        self._timer.hints.put(hint)

    def put(self, key: Key, entry: Entry | None) -> None:
        """Takes an entry of another host."""
        self._entries.put(key, entry)

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self._tracker.set_stall_after(settings.stall_after)

    def name_folders(self, variables: Iterable[tuple[str, str]]) -> None:
        self._discovery.name_folders(variables)

    def expect_processes(self) -> None:
        self._discovery.expect_processes()

    def snooze(self, key: Key, snoozed: bool) -> None:
        self._entries.snooze(key, snoozed)

    def mark(self, key: Key, *, is_read: bool) -> None:
        """Counts an agent of this machine as seen, or makes it `done` again."""
        entry = self._entries.to_change(key)
        if is_read:
            self._tracker.mark_seen(key[1], time.time())
        elif entry.agent.state in AT_PROMPT:
            self._tracker.mark_unread(key[1], time.time())
        else:
            name = wording.name(entry.agent)
            raise LookoutError(f"{name} is not at its prompt: there is nothing to mark unread")

    def first_entries(self) -> Changes:
        """Every agent, with the dialogs that are on screen and what other watchers know."""
        self.step(0)
        deadline = time.monotonic() + _FIRST_ENTRIES_WITHIN
        while (self._screens.unread or self._peers.unheard) and time.monotonic() < deadline:
            self.step(0.01)
        self.step(0)
        return dict(self.entries)

    def step(self, timeout: float = FULL_PASS) -> Changes:
        """Waits until there is something to do, does it, and returns what has changed."""
        now = time.time()
        due_at = min(self._tracker.due_at, self._screens.due_at, self._attention.changes_at(now))
        timeout = min(timeout, due_at - now, self._folders.due_in)
        # At rest, only the next of several dialogs has to show within a second.
        for hint in self._timer.wait(timeout, TICK if self._screens.has_readings else 2 * TICK):
            hint()
        is_tick = self._timer.take_tick(self._stand_in)
        if is_tick and self._timer.take_full_pass():
            self._full_pass()
        elif is_tick:
            self._poll()
        self._folders.follow(self.settings.config_dirs, check=is_tick)
        self._take(self._folders.take(self._tracker.is_in_turn))
        self._settle(is_tick)
        return self._entries.take_changes()

    def read_layout(self, *, if_changed: bool = False) -> None:
        old, new = self.layout.panes, self._tmux.layout(self.layout if if_changed else None)
        self._set_layout(new)
        self._layout_read_at = time.monotonic()
        if new.panes != old:
            self._tracker.set_panes(new.panes)
            changed = {pane for pane, each in new.panes.items() if old.get(pane) != each}
            # A pane that has closed most likely did so because its agent ended.
            inside = self._tracker.pids(in_panes=changed | (old.keys() - new.panes.keys()))
            self._check(inside)
            self._tracker.refresh(inside)
            self._take(self._discovery.scan_processes(new.panes, again=changed))

    def take_title(self, pane_id: str, title: str, known: Layout) -> None:
        """Takes a title that is newer than the layout `known`."""
        pane = self.layout.panes.get(pane_id)
        if pane is None or pane != known.panes.get(pane_id):  # we may have read a still newer one
            self.read_layout()
        elif pane.title != title:
            panes = {**self.layout.panes, pane_id: pane._replace(title=title)}
            self.layout = self.layout._replace(panes=panes)
            self._tracker.set_title(panes, pane_id)
            self.post(partial(self._look_for_processes, pane_id))  # once the news is shown

    def _look_for_processes(self, pane_id: str) -> None:
        panes = self.layout.panes
        self._scan({pane_id} & panes.keys())

    def catch_up(self) -> None:
        """Reads all that gives no event, for somebody who asks for the truth right now."""
        self.read_layout(if_changed=True)  # no hook tells of `swap-window`
        pids = [*self._tracker.active_pids(), *self._next_to_check()]
        self._check(pids)
        self._tracker.refresh(pids)
        self._scan()
        self._folders.follow(self.settings.config_dirs, check=True)
        self._folders.reread()
        self._peers.find(again=True)

    def close(self) -> None:
        for part in (self._folders, self._screens, self._peers, self._exits):
            part.close()

    def _stand_in(self) -> StatWatch | None:
        """What shows that a tick is needed. None if there is more to poll than it can see."""
        if self._folders.needs_polling or self._tracker.polled or not self._tmux.has_hooks:
            return None
        return StatWatch(
            read=[client.tty for client in self.layout.clients],
            written=[os.path.expanduser("~"), paths.watchers_dir(), *self._screens.ttys],
            replaced=self._folders.watches,
        )

    def _full_pass(self) -> None:
        self.passes += 1
        self._folders.start_over()
        self._discovery.forget_missing_folders()
        self.catch_up()
        if self._tracker.titles:  # no outline tells of a title whose hook was missed
            self.read_layout()

    def _poll(self) -> None:
        """The little that gives no event: exits on some systems, typing, and what typing does."""
        if (
            not self._tmux.has_hooks
            and time.monotonic() > self._layout_read_at + _READ_LAYOUT_EVERY
        ):
            self.read_layout()
        self._check([*self._tracker.polled, *self._next_to_check()])
        self._peers.find()
        clients = self.layout.clients
        is_typing = any(ttys.may_have_input(c.tty, self._attention.read_at) for c in clients)
        if is_typing:  # perhaps Ctrl-Z, `fg`, or the start of an agent
            # A key matters at once only if it may be about an agent in the queue.
            is_urgent = any(entry.queued for entry in self.entries.values())
            if is_urgent or time.time() > self._attention.read_at + ttys.TIME_STEP / 2:
                self._read_clients()
            self._check(self._tracker.pids(in_panes=(client.pane for client in clients)))
        if is_typing or self._discovery.has_young_processes:
            # What is started at the far end of ssh, or in a container, is no new process here.
            typed_in = {client.pane for client in clients if is_typing} & self.layout.panes.keys()
            again = typed_in - self._tracker.claimed_panes
            self._scan(again)

    def _next_to_check(self) -> list[int]:
        """An idle agent seldom changes unheard, so only the next few are checked each time."""
        pids = self._unchecked or self._tracker.pids()
        self._unchecked = pids[_IDLE_CHECKED_AT_ONCE:]
        return pids[:_IDLE_CHECKED_AT_ONCE]

    def _settle(self, is_tick: bool) -> None:
        if jump := self._timer.take_clock_jump():  # before any record is decided on the new time
            self.clock_jumped_at = time.time()
            self._tracker.clock_jumped(self.clock_jumped_at, jump)
            self._attention = Attention()
        now = time.time()
        shown, has_news_in_view = {client.pane for client in self.layout.clients}, False
        entries = self._tracker.settle(now, self.presence())
        if found := self._discovery.offer_unclaimed(self._tracker.claimed_panes):
            self._tracker.take(found, now)
            entries |= self._tracker.settle(now, self.presence())
        if ended := {pid for pid in entries if not self._tracker.is_in_turn(pid)}:
            self._folders.release(ended)
        for pid, entry in entries.items():
            self._entries.put((None, pid), entry)
            pane = self._tracker.pane_to_read(pid)
            self._screens.follow(pid, pane, now, often=self._tracker.expects_screen(pid))
            if entry and entry.agent.pane in shown and entry != self.entries.get(entry.key):
                has_news_in_view |= rules.clears_when_seen(entry.agent)
        if has_news_in_view:  # so that a key in this same second can be told from earlier ones
            self._read_clients()
        self._screens.poll(now, everyone=is_tick)

    def _check(self, pids: Iterable[int]) -> None:
        self._tracker.check(pids, time.time())

    def _take_exit(self, pid: int) -> None:
        if pid in self._tracker.titles:  # its last title tells whether it ended in order
            self.read_layout()
        self._check([pid])

    def _scan(self, again: Collection[str] = ()) -> None:
        """For when the layout has not just been read. It may have a killed agent's last title."""
        found = self._discovery.scan_processes(self.layout.panes, again)
        has_new = bool(found and {each.session.pid for each in found} - {*self._tracker.pids()})
        self._take(found)
        if has_new:
            self.read_layout()

    def _take(self, found: Iterable[Found]) -> None:
        # A pane may be newer than our layout, and no hook tells of `respawn-pane`.
        if self._tracker.take(found, time.time()):
            self.read_layout()

    def _read_clients(self) -> None:
        self._set_layout(self.layout._replace(clients=self._tmux.clients()))

    def _set_layout(self, layout: Layout) -> None:
        self._attention.update(layout.clients, layout.panes, time.time())
        if layout != self.layout:  # the outputs tell a change by a new object
            self.layout = layout

    def _take_screens(self, captures: list[Capture]) -> None:
        self._tracker.set_screens(self._screens.take(captures, time.time()))

    def _take_peers(self, changes: Changes) -> None:
        for key, entry in changes.items():
            # What the user has seen over there stays seen, should that watcher go.
            before = self.entries.get(key)
            was_crash = before is not None and before.agent.state is State.CRASHED
            if entry.agent.group is Group.IDLE if entry else was_crash:
                self._tracker.mark_seen(key[1], time.time())
        self._entries.overlay(changes)

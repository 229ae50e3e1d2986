"""Follows the adapters' folders, and reads a steady flood of progress in batches."""

import os
import time
from collections.abc import Callable, Collection, Set
from functools import partial
from math import inf

from tmux_lookout.adapters.base import Watch
from tmux_lookout.monitor.discovery import Discovery, Found
from tmux_lookout.system.file_events import FileEvents
from tmux_lookout.system.paths import stat_or_none

# Progress is read at once up to 15 times in a row, and then once in 2 s until there is a pause.
_BATCH_EVERY, _AT_ONCE = 2.0, 15


class Folders:
    """Collects file events, which `post` hands to the monitor's loop, until `take` is called."""

    def __init__(self, discovery: Discovery, post: Callable[[Callable[[], object]], None]) -> None:
        self.watches: dict[str, Watch] = {}
        self._discovery = discovery
        self._post = post
        self._events = FileEvents(self._on_event)
        self._made_from: tuple[object, object] = None, None
        self._changed: set[tuple[str, str | None]] = set()
        self._put_off: dict[tuple[str, str | None], list[int]] = {}
        """The progress files that are still to be read, with their agents' pids."""
        self._batches_paid_until = 0.0

    @property
    def due_in(self) -> float:
        """Seconds until there is something to take."""
        return 0 if self._changed else self._next_batch_in if self._put_off else inf

    @property
    def _next_batch_in(self) -> float:
        return self._batches_paid_until - _BATCH_EVERY * _AT_ONCE - time.monotonic()

    @property
    def needs_polling(self) -> bool:
        return bool(self._events.unwatched)

    def follow(self, configured: Collection[str], *, check: bool) -> None:
        """With `check`, also notices folders that were made, removed or replaced."""
        named = configured, self._discovery.revision
        if not check and named == self._made_from[0]:
            return
        home = stat_or_none(os.path.expanduser("~"))  # where new config folders are made
        if (made_from := (named, home and home.st_mtime_ns)) != self._made_from:
            self._made_from, self.watches = made_from, self._discovery.folders(configured)
        recursive = {folder: watch.recursive for folder, watch in self.watches.items()}
        self._changed.update((folder, None) for folder in self._events.follow(recursive))

    def reread(self) -> None:
        """Has every folder but those of progress read again."""
        self._changed.update((f, None) for f, w in self.watches.items() if not w.holds_progress)

    def start_over(self) -> None:
        self._events.retry()
        self._made_from = None, None

    def take(self, is_in_turn: Callable[[int], bool]) -> list[Found]:
        """The sessions whose files have changed, except for progress that can wait."""
        is_due = self._next_batch_in <= 0
        files = self._changed.union(self._put_off if is_due else ())
        self._changed.clear()
        found: list[Found] = []
        is_batch = False
        for folder, path in files:
            self._put_off.pop((folder, path), None)
            sessions = list(self._discovery.on_file(folder, path))
            pids = [each.session.pid for each in sessions]
            is_progress = path and self.watches.get(folder, Watch()).holds_progress
            can_wait = bool(is_progress and all(map(is_in_turn, pids)))
            if can_wait and not is_due:
                self._put_off[folder, path] = pids
            else:
                found += sessions
                is_batch |= can_wait
        if is_batch:
            self._batches_paid_until = (
                max(self._batches_paid_until, time.monotonic()) + _BATCH_EVERY
            )
        return found

    def release(self, pids: Set[int]) -> None:
        """Stops putting off the files of these agents, whose turns have ended."""
        self._changed.update(f for f, of in self._put_off.items() if not pids.isdisjoint(of))

    def close(self) -> None:
        self._events.close()

    def _on_event(self, folder: str, path: str | None) -> None:
        if (folder, path) not in self._put_off:
            self._post(partial(self._changed.add, (folder, path)))

"""Watches folders that may be missing, replaced, or more than the system will watch."""

import contextlib
import logging
import os
from collections.abc import Callable, Mapping

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from tmux_lookout.system.paths import stat_or_none

# Not close events, which macOS lacks; not opens and reads, which we cause ourselves.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]

OnChange = Callable[[str, str | None], None]
"""Takes the watched folder and a path in it; None if anything there may have changed."""


class FileEvents:
    """Calls `on_change` on watchdog's thread."""

    def __init__(self, on_change: OnChange) -> None:
        self.unwatched: set[str] = set()
        """Folders that exist but give no events, and so have to be polled."""
        self._on_change = on_change
        self._watches: dict[str, tuple[ObservedWatch, int]] = {}
        self._deleted: set[str] = set()
        self._observer = Observer()
        self._observer.start()

    def follow(self, folders: Mapping[str, bool]) -> list[str]:
        """Watches these, recursively where true. Returns those that came, went or were replaced."""
        changed = []
        for folder in self._watches.keys() | folders.keys():
            info = stat_or_none(folder) if folder in folders else None
            inode = info and info.st_ino
            watch, watched_inode = self._watches.get(folder, (None, None))
            if inode == watched_inode and folder not in self._deleted:
                if inode is None:
                    self.unwatched.discard(folder)
                continue
            self._deleted.discard(folder)
            if watch:
                del self._watches[folder]
                with contextlib.suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
            if inode is not None and folder not in self.unwatched:
                self._watch(folder, folders[folder], inode)
            changed.append(folder)
        return changed

    def retry(self) -> None:
        self.unwatched.clear()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def _watch(self, folder: str, recursive: bool, inode: int) -> None:
        try:
            watch = self._observer.schedule(
                _Handler(lambda event: self._hear(folder, event)),
                folder,
                recursive=recursive,
                event_filter=_WANTED,
            )
        except (OSError, RuntimeError) as error:  # no watches left, or no thread
            logging.getLogger(__name__).info("polling %s: %s", folder, error)
            self.unwatched.add(folder)
        else:
            self._watches[folder] = watch, inode

    def _hear(self, folder: str, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._on_change(folder, None)
        elif event.src_path == folder:
            self._deleted.add(folder)  # a new one may get the same inode
        else:
            for path in filter(None, (event.src_path, event.dest_path)):
                self._on_change(folder, os.fsdecode(path))


class _Handler(events.FileSystemEventHandler):
    def __init__(self, hear: Callable[[events.FileSystemEvent], None]) -> None:
        self._hear = hear

    def dispatch(self, event: events.FileSystemEvent) -> None:
        self._hear(event)

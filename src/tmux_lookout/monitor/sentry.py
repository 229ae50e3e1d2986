"""Stands in for the monitor's polling while nothing happens, at a fraction of its cost."""

import os
import time
from collections.abc import Iterable
from stat import ST_ATIME, ST_INO, ST_MTIME

CLOCK_JUMP = 5.0


def clock_offset() -> float:
    """Changes when the clock is set, and when the machine sleeps."""
    return time.time() - time.monotonic()


class Sentry:
    def __init__(self, *, read: Iterable[str], written: Iterable[str], replaced: Iterable[str]):
        """Each is the paths at which that would be news."""
        fields = ((read, ST_ATIME), (written, ST_MTIME), (replaced, ST_INO))
        self._posts = [(os.fsencode(path), field) for paths, field in fields for path in paths]
        self._offset = clock_offset()
        self._seen = self._look()

    def has_news(self) -> bool:
        return self._look() != self._seen or abs(clock_offset() - self._offset) > CLOCK_JUMP

    def _look(self) -> list[float | None]:
        seen: list[float | None] = []
        for path, field in self._posts:
            try:
                seen.append(os.stat(path)[field])
            except OSError:
                seen.append(None)
        return seen

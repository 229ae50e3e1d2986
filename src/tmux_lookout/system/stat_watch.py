"""Tells whether any of a few paths has changed, for one `stat` each."""

from collections.abc import Iterable
from stat import ST_ATIME, ST_INO, ST_MTIME

from tmux_lookout.system.paths import stat_or_none


class StatWatch:
    """Compares the paths with how they were when it was made."""

    def __init__(self, *, read: Iterable[str], written: Iterable[str], replaced: Iterable[str]):
        fields = ((read, ST_ATIME), (written, ST_MTIME), (replaced, ST_INO))
        self._watched = [(path, field) for paths, field in fields for path in paths]
        self._before = self._values()

    def has_changed(self) -> bool:
        return self._values() != self._before

    def _values(self) -> list[float | None]:
        return [(info := stat_or_none(path)) and info[field] for path, field in self._watched]

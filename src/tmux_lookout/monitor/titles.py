"""Keeps account of the panes whose titles the adapters want."""

from typing import NamedTuple


class Titles(NamedTuple):
    """An agent's wish for its pane's titles."""

    pane: str
    same: str | None
    """A glob for those that are no news."""


class WantedTitles:
    """Collects the wishes, and gives the panes for which they have changed."""

    def __init__(self) -> None:
        self.has_newcomer = False
        """Whether an agent has begun to want titles since the changes were last taken."""
        self._by_pid: dict[int, Titles] = {}
        self._changed: set[str] = set()

    def __contains__(self, pid: int) -> bool:
        return pid in self._by_pid

    def __bool__(self) -> bool:
        return bool(self._by_pid)

    def wanted_by(self, pane: str) -> list[int]:
        return [pid for pid, wanted in self._by_pid.items() if wanted.pane == pane]

    def put(self, pid: int, wanted: Titles | None) -> None:
        if (before := self._by_pid.pop(pid, None)) != wanted:
            self._changed.update(each.pane for each in (before, wanted) if each)
        if wanted:
            self._by_pid[pid] = wanted
            self.has_newcomer |= before is None

    def take_changes(self) -> dict[str, Titles | None]:
        changes: dict[str, Titles | None] = dict.fromkeys(self._changed)
        self._changed, self.has_newcomer = set(), False
        for wanted in self._by_pid.values() if changes else ():
            if wanted.pane in changes:
                is_shared = changes[wanted.pane] is not None
                changes[wanted.pane] = Titles(wanted.pane, None) if is_shared else wanted
        return changes

"""Decides when an agent alerts: once for each event that lasts, and a burst together."""

from tmux_lookout.model.record import QUEUED_GROUPS, Changes, Entry, Group, Key, Kind

# A burst is those that fall due within this time of the first; it goes out after a short lull.
_BURST, _LULL = 1.0, 0.15
_REMEMBERED_FAR = 10_000

Episode = tuple[Group, float | None]


class Schedule:
    """`now` is monotonic, so that setting the clock neither loses an alert nor hurries one."""

    def __init__(self, old_before: float) -> None:
        self.old_before = old_before
        """An agent that is first seen in a state that began before this date does not alert."""
        self._episodes: dict[Key, Episode] = {}
        self._left_with_host: dict[Key, Episode] = {}
        self._pending: dict[Key, tuple[float, Entry]] = {}
        """Oldest first, with when each was entered."""

    def update(self, changes: Changes, now: float, *, first: bool = False) -> None:
        for key, entry in changes.items():
            before = self._episodes.pop(key, None)
            if entry is None:
                if self._pending.pop(key, None) is None and before and key[0]:
                    self._remember(key, before)
                continue
            episode = self._episodes[key] = entry.agent.group, entry.began
            if before is None and (first or key[0]):
                before = self._left_with_host.pop(key, None)
                if (entry.began or 0) <= self.old_before:
                    continue
            if not _may_alert(entry):
                self._pending.pop(key, None)
            elif episode != before:
                self._pending.pop(key, None)
                self._pending[key] = now, entry
            elif key in self._pending:
                self._pending[key] = self._pending[key][0], entry

    def due_at(self, after: float) -> float:
        entered = (at for at, _ in self._pending.values())
        first = last = next(entered, float("inf"))
        for at in entered:
            if at > first + _BURST:
                break
            last = at
        return last + after + _LULL

    def take_due(self, now: float, after: float) -> list[Entry]:
        if now < self.due_at(after):
            return []
        due = [key for key, (at, _) in self._pending.items() if at + after <= now]
        return [self._pending.pop(key)[1] for key in due]

    def _remember(self, key: Key, episode: Episode) -> None:
        """Its host may only be out of reach, and come back with the same wait."""
        self._left_with_host[key] = episode
        if len(self._left_with_host) > _REMEMBERED_FAR:
            del self._left_with_host[next(iter(self._left_with_host))]


def _may_alert(entry: Entry) -> bool:
    agent = entry.agent
    return agent.group in QUEUED_GROUPS and agent.kind is not Kind.HEADLESS and not entry.snoozed

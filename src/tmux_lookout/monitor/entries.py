"""The entries that are published: our own, with other watchers' knowledge and the user's snoozes."""

from msgspec.structs import replace

from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Changes, Entry, Episode, Key, apply_changes


class Entries:
    """Combines each agent's entry from its sources, and collects what has changed."""

    def __init__(self, snoozes: dict[Key, Episode]) -> None:
        self.published: dict[Key, Entry] = {}
        self.snoozes = snoozes
        self._own: dict[Key, Entry | None] = {}
        self._of_peers: dict[Key, Entry | None] = {}
        self._stale: set[Key] = set()

    def put(self, key: Key, entry: Entry | None) -> None:
        self._own[key] = entry
        self._stale.add(key)

    def overlay(self, changes: Changes) -> None:
        """Takes entries from the watcher that has their panes, and so sees the screen and the user."""
        self._of_peers.update(changes)
        self._stale.update(changes)

    def to_change(self, key: Key) -> Entry:
        """The entry that a user asks to change. Raises LookoutError if that is not for us to do."""
        if (entry := self.published.get(key)) is None:
            raise LookoutError("that agent has gone: see lookout list")
        if entry.elsewhere:
            raise LookoutError("that agent is in another tmux server: name it with -S or -L")
        return entry

    def snooze(self, key: Key, snoozed: bool) -> None:
        entry = self.to_change(key)
        if snoozed and entry.agent.group not in QUEUED_GROUPS:
            raise LookoutError(
                f"{wording.name(entry.agent)} is not in the queue: nothing to snooze"
            )
        self.snoozes.pop(key, None)
        if snoozed:
            self.snoozes[key] = entry.episode
        self._stale.add(key)

    def take_changes(self) -> Changes:
        combined = {key: self._combine(key) for key in self._stale}
        self._stale.clear()
        return apply_changes(self.published, combined)

    def _combine(self, key: Key) -> Entry | None:
        entry = self._own.get(key)
        if (theirs := self._of_peers.get(key)) and not (entry and entry.agent.pane):
            agent = replace(theirs.agent, pane=None, target=None)
            entry = replace(theirs, agent=agent, counted=False, owns_pane=False, elsewhere=True)
        if entry and self.snoozes.get(key) == entry.episode:
            return replace(entry, snoozed=True)
        if entry is None:
            self._own.pop(key, None)
            self._of_peers.pop(key, None)
        if entry or key[0] is None:  # a host that is lost may come back with the same wait
            self.snoozes.pop(key, None)
        return entry

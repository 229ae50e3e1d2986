"""The entries that are published: our own, with other watchers' knowledge and the user's snoozes."""

from msgspec.structs import replace

from tmux_lookout.model.record import Changes, Entry, Group, Key

Snooze = tuple[Group, float | None]
"""The very wait, trouble or turn that was snoozed."""


def _snooze_of(entry: Entry) -> Snooze:
    return entry.agent.group, entry.began


class Picture:
    def __init__(self) -> None:
        self.entries: dict[Key, Entry] = {}
        self.snoozes: dict[Key, Snooze] = {}
        self._own: dict[Key, Entry] = {}
        self._elsewhere: dict[Key, Entry] = {}
        self._stale: set[Key] = set()

    def put(self, key: Key, entry: Entry | None) -> None:
        self._store(self._own, key, entry)

    def overlay(self, changes: Changes) -> None:
        """Takes the word of the watcher that has an agent's pane: it sees the screen and the user."""
        for key, entry in changes.items():
            self._store(self._elsewhere, key, entry)

    def snooze(self, key: Key, snoozed: bool) -> None:
        self.snoozes.pop(key, None)
        if snoozed and key in self.entries:
            self.snoozes[key] = _snooze_of(self.entries[key])
        self._stale.add(key)

    def is_elsewhere(self, key: Key) -> bool:
        return key in self._elsewhere and not self.entries[key].counted

    def take_changes(self) -> Changes:
        changes: Changes = {}
        stale, self._stale = self._stale, set()
        for key in stale:
            entry = self._compose(key)
            if entry != self.entries.get(key):
                changes[key] = entry
                if entry:
                    self.entries[key] = entry
                else:
                    del self.entries[key]
        return changes

    def _store(self, entries: dict[Key, Entry], key: Key, entry: Entry | None) -> None:
        if entry:
            entries[key] = entry
        else:
            entries.pop(key, None)
        self._stale.add(key)

    def _compose(self, key: Key) -> Entry | None:
        entry = self._own.get(key)
        if (theirs := self._elsewhere.get(key)) and not (entry and entry.agent.pane):
            agent = replace(theirs.agent, pane=None, target=None)
            entry = replace(theirs, agent=agent, counted=False, owns_pane=False)
        if entry and self.snoozes.get(key) == _snooze_of(entry):
            return replace(entry, snoozed=True)
        self.snoozes.pop(key, None)
        return entry

"""Decides when an agent alerts: once for each event that lasts unseen, and a burst together."""

import time
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tmux_lookout.model.presence import Presence
from tmux_lookout.model.record import QUEUED_GROUPS, Changes, Entry, Episode, Group, Key, Kind
from tmux_lookout.model.times import CLAIMED_WITHIN

# Alerts that fall due within _BURST of the first go out together, _PAUSE after the last of them.
_BURST, _PAUSE = 1.0, 0.15
_MOST_REMEMBERED = 10_000


class _Pending(NamedTuple):
    entry: Entry
    entered: float
    """By the monotonic clock, so that setting the clock neither loses an alert nor hurries one."""
    entered_at: float


class Schedule:
    """An agent whose event began before `old_before`, when it is first heard of, does not alert."""

    def __init__(self, old_before: float, settled: dict[Key, Episode]) -> None:
        self.settled = settled
        """Each agent's event that has alerted or needs no alert."""
        self._old_before = old_before
        self._pending: dict[Key, _Pending] = {}
        self._put_off: dict[Key, _Pending] = {}
        self._put_off_until = inf
        self._seen_dialogs: dict[Key, str] = {}

    def update(self, changes: Changes, *, first: bool = False) -> None:
        for key, entry in changes.items():
            queue = self._put_off if key in self._put_off else self._pending
            if entry and key in queue and queue[key].entry.episode == entry.episode:
                queue[key] = queue[key]._replace(entry=entry)
                if not entry.snoozed:
                    continue
            queue.pop(key, None)
            if entry is None:
                self._seen_dialogs.pop(key, None)
                if key[0] is None or len(self.settled) > _MOST_REMEMBERED:
                    self.settled.pop(key, None)  # a lost host may come back with the same wait
            elif entry.agent.group not in QUEUED_GROUPS and self._has_settled_turn(key):
                pass  # that turn may come back, as when it is marked unread, and is then no news
            elif not _may_alert(entry) or self._is_old(entry, first):
                self.settled[key] = entry.episode
            elif self.settled.get(key) != entry.episode or self._has_next_dialog(entry):
                self.settled.pop(key, None)
                self._seen_dialogs.pop(key, None)
                self._pending[key] = _Pending(entry, time.monotonic(), time.time())

    def due_in(self, after: float) -> float:
        return min(self._burst_due_at(after) - time.monotonic(), self._put_off_until - time.time())

    def take_due(
        self, after: float, presence: Callable[[Entry], Presence]
    ) -> tuple[list[Entry], list[Entry]]:
        """Those to alert now, and those that the user has seen meanwhile."""
        now = time.monotonic()
        if now >= self._burst_due_at(after):
            due = [key for key, each in self._pending.items() if each.entered + after <= now]
            self._put_off |= {key: self._pending.pop(key) for key in due}
        unseen: list[Entry] = []
        seen: list[Entry] = []
        self._put_off_until = inf
        for key, (entry, _, entered_at) in list(self._put_off.items()):
            acted_at, looking_until = presence(entry)
            if not entry.counted:  # another watcher may be about to find it in one of its panes
                looking_until = entered_at + CLAIMED_WITHIN
            if acted_at < entered_at and time.time() < looking_until:
                self._put_off_until = min(self._put_off_until, looking_until)
                continue
            del self._put_off[key]
            self.settled[key] = entry.episode
            (unseen if acted_at < entered_at else seen).append(entry)
        self._seen_dialogs |= {e.key: e.agent.dialog.id for e in seen if e.agent.dialog}
        return unseen, seen

    def _has_settled_turn(self, key: Key) -> bool:
        group, began = self.settled.get(key, (None, None))
        return group is Group.DONE and began is not None

    def _is_old(self, entry: Entry, first: bool) -> bool:
        may_be_old = first or (entry.agent.host and entry.key not in self.settled)
        return bool(may_be_old) and (entry.began or 0) <= self._old_before

    def _has_next_dialog(self, entry: Entry) -> bool:
        """Several dialogs may follow one another in one wait. To see one is not to see the next."""
        dialog = entry.agent.dialog
        return dialog is not None and self._seen_dialogs.get(entry.key, dialog.id) != dialog.id

    def _burst_due_at(self, after: float) -> float:
        entered = [each.entered for each in self._pending.values()]
        return (
            max((at for at in entered if at <= entered[0] + _BURST), default=inf) + after + _PAUSE
        )


def _may_alert(entry: Entry) -> bool:
    agent = entry.agent
    return agent.group in QUEUED_GROUPS and agent.kind is not Kind.HEADLESS and not entry.snoozed

"""What the user has done in each pane. Only that counts as having seen it."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from math import inf

from tmux_lookout.model.presence import Presence
from tmux_lookout.system import processes
from tmux_lookout.tmux.layout import Client

LEAST_STAY = 1.0
"""A shorter stay in a pane is only passing through."""
LOOKING_FOR = 45.0
"""For this long after their last key, the user is probably still looking."""


@dataclass
class _Stay:
    """One client's present stay in a pane."""

    client: Client
    began: float
    acted_at: float


class Attention:
    """Follows the clients from one reading to the next."""

    def __init__(self, started_at: Callable[[int], float] = processes.started_at) -> None:
        self._started_at = started_at
        self.read_at = 0.0
        self._clients: dict[int, Client] = {}
        self._stays: dict[int, _Stay] = {}
        self._acted_at: dict[str, float] = {}

    def update(self, clients: Iterable[Client], panes: Container[str], now: float) -> None:
        before, self._clients = self._clients, {client.pid: client for client in clients}
        self.presence(now)
        stays, self._stays = self._stays, {}
        for pid, client in self._clients.items():
            if not client.focused:
                continue
            old, stay = before.get(pid), stays.get(pid)
            key_at = 0.0
            if old is None or client.active_at != old.active_at:
                # tmux gives whole seconds, but a new key came after our last reading.
                came_at = 0.0 if old else self._started_at(pid)
                key_at = min(max(client.active_at, self.read_at, came_at), now)
            if stay and now >= stay.began + LEAST_STAY:  # a key that leaves a pane counts there too
                self._note(stay.client.pane, key_at)
            if stay is None or stay.client.pane != client.pane:
                # tmux moves a client when its pane closes, and a script may move a forgotten one.
                # It does not time the keys of a control-mode client such as iTerm2.
                is_in_use = client.is_control or now < client.active_at + LOOKING_FOR
                # Attaching is dated like a key, since we may hear of it after a later event.
                has_moved = is_in_use and old is not None and old.pane in panes
                stay = _Stay(client, now, now if has_moved else 0.0)
            stay.client, stay.acted_at = client, max(stay.acted_at, key_at)
            self._stays[pid] = stay
        self._acted_at = {pane: at for pane, at in self._acted_at.items() if pane in panes}
        self.read_at = now

    def presence(self, now: float) -> dict[str, Presence]:
        """For each pane in which the user is, or has done something."""
        looking: dict[str, float] = {}
        for stay in self._stays.values():
            pane = stay.client.pane
            if now >= stay.began + LEAST_STAY:
                self._note(pane, stay.acted_at)
            looking[pane] = max(looking.get(pane, 0), stay.client.active_at + LOOKING_FOR)
        panes = self._acted_at.keys() | looking.keys()
        return {p: Presence(self._acted_at.get(p, 0.0), looking.get(p, 0.0)) for p in panes}

    def changes_at(self, now: float) -> float:
        """When the next stay will have lasted long enough to count."""
        ends = (stay.began + LEAST_STAY for stay in self._stays.values())
        return min((at for at in ends if at > now), default=inf)

    def _note(self, pane: str, acted_at: float) -> None:
        self._acted_at[pane] = max(self._acted_at.get(pane, 0.0), acted_at)

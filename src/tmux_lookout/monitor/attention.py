"""Which panes the user looks at."""

import os
from collections.abc import Iterable

from tmux_lookout.tmux.layout import Client

GLANCE = 1.0
FORGOTTEN_AFTER = 60.0


class Looking:
    def __init__(self) -> None:
        self.clients: tuple[Client, ...] = ()
        self._since: dict[tuple[int, str], float] = {}
        self._typed_at: dict[str, float] = {}

    @property
    def shown(self) -> set[str]:
        """The active panes, looked at or not."""
        return {client.pane for client in self.clients}

    def update(self, clients: Iterable[Client], now: float) -> None:
        self.clients = tuple(clients)
        views = [
            (client.pid, client.pane)
            for client in self.clients
            if client.focused and now - client.active_at < FORGOTTEN_AFTER + 1  # whole seconds
        ]
        self._since = {view: min(self._since.get(view, now), now) for view in views}

    def from_when(self, pane: str) -> float | None:
        """When the present view of that pane counts as a look; None if it is not in view."""
        began = [since for (_, viewed), since in self._since.items() if viewed == pane]
        return min(began) + GLANCE if began else None

    def poll_typing(self, now: float) -> tuple[bool, bool]:
        """Whether somebody has begun to type since the last poll, and may be typing still.

        tmux has no hook for typing, and asking it takes a process. A terminal's access time
        tells as much for one system call, though Linux moves it only once in 8 s.
        """
        before, self._typed_at = self._typed_at, {}
        for client in self.clients:
            try:
                self._typed_at[client.tty] = os.stat(client.tty).st_atime
            except OSError:
                continue
        began = any(before.get(tty, at) != at for tty, at in self._typed_at.items())
        return began, any(now - at < 10 for at in self._typed_at.values())

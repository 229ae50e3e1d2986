"""How the watcher reads tmux, whose hooks tell it of nearly every change."""

import time
from collections.abc import Callable

from tmux_lookout.model.times import PRESUMED_STOPPED_AFTER
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.tmux import layout, wiring
from tmux_lookout.tmux.layout import Client, Layout
from tmux_lookout.tmux.server import Server, set_variable
from tmux_lookout.tmux.variables import FRESH_UNTIL, STEADY

_STEADY_AFTER = 20


def sign_of_life() -> tuple[str, str]:
    return FRESH_UNTIL, str(int(time.time() + PRESUMED_STOPPED_AFTER))


class HookedReader(TmuxReader):
    """Calls `on_disturbed` when it finds our wiring changed."""

    has_hooks = True

    def __init__(self, server: Server, on_disturbed: Callable[[], None]) -> None:
        super().__init__(server)
        self._on_disturbed = on_disturbed
        self._wiring: list[str] = []
        self._steady_at = time.monotonic() + _STEADY_AFTER

    def layout(self, known: Layout | None = None) -> Layout:
        """With the `known` one, it takes one cheap call, which also gives a sign of life."""
        if known and known.outline:
            alive = [set_variable(*sign_of_life())]
            if time.monotonic() > self._steady_at:
                alive.append(set_variable(STEADY, "1"))
            outline, clients, fingerprint = layout.read_outline(
                self.server, *alive, wiring.FINGERPRINT
            )
            if fingerprint != self._wiring:
                self._wiring = fingerprint
                self._on_disturbed()
            if outline == known.outline:
                return known._replace(clients=clients)
        return layout.read(self.server)

    def clients(self) -> tuple[Client, ...]:
        return layout.read_clients(self.server)

"""Keeps a steady flood of small news from costing a steady share of a core."""

import time

_EVERY = 2.0
_AT_ONCE = 15


class Pacer:
    """Lets a run of turns go at once, and after that one every 2 s, until there is a lull."""

    def __init__(self) -> None:
        self._paid_until = 0.0

    @property
    def due_in(self) -> float:
        return self._paid_until - _EVERY * _AT_ONCE - time.monotonic()

    def take_turn(self) -> bool:
        if self.due_in > 0:
            return False
        self._paid_until = max(self._paid_until, time.monotonic()) + _EVERY
        return True

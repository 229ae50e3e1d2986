"""When the monitor's loop wakes: for a hint, for a tick, or for a full pass."""

import queue
import time
from collections.abc import Callable

from tmux_lookout.model.times import FULL_PASS
from tmux_lookout.system import ttys
from tmux_lookout.system.stat_watch import StatWatch

TICK = 0.9
"""How often the few things that give no event are polled."""
_CALM_AFTER = ttys.TIME_STEP + 2
_CLOCK_JUMP = 5.0


class Timer:
    """Once nothing has happened for a while, a StatWatch stands in for the ticks, which is cheaper."""

    def __init__(self) -> None:
        self.hints: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._stand_in: StatWatch | None = None
        self._calm_at = time.monotonic() + _CALM_AFTER
        self._next_tick = self._next_pass = 0.0
        self._clock_offset = time.time() - time.monotonic()

    def wait(self, timeout: float, calm_pause: float) -> list[Callable[[], object]]:
        """The hints that have come. Empty at the time-out, or when a tick is due."""
        deadline = time.monotonic() + timeout
        while True:
            try:
                first = self.hints.get(
                    timeout=max(min(deadline, self._next_tick) - time.monotonic(), 0)
                )
            except queue.Empty:
                now = time.monotonic()
                if not self._is_calm() or now >= min(deadline, self._next_pass):
                    return []
                self._next_tick = min(now + calm_pause, self._next_pass)
            else:
                self._end_calm()
                return [first, *(self.hints.get_nowait() for _ in range(self.hints.qsize()))]

    def take_tick(self, stand_in: Callable[[], StatWatch | None]) -> bool:
        """The stand-in is made before the tick reads anything, so that no change falls in between."""
        if (now := time.monotonic()) < self._next_tick:
            return False
        self._next_tick = now + TICK
        self._stand_in = stand_in() if now >= self._calm_at else None
        return True

    def take_full_pass(self) -> bool:
        if is_due := time.monotonic() >= self._next_pass:
            self._next_pass = time.monotonic() + FULL_PASS
        return is_due

    def take_clock_jump(self) -> float:
        """Seconds that the machine has slept, or by which its clock was set; mostly 0."""
        if jump := self._clock_jump():
            self._clock_offset += jump
            self._stand_in, self._next_tick, self._next_pass = None, 0.0, 0.0
        return jump

    def _clock_jump(self) -> float:
        jump = time.time() - time.monotonic() - self._clock_offset
        return jump if abs(jump) > _CLOCK_JUMP else 0.0

    def _is_calm(self) -> bool:
        if self._stand_in and (self._stand_in.has_changed() or self._clock_jump()):
            self._end_calm()
        return self._stand_in is not None

    def _end_calm(self) -> None:
        self._stand_in, self._calm_at = None, time.monotonic() + _CALM_AFTER

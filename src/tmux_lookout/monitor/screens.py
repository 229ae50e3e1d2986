"""Captures the panes that adapters ask for, on a thread of its own so that no wait is held up."""

import queue
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

from tmux_lookout.adapters.base import Screen
from tmux_lookout.system.ttys import may_have_output
from tmux_lookout.tmux import panes
from tmux_lookout.tmux.layout import Pane
from tmux_lookout.tmux.server import Server, TmuxError

# A program's files can tell of a dialog up to 570 ms before it is drawn.
_DRAWN_WITHIN = 0.7
_FIRST_FOR, _FIRST_EVERY = 2 * _DRAWN_WITHIN, 0.04
_OFTEN_EVERY = 0.25


@dataclass(slots=True, eq=False)
class Reading:
    """The time for which one agent's screen is wanted."""

    pid: int
    pane: Pane
    began: float = 0.0
    outdated: Screen | None = None
    """What the pane showed during the reading just before, and may still show."""
    captured_at: float = 0.0
    screen: Screen | None = None


Capture = tuple[Reading, Screen | None]


def capture(server: Server, readings: Sequence[Reading]) -> list[Capture]:
    try:
        texts = panes.capture(server, *(each.pane.id for each in readings))
    except TmuxError:  # a pane has closed, which must not cost the others their capture
        if len(readings) == 1:
            return [(readings[0], None)]
        half = len(readings) // 2
        return capture(server, readings[:half]) + capture(server, readings[half:])
    return [(r, Screen(text, r.pane.columns)) for r, text in zip(readings, texts, strict=False)]


class Screens:
    """Captures often at first, then at each tick. `deliver` is called on the other thread."""

    def __init__(self, server: Server, deliver: Callable[[list[Capture]], None]) -> None:
        self._server = server
        self._deliver = deliver
        self._readings: dict[int, Reading] = {}
        self._new: set[Reading] = set()
        self._often: set[Reading] = set()
        self._ended: dict[int, tuple[Screen | None, float]] = {}
        self._is_capturing = False
        self._next_capture = self._next_often = 0.0
        self._orders: queue.SimpleQueue[list[Reading] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def due_at(self) -> float:
        if self._is_capturing:
            return inf
        return min(
            self._next_capture if self._new else inf, self._next_often if self._often else inf
        )

    @property
    def has_readings(self) -> bool:
        return bool(self._readings)

    @property
    def ttys(self) -> list[str]:
        return [reading.pane.tty for reading in self._readings.values()]

    @property
    def unread(self) -> bool:
        """Whether a first capture is still to come."""
        return any(reading.screen is None for reading in self._new)

    def follow(self, pid: int, pane: Pane | None, now: float, *, often: bool = False) -> None:
        """Captures that pane for that agent from now on; with None, no longer."""
        reading = self._readings.get(pid)
        if reading:
            self._often.discard(reading)
        if reading and pane and reading.pane.id == pane.id:
            if reading.pane.columns != pane.columns:
                reading.captured_at = 0.0
            reading.pane = pane
            self._often.update([reading] * often)
            return
        if reading:
            self._new.discard(self._readings.pop(pid))
            self._ended[pid] = reading.screen, now
        if pane:
            outdated, ended_at = self._ended.pop(pid, (None, 0.0))
            reading = Reading(pid, pane, now, outdated if now - ended_at < _DRAWN_WITHIN else None)
            self._readings[pid] = reading
            self._new.add(reading)
            self._often.update([reading] * often)
            self._next_capture = now + _FIRST_EVERY / 2  # tmux is drawing the wait itself just now

    def poll(self, now: float, *, everyone: bool) -> None:
        if everyone:
            self._ended = {p: e for p, e in self._ended.items() if now - e[1] < _DRAWN_WITHIN}
        if self._is_capturing or not (everyone or now >= self.due_at):
            return
        wanted = {*self._readings.values()} if everyone else self._new
        if everyone or now >= self._next_often:
            wanted, self._next_often = wanted | self._often, now + _OFTEN_EVERY
        readings = [each for each in wanted if may_have_output(each.pane.tty, each.captured_at)]
        self._new = {each for each in self._new if 0 <= now - each.began < _FIRST_FOR}
        self._next_capture = now + _FIRST_EVERY
        for reading in readings:
            reading.captured_at = now
        if readings:
            self._is_capturing = True
            self._orders.put(readings)

    def take(self, captures: list[Capture], now: float) -> dict[int, Screen | None]:
        """Of what `deliver` was given, the screens that have changed, by pid."""
        self._is_capturing = False
        changed = {}
        for reading, screen in captures:
            if self._readings.get(reading.pid) is not reading or screen == reading.screen:
                continue
            if screen == reading.outdated and now - reading.began < _DRAWN_WITHIN:
                reading.captured_at = 0.0
            else:
                changed[reading.pid] = reading.screen = screen
        return changed

    def close(self) -> None:
        self._orders.put(None)

    def _work(self) -> None:
        while readings := self._orders.get():
            captures: list[Capture] = []
            try:
                captures = capture(self._server, readings)
            finally:
                self._deliver(captures)

"""Reads the panes of waiting agents, on a thread of its own so that no wait is held up."""

import queue
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tmux_lookout.adapters.claude.dialog import Screen, read_screen
from tmux_lookout.system.ttys import may_have_output
from tmux_lookout.tmux.layout import Pane
from tmux_lookout.tmux.server import Server, TmuxError

# The pid file changes up to 570 ms before the dialog is drawn.
_DRAWN_WITHIN = 0.7
_EAGER_FOR = 1.5
_EAGER_EVERY = 0.04


@dataclass(slots=True, eq=False)
class Wait:
    pid: int
    pane: Pane
    began: float = 0.0
    old_text: str | None = None
    """What the pane showed during the wait just before, and may still show."""
    captured_at: float = 0.0
    text: str | None = None


Capture = tuple[Wait, str | None, Screen | None]


def capture(server: Server, waits: Sequence[Wait]) -> list[Capture]:
    try:
        answers = server.ask(*(("capture-pane", "-p", "-t", wait.pane.id) for wait in waits))
    except TmuxError:  # one has died, which must not cost the others their turn
        if len(waits) == 1:
            return [(waits[0], None, None)]
        half = len(waits) // 2
        return capture(server, waits[:half]) + capture(server, waits[half:])
    texts = ("\n".join(lines) for lines in answers)
    return [
        (wait, text, None if text == wait.text else read_screen(text, wait.pane.columns))
        for wait, text in zip(waits, texts, strict=False)
    ]


class Screens:
    """Decides when to capture. `deliver` is called on the other thread, to hand over to `take`."""

    def __init__(self, server: Server, deliver: Callable[[list[Capture]], None]) -> None:
        self._server = server
        self._deliver = deliver
        self._waits: dict[int, Wait] = {}
        self._eager: set[Wait] = set()
        self._ended: dict[int, tuple[str | None, float]] = {}
        self._busy = False
        self._next_eager = 0.0
        self._orders: queue.SimpleQueue[list[Wait] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def due_at(self) -> float:
        return self._next_eager if self._eager and not self._busy else float("inf")

    @property
    def has_waits(self) -> bool:
        return bool(self._waits)

    @property
    def ttys(self) -> list[str]:
        return [wait.pane.tty for wait in self._waits.values()]

    @property
    def unread(self) -> bool:
        """Whether a first capture is still to come."""
        return any(wait.text is None for wait in self._eager)

    def begin(self, pid: int, pane: Pane, now: float) -> None:
        if (wait := self._waits.get(pid)) and wait.pane.id == pane.id:
            if wait.pane.columns != pane.columns:
                wait.text, wait.captured_at = None, 0.0
            wait.pane = pane
            return
        old_text, ended_at = self._ended.pop(pid, (None, 0.0))
        old_text = old_text if now - ended_at < _DRAWN_WITHIN else None
        self.end(pid, now)
        wait = self._waits[pid] = Wait(pid, pane, now, old_text)
        self._eager.add(wait)
        # Leave tmux alone while it draws the wait itself.
        self._next_eager = now + _EAGER_EVERY / 2

    def end(self, pid: int, now: float) -> None:
        if wait := self._waits.pop(pid, None):
            self._eager.discard(wait)
            self._ended[pid] = wait.text, now

    def poll(self, now: float, *, everyone: bool) -> None:
        if everyone:
            self._ended = {p: e for p, e in self._ended.items() if now - e[1] < _DRAWN_WITHIN}
        if self._busy or not (everyone or now >= self.due_at):
            return
        waits = [w for w in (self._waits.values() if everyone else self._eager) if _may_differ(w)]
        self._eager = {wait for wait in self._eager if 0 <= now - wait.began < _EAGER_FOR}
        self._next_eager = now + _EAGER_EVERY
        for wait in waits:
            wait.captured_at = now
        if waits:
            self._busy = True
            self._orders.put(waits)

    def take(self, captures: list[Capture], now: float) -> dict[int, Screen | None]:
        """The screens that are news, by pid."""
        self._busy = False
        news = {}
        for wait, text, screen in captures:
            if self._waits.get(wait.pid) is not wait or text == wait.text:
                continue
            if text == wait.old_text and now - wait.began < _DRAWN_WITHIN:
                wait.captured_at = 0.0
                continue
            wait.text = text
            news[wait.pid] = screen
        return news

    def close(self) -> None:
        self._orders.put(None)

    def _work(self) -> None:
        while waits := self._orders.get():
            captures: list[Capture] = []
            try:
                captures = capture(self._server, waits)
            finally:
                self._deliver(captures)


def _may_differ(wait: Wait) -> bool:
    return may_have_output(wait.pane.tty, wait.captured_at)

"""The pane of an agent on this machine, while one `show`, `answer` or `send` has it to itself."""

import contextlib
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tmux_lookout import adapters
from tmux_lookout.adapters.answering import Answering, Reading
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.record import Entry
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import enlarging, layout, panes
from tmux_lookout.tmux.server import Server

PATIENCE = 5.0
POLL_EVERY = 0.03
SIZES = ((320, 200), (2100, 700))
"""Tried in turn for a dialog that does not fit. The second is slow to draw."""
SCREEN_ONLY = ("its state is known only from its screen", "go there with `lookout jump`")
_NAME_COMPARED = 30
_TYPED_WITHIN = 3
_SETTLES_WITHIN, _GIVE_UP_AFTER = 0.1, 1.5
T = TypeVar("T")


def answering_for(server: Server, entry: Entry) -> Answering:
    def look() -> View:
        if not entry.agent.pane:
            return View()
        view = panes.view(server, entry.agent.pane)
        return View(title=view.title, screen=Screen("\n".join(view.lines), view.columns))

    adapter = adapters.installed().get(entry.agent.program or "")
    if adapter is None or adapter.answering is None:
        raise Refused("lookout cannot read this program's dialogs or prompt")
    return adapter.answering(entry, look)


@contextlib.contextmanager
def held(server: Server, entry: Entry) -> Iterator["AgentPane"]:
    """Waits for any other lookout to be done with the pane. Afterwards it has its old size."""
    answering = answering_for(server, entry)
    if not entry.agent.pane:
        raise Refused("it has no pane in this tmux server", "go there with `lookout jump`")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(panes.view(server, entry.agent.pane).tty))
        except OSError as error:
            raise Refused("its pane has no terminal that lookout can open", "look at it") from error
        pane = AgentPane(server, entry, answering)
        stack.callback(pane.shrink)
        yield pane


class AgentPane:
    """Reads it, types in it, and enlarges it. It is an `adapters.answering.Keyboard`."""

    def __init__(self, server: Server, entry: Entry, answering: Answering) -> None:
        self.entry, self.answering = entry, answering
        self.is_wanted: Callable[[], bool] = lambda: True
        self.has_typed = False
        self._server, self._stack, self._id = server, contextlib.ExitStack(), entry.agent.pane or ""
        self._wait = answering.current_wait()
        self._resize: enlarging.Resize | None = None

    @property
    def is_same_wait(self) -> bool:
        return self.answering.current_wait() == self._wait

    def view(self, *, colours: bool = False) -> panes.View:
        if not self.is_wanted():
            raise Refused("reading it was called off", "try again")
        return panes.view(self._server, self._id, colours=colours)

    def read(self, view: panes.View | None = None) -> Reading | None:
        view = view or self.view()
        return self.answering.read("\n".join(view.lines), view.columns)

    def obstacle(self, view: panes.View) -> tuple[str, ...]:
        """Why the pane is to be left alone just now, whatever it shows."""
        if not self.answering.is_certain:
            return SCREEN_ONLY
        if not view.obstacle and self._is_typed_in():
            return "someone is typing in its pane", "try again in a few seconds"
        return tuple(view.obstacle or ())

    def has_name_in_title(self) -> bool:
        name = self.entry.agent.name
        title = re.sub(r"^\W ", "", self.view().title)  # it may start with a spinner
        return bool(name) and title[:_NAME_COMPARED] == (name or "")[:_NAME_COMPARED]

    def enlarge(self, size: tuple[int, int]) -> str:
        """Returns what the pane shows until the program has redrawn it."""
        if self._resize is None:
            self._resize = self._stack.enter_context(enlarging.own_window(self._server, self._id))
        return "\n".join(self._resize(*size))

    def shrink(self) -> None:
        """Puts it back in its place, if it is enlarged."""
        self._resize = None
        self._stack.close()

    def read_enlarged(self, wanted: str | None = None) -> Reading | None:
        """The dialog in the first size that it fits, or else the last. `wanted` is its expected id."""
        reading = None
        for size in SIZES:
            stale = self.answering.read(self.enlarge(size), size[0])
            reading = self._read_settled(wanted, stale)
            if reading is None or (reading.shown.id == wanted if wanted else reading.fits):
                break
        return reading

    def press(self, key: str) -> None:
        self._note(panes.send_key(self._server, self._id, key))

    def paste(self, pieces: Sequence[str]) -> None:
        self._note(panes.paste(self._server, self._id, pieces))

    def until(self, test: Callable[[str, int], T | None], *, colours: bool = False) -> T:
        for _ in polls(PATIENCE):
            view = self.view(colours=colours)
            if not self.is_same_wait:
                break
            if result := test("\n".join(view.lines), view.columns):
                return result
        raise self.failure("its dialog did not react as expected", "look at its pane")

    def failure(self, reason: str, *cure: str) -> LookoutError:
        """A refusal only as long as nothing has been typed."""
        refusal = Refused(reason, *cure)
        return LookoutError(f"stopped halfway, as {refusal}") if self.has_typed else refusal

    def _note(self, obstacle: panes.Obstacle | None) -> None:
        if obstacle:
            raise self.failure(*obstacle)
        self.has_typed = True

    def _read_settled(self, wanted: str | None, stale: Reading | None) -> Reading | None:
        """Waits until it is drawn for the new size, which may take the program several frames.

        Until then tmux fills the new rows from the history, which can read as a whole dialog.
        """
        reading, since = None, time.monotonic()
        for now in polls(PATIENCE):
            view = self.view()
            before, reading = reading, self.read(view)
            is_filled = any(len(line) >= view.columns for line in view.lines)
            if reading != before or not (reading.is_redrawn if reading else is_filled):
                since = now
            elif reading and reading.shown.id == wanted:
                return reading
            elif reading is None or reading == stale or (wanted and reading.fits):
                if now > since + _GIVE_UP_AFTER:
                    return reading
            elif now > since + (_SETTLES_WITHIN if reading.fits else 4 * _SETTLES_WITHIN):
                return reading
            if not self.is_same_wait:
                break
        return None

    def _is_typed_in(self) -> bool:
        clients = sorted(layout.read_clients(self._server), key=lambda client: client.active_at)
        # In a popup, the latest keys were meant for us and not for the pane under it.
        if "TMUX" in os.environ and "TMUX_PANE" not in os.environ and os.isatty(0):
            clients = clients[:-1]
        recently = time.time() - _TYPED_WITHIN
        return any(
            c.pane == self._id and c.active_at > max(c.created_at, recently) for c in clients
        )


def polls(seconds: float) -> Iterator[float]:
    """Gives the time at once, and again after each short pause, until `seconds` have passed."""
    deadline = time.monotonic() + seconds
    while True:
        yield (now := time.monotonic())
        if now > deadline:
            return
        time.sleep(POLL_EVERY)

"""Works every simulated agent's pane from one process, through the pane's terminal device."""

import contextlib
import os
import re
import select
import tty
from collections.abc import Callable, Mapping

from tmux_lookout.demo.actor import Actor

_TICK = 0.1
_KEY = re.compile(r"\x1b\[[0-9;]*.|.", re.DOTALL)


class Puppets:
    def __init__(self, actors_by_tty: Mapping[str, Actor]) -> None:
        self._actors: dict[int, Actor] = {}
        self._drawn: dict[int, tuple[os.terminal_size, str]] = {}
        for path, actor in actors_by_tty.items():
            terminal = os.open(path, os.O_RDWR | os.O_NOCTTY)
            tty.setraw(terminal)
            self._actors[terminal] = actor
        self._step(0)

    def play(self, goes_on: Callable[[], bool]) -> None:
        while goes_on():
            self._step(_TICK)

    def close(self) -> None:
        for terminal in self._actors:
            os.close(terminal)

    def _step(self, timeout: float) -> None:
        typed_in, _, _ = select.select(self._actors, [], [], timeout)
        for terminal, actor in list(self._actors.items()):
            try:
                if terminal in typed_in:
                    for key in _KEY.findall(os.read(terminal, 1024).decode(errors="replace")):
                        actor.press(key)
                actor.tick()
                self._draw(terminal, actor)
            except OSError:  # the user has closed its pane, which shows as a crash
                del self._actors[terminal]
                with contextlib.suppress(OSError):
                    os.close(terminal)

    def _draw(self, terminal: int, actor: Actor) -> None:
        size = os.get_terminal_size(terminal)
        frame = actor.frame(*size)
        if self._drawn.get(terminal) != (size, frame):
            self._drawn[terminal] = size, frame
            os.write(terminal, frame.encode())

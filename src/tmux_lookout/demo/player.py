"""Runs every simulated agent from one process."""

import contextlib
import os
import re
import select
import tty
from collections.abc import Callable, Mapping

from tmux_lookout.adapters.claude.simulator import ScriptedAgent

_TICK = 0.1
_KEY = re.compile(r"\x1b\[[0-9;]*.|.", re.DOTALL)


class Player:
    """Reads the keys and draws the screen of each agent through its pane's terminal device."""

    def __init__(self, agents_by_tty: Mapping[str, ScriptedAgent]) -> None:
        self._agents: dict[int, ScriptedAgent] = {}
        self._drawn: dict[int, tuple[os.terminal_size, str]] = {}
        for path, agent in agents_by_tty.items():
            terminal = os.open(path, os.O_RDWR | os.O_NOCTTY)
            tty.setraw(terminal)
            self._agents[terminal] = agent
        self._step(0)

    def play(self, goes_on: Callable[[], bool]) -> None:
        while goes_on():
            self._step(_TICK)

    def close(self) -> None:
        for terminal in self._agents:
            os.close(terminal)

    def _step(self, timeout: float) -> None:
        typed_in, _, _ = select.select(self._agents, [], [], timeout)
        for terminal, agent in list(self._agents.items()):
            try:
                if terminal in typed_in:
                    for key in _KEY.findall(os.read(terminal, 1024).decode(errors="replace")):
                        agent.press(key)
                agent.tick()
                self._draw(terminal, agent)
            except OSError:  # the user has closed its pane, which shows as a crash
                del self._agents[terminal]
                with contextlib.suppress(OSError):
                    os.close(terminal)

    def _draw(self, terminal: int, agent: ScriptedAgent) -> None:
        size = os.get_terminal_size(terminal)
        frame = agent.frame(*size)
        if self._drawn.get(terminal) != (size, frame):
            self._drawn[terminal] = size, frame
            os.write(terminal, frame.encode())

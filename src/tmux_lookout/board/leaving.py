"""Keeps a held key, or the rest of a word, from going on to a waiting agent as the board leaves."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial

from tmux_lookout.board.intent import PAUSE
from tmux_lookout.model.record import Agent, Group


class Leaving:
    """A jump or a quit. It happens at once if that is safe, and else when its key has rested."""

    def __init__(self) -> None:
        self.pane_beneath: str | None = None
        self.tmux_can_hold = False
        self.key: str | None = None
        """The key that has yet to rest."""
        self.due_at = 0.0
        self._act: Callable[[], object] = lambda: None

    def jump(self, to: Agent, act: Callable[[bool], object]) -> None:
        """`act` is told whether to have tmux drop the repeats of Enter."""
        if to.group is Group.WAITING and not self.tmux_can_hold:
            self._postpone("enter", partial(act, False))
        else:
            act(to.group is Group.WAITING)

    def quit(self, key: str, everyone: Iterable[Agent], act: Callable[[], object]) -> None:
        # A shell that started us as a job gets the terminal back.
        pane_closes = "TMUX" in os.environ and os.getpgrp() == os.getsid(0)
        waits = (a.pane for a in everyone if a.group is Group.WAITING and not a.host)
        if pane_closes and any(self.pane_beneath in (None, pane) for pane in waits):
            self._postpone(key, act)
        else:
            act()

    def is_repeat(self, key: str, at: float) -> bool:
        """A repeat starts the wait again, and any other key calls it off."""
        self.key, self.due_at = key if key == self.key else None, at + PAUSE
        return self.key is not None

    def act_if_due(self, now: float) -> bool:
        if now >= self.due_at:
            self.key = None
            self._act()
        return self.key is None

    def _postpone(self, key: str, act: Callable[[], object]) -> None:
        self.key, self.due_at, self._act = key, time.monotonic() + PAUSE, act

"""Keeps a held key, or the rest of a word, from going on to a waiting agent as the board leaves."""

import os
import time
from collections.abc import Callable, Iterable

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
        self._act: Callable[[bool], object] = bool

    def jump(self, to: Agent, act: Callable[[bool], object]) -> None:
        """`act` is told whether to have tmux hold the keys."""
        self._leave("enter", act, to.group is Group.WAITING, self.tmux_can_hold)

    def quit(self, key: str, everyone: Iterable[Agent], act: Callable[[bool], object]) -> None:
        # A shell that started us as a job gets the terminal back.
        pane_closes = "TMUX" in os.environ and os.getpgrp() == os.getsid(0)
        waits = (a.pane for a in everyone if a.group is Group.WAITING and not a.host)
        is_risky = pane_closes and any(self.pane_beneath in (None, pane) for pane in waits)
        # Escape would end tmux's hold, and without a popup the next pane may well be a shell.
        can_hold = self.tmux_can_hold and key != "escape" and self.pane_beneath is not None
        self._leave(key, act, is_risky, can_hold)

    def is_repeat(self, key: str, at: float) -> bool:
        """A repeat starts the wait again, and any other key calls it off."""
        self.key, self.due_at = key if key == self.key else None, at + PAUSE
        return self.key is not None

    def act_if_due(self, now: float) -> None:
        if self.key and now >= self.due_at:
            self.key = None
            self._act(False)

    def _leave(
        self, key: str, act: Callable[[bool], object], is_risky: bool, can_hold: bool
    ) -> None:
        if is_risky and not can_hold:
            self.key, self.due_at, self._act = key, time.monotonic() + PAUSE, act
        else:
            act(is_risky)

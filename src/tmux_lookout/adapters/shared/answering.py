"""Answers and prompts for a program that has a `ProcessSession`."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from tmux_lookout.adapters.answering import InputBox, Keyboard, Reading
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.shared.session import ProcessSession
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.record import AT_PROMPT
from tmux_lookout.system.processes import Condition


class SessionAnswering(ABC):
    """See `adapters.answering.Answering`. Each question is put to the session, on a fresh view."""

    is_certain = True
    drops_keys_for = 0.0
    paste_lasts = 0.0
    rows_for_lines = 12

    def __init__(self, session: ProcessSession, look: Callable[[], View]) -> None:
        self.session = session
        self._look = look

    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        """Enough where one key gives each answer."""
        return shown.options_for(choice)[0].key

    @abstractmethod
    def input_box(self, screen: str, columns: int) -> InputBox | None: ...

    @abstractmethod
    def pastes_for(self, text: str, *, raw: bool) -> list[str]: ...

    def current_wait(self) -> object | None:
        return self.session.wait if self._observe(self._look()) else None

    def read(self, screen: str, columns: int) -> Reading | None:
        is_running = self._observe(self._look()._replace(screen=Screen(screen, columns)))
        drawn, wait = self.session.drawn, self.session.wait
        return drawn.as_reading(wait) if is_running and drawn and wait else None

    def is_at_prompt(self) -> bool:
        return self._observe(self._look()) and self.session.memory.state in AT_PROMPT

    def has_gone_on(self, since: float) -> bool | None:
        is_at_prompt, prompted_at = self.is_at_prompt(), self.session.prompted_at()
        if prompted_at is None:
            return None if is_at_prompt else True
        return prompted_at >= since

    def last_message(self) -> str:
        self._observe(self._look())
        return self.session.last_message()

    def _observe(self, view: View) -> bool:
        """False if it has ended or is stopped, for then its pane's keys go to a shell."""
        if self.session.process.condition(may_be_reused=True) is not Condition.RUNNING:
            return False
        self.session.observe(view, time.time())
        return True

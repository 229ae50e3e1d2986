"""Tells how a turn ended where the thread is not known."""

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.codex.rollout import Turn
from tmux_lookout.adapters.codex.screen import Ending
from tmux_lookout.adapters.shared.session import Memory
from tmux_lookout.model.call import ink
from tmux_lookout.model.record import State

_ENDED_WITHIN = 10.0
_COMPARED_CHARS = 60


class ScreenEndings:
    """Goes by the screen. The threads that it may be only tell whether any turn has ended at all.

    That matters as the title also spins while a resumed thread starts its MCP servers.
    """

    def __init__(self, memory: Memory, started: float) -> None:
        self.latest: Ending | None = None
        """How the screen ended when it was last seen at rest."""
        self._memory, self._started = memory, started

    def status(
        self, ending: Ending | None, turns: list[Turn], now: float, *, was_busy: bool
    ) -> Status:
        before = None if was_busy else self.latest
        self.latest = ending = ending or before
        if ending is None and self._memory.state is State.FAILED:
            return Status(State.FAILED)
        ending = ending or Ending()
        if ending.failure:
            return Status(State.FAILED, reason=ending.failure)
        finished_at = 0.0 if was_busy else self._memory.finished_at
        # A turn can be over before its spinner is seen.
        if was_busy or (before and _end_of(before) != _end_of(ending)):
            recently = max(now - _ENDED_WITHIN, self._started)
            ends = [each.ended_at for each in turns if each.is_done and each.ended_at > recently]
            finished_at = max(ends, default=now if ending.words and not turns else finished_at)
        finished_at = 0.0 if ending.is_interrupted else finished_at
        return Status(
            State.IDLE_REPL, finished_at or None, finished_at=finished_at, last_words=ending.words
        )


def _end_of(ending: Ending) -> str:
    return ink(ending.words)[-_COMPARED_CHARS:]

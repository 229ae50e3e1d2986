"""The wake-ups that a conversation has scheduled, as `/loop` does."""

import contextlib
from datetime import datetime
from typing import Any, NamedTuple

from tmux_lookout.model.times import YEAR_3000

WAKE_TOOL, DELETE_TOOL = "ScheduleWakeup", "CronDelete"
_MAX_TIMERS = 64


class Timer(NamedTuple):
    set_at: float
    due_at: float
    repeats: bool = False


class Timers:
    """Follows the results of the tools that set timers, and the rows that tell of their ticks."""

    def __init__(self) -> None:
        self.pending: dict[str, Timer] = {}
        self.stopped_at = 0.0
        """When the agent last cancelled one."""

    def take_result(self, tool: str | None, result: Any, at: float) -> None:
        match result:
            case {"scheduledFor": int() | float() as due}:
                self._put(WAKE_TOOL, due, at)
            case {"id": str(name), "nextFireAt": int() | float() as due}:
                self._put(name, due, at, repeats=result.get("recurring") is True)
            case {"id": str(name)} if tool == DELETE_TOOL:
                self._put(name, 0, at)

    def take_tick(self, row: dict[str, Any], at: float) -> None:
        name, cron = str(row.get("taskId")), str(row.get("cron"))
        known = self.pending.pop(name, None)
        if known is None and row.get("taskKind") == "loop":
            self.pending.pop(WAKE_TOOL, None)
        # With its start out of our sight: a task that runs once names its day and month.
        elif known.repeats if known else cron.split()[2:4] == ["*", "*"]:
            self._put(name, _next_tick(cron, at) * 1000, at, repeats=True)

    def _put(self, name: str, due_ms: float, at: float, *, repeats: bool = False) -> None:
        if not 0 < due_ms < YEAR_3000 * 1000:
            self.pending.pop(name, None)
            self.stopped_at = at
        elif name in self.pending or len(self.pending) < _MAX_TIMERS:
            self.pending[name] = Timer(at, due_ms / 1000, repeats)


def _next_tick(cron: str, ticked_at: float) -> float:
    """Claude Code makes each tick of a task late by the same amount. 0 if there is none."""
    from cronsim import CronSim, CronSimError  # few conversations need it

    with contextlib.suppress(CronSimError, StopIteration):
        moment = datetime.fromtimestamp(int(ticked_at) + 1)
        last, following = (next(CronSim(cron[:200], moment, reverse=r)) for r in (True, False))
        return following.timestamp() + ticked_at - last.timestamp()
    return 0

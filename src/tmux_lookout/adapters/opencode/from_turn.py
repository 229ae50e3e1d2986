"""The state of an agent whose session is known.

No file says that a permission was given, so the screen decides while a call may be asking.
"""

from msgspec.structs import replace

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.opencode import calls
from tmux_lookout.adapters.opencode.log import Run
from tmux_lookout.adapters.opencode.screen import Page
from tmux_lookout.adapters.opencode.turn import Phase, Turn
from tmux_lookout.model.record import State

DRAWN_WITHIN = 2.0
_NEXT_STEP_WITHIN = 1.0


def may_wait(turn: Turn, run: Run | None) -> bool:
    # Repeated failures, and a subagent in the background, ask with no call that is known to.
    has_no_call = (
        run and run.asked_at > turn.since and (run.asked_for == "doom_loop" or turn.is_over)
    )
    return bool(turn.asking or has_no_call)


class TurnStates:
    """Follows the turns of one agent."""

    def __init__(self) -> None:
        self._box_seen_at = self._last_step_at = 0.0

    def status(self, turn: Turn, asked_at: float, page: Page | None, now: float) -> Status:
        """Where no dialog is understood: it may not be drawn yet, or be covered or reworded."""
        if page and page.box:
            self._box_seen_at = now
            if not page.box.is_busy and self.is_overdue(turn, now):
                self._last_step_at = turn.since
        if turn.phase is Phase.FINISHED:
            words = turn.words
            return Status(State.IDLE_REPL, turn.since, finished_at=turn.since, last_words=words)
        if turn.phase is Phase.FAILED:
            return Status(State.FAILED, turn.since, turn.failure)
        if turn.is_over or turn.since == self._last_step_at:
            return Status(State.IDLE_REPL, turn.since)
        if wait := self._wait(turn, asked_at, page):
            return wait
        working = Status(State.GENERATING, turn.since, progress_at=turn.progress_at)
        for each in turn.calls:
            if each.part.tool == "bash" and each in turn.asking:  # it has not started
                continue
            call, since = calls.describe(each.part), each.began_at
            return replace(working, state=State.EXECUTING_TOOL, since=since, call=call)
        if turn.phase is Phase.BETWEEN_STEPS and not self.is_overdue(turn, now):
            return replace(working, changes_at=turn.since + _NEXT_STEP_WITHIN)
        return working

    def is_overdue(self, turn: Turn, now: float) -> bool:
        """Whether the next step is so late that the turn may have ended without a row."""
        is_late = turn.phase is Phase.BETWEEN_STEPS and now >= turn.since + _NEXT_STEP_WITHIN
        return is_late and turn.since != self._last_step_at

    def _wait(self, turn: Turn, asked_at: float, page: Page | None) -> Status | None:
        if asked := next((each for each in turn.asking if each.part.tool == "question"), None):
            call = calls.describe(asked.part)
            return Status(State.AWAITING_USER_QUESTION, asked.began_at, call=call)
        was_answered = (page and page.box) or self._box_seen_at > asked_at + DRAWN_WITHIN
        # Only a command shows in its row that it has been allowed.
        likely = [each for each in turn.asking if page or each.part.tool == "bash"]
        if asked_at < turn.since or was_answered or not likely:
            return None
        only = calls.describe(likely[0].part) if len(turn.asking) == 1 else None
        return Status(State.AWAITING_PERMISSION, likely[0].began_at, call=only)

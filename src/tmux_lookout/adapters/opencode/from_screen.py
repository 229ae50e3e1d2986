"""The state that the screen alone tells: of any dialog, and of all else where no session is known."""

from collections.abc import Sequence

from msgspec.structs import replace

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.opencode import calls, permission, question
from tmux_lookout.adapters.opencode.screen import Page, ending_of
from tmux_lookout.adapters.opencode.turn import OpenCall, failure_in
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.adapters.shared.session import Memory
from tmux_lookout.model.call import make_call
from tmux_lookout.model.record import AT_PROMPT, State

_COVERED = ("a menu is open in its pane", "close that first")


def drawn_wait(page: Page, asking: Sequence[OpenCall]) -> tuple[Status, Drawn | None] | None:
    if found := permission.read(page, asking) or question.read(page, asking):
        drawn, call = found
        is_question = drawn.kind == "question"
        state = State.AWAITING_USER_QUESTION if is_question else State.AWAITING_PERMISSION
        if page.has_menu and not call:  # the menu's text may be mixed with the dialog's
            return Status(state), None
        status = Status(state, call.began_at if call else None, call=drawn.call)
        return status, replace(drawn, obstacle=_COVERED) if page.has_menu else drawn
    if permission.is_second_step(page):
        only = calls.describe(asking[0].part) if len(asking) == 1 else None
        return Status(State.AWAITING_PERMISSION, call=only), None
    return None


class ScreenStates:
    """Follows the screens of one agent. The last status holds until another can be read."""

    def __init__(self, memory: Memory) -> None:
        self.status: Status | None = None
        self.title: str | None = None
        """The pane's, when that status was read."""
        self._memory = memory
        self._took = ""

    def take(self, page: Page, title: str | None, now: float) -> None:
        if not page.box:
            return
        ending, state = ending_of(page), self._memory.state
        if page.box.is_busy:
            call = make_call("bash", ending.command, whole=False) if ending.command else None
            self.status = Status(State.EXECUTING_TOOL if call else State.GENERATING, call=call)
        elif ending.error:
            self.status = Status(State.FAILED, reason=failure_in(ending.error))
        elif ending.took:
            was_in_turn = state not in (None, State.STARTING, State.UNKNOWN, *AT_PROMPT)
            # A whole turn can pass between two captures. Another title means another session.
            is_another_turn = title == self.title and self._took not in ("", ending.took)
            at = now if was_in_turn or is_another_turn else self._memory.finished_at
            self.status = Status(
                State.IDLE_REPL, at or None, finished_at=at, last_words=ending.words
            )
        else:
            self.status = Status(State.IDLE_REPL)
        self.title, self._took = title, ending.took

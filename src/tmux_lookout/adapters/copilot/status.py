"""Decides what a Copilot process is doing from the events of its sessions."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.copilot.calls import Request
from tmux_lookout.adapters.copilot.events import Turn
from tmux_lookout.adapters.copilot.store import Conversation
from tmux_lookout.model import last_words
from tmux_lookout.model.answers import ShownKind
from tmux_lookout.model.call import make_call
from tmux_lookout.model.record import AT_PROMPT, State

OTHER_SESSION = "other_session"
WAITS: dict[ShownKind, State] = {
    "plan": State.AWAITING_PLAN_APPROVAL,
    "question": State.AWAITING_USER_QUESTION,
}
# How long to believe that it still works: it says so beside a shell from an earlier turn too.
_NEXT_TURN_WITHIN = 3.0
_SLOWLY_WITHIN = 10.0


def waiting(request: Request, since: float | None) -> Status:
    return Status(WAITS.get(request.kind, State.AWAITING_PERMISSION), since, call=request.call)


def of_session(conversation: Conversation, is_working: Callable[[str], bool], now: float) -> Status:
    events = conversation.events
    if not conversation.is_current:
        return Status(State.IDLE_REPL, reason="cut_short" if events.is_busy else None)
    if request := next((r for r in events.requests.values() if not r.may_be_automatic), None):
        return waiting(request, events.asked_at)
    generating = Status(State.GENERATING, progress_at=events.last_at)
    if events.calls or events.subagents:
        call = next(iter(events.calls.values()), None) or make_call("task", "")
        return replace(generating, state=State.EXECUTING_TOOL, call=call)
    if events.turn is Turn.OPEN or events.is_compacting:
        return generating
    if events.turn is Turn.FAILED:
        return Status(State.FAILED, events.turn_at, events.failure)
    goes_on = is_working(conversation.id)
    settles_at = events.last_at + (
        _SLOWLY_WITHIN if events.mode == "autopilot" else _NEXT_TURN_WITHIN
    )
    if events.turn is Turn.NONE:
        if goes_on and now < (cancelled_by := events.turn_at + _SLOWLY_WITHIN):
            return replace(generating, changes_at=cancelled_by)  # until then it ignores Enter
        return Status(State.IDLE_REPL, events.turn_at or None)
    if events.turn is Turn.BETWEEN_STEPS:
        if now < settles_at:
            return replace(generating, changes_at=settles_at)
        return generating if goes_on else Status(State.IDLE_REPL, events.last_at)
    if goes_on and not events.has_new_shell and now < settles_at:
        return replace(generating, changes_at=settles_at)
    state = State.BACKGROUND_SHELL if goes_on and events.has_had_shell else State.IDLE_REPL
    words = events.last_message
    if goes_on and events.has_new_shell and not last_words.asks(words):
        return Status(state, events.turn_at)  # the shell's end will start another turn
    return Status(state, events.turn_at, finished_at=events.turn_at, last_words=words)


def of_process(shown: Status, shown_at: float, others: Sequence[Status]) -> Status:
    """A session that is out of sight counts if it waits, or has newer news than the one in sight."""
    if is_wait(shown):
        return shown
    if other := next(filter(is_wait, others), None):
        return replace(other, reason=OTHER_SESSION)
    if shown.state not in AT_PROMPT:
        return shown
    # A turn's end in sight is not hidden behind another session's work.
    has_news = shown.finished_at or shown.state is State.FAILED
    if not has_news and (other := next((s for s in others if s.state not in AT_PROMPT), None)):
        return replace(other, reason=OTHER_SESSION)
    ended = (each for each in others if each.finished_at or each.state is State.FAILED)
    other = max(ended, key=lambda each: each.since or 0, default=None)
    if other and (other.since or 0) > max(shown.since or 0, shown_at):
        # Its words are left out, since a reply would go to the session in sight.
        return replace(other, reason=other.reason or OTHER_SESSION, last_words="")
    return shown


def is_wait(status: Status) -> bool:
    return status.state.startswith("awaiting_")

"""How Claude Code's latest turn has ended, and what it will do next by itself."""

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.claude.conversation import Turn
from tmux_lookout.adapters.claude.evidence import Evidence
from tmux_lookout.adapters.claude.failures import Failure
from tmux_lookout.model import last_words
from tmux_lookout.model.record import State

# The pid file can say `busy` only after a very short turn has ended.
STATUS_LAG = 0.5
# After a usage limit has reset, Claude Code waits for a random time: 106 s in one measurement.
_RESUMES_WITHIN = 150.0
_TICKS_WITHIN = 90.0


def at_prompt(evidence: Evidence, since: float | None, now: float) -> Status:
    main, has_shell = evidence.main, evidence.file.status == "shell"
    if failure := failure_of(evidence):
        return _failed(failure, main.ended_at or since, now)
    state = State.BACKGROUND_SHELL if has_shell else State.IDLE_REPL
    started_at = evidence.file.started_at or 0
    if main.turn is Turn.OPEN and main.progress_at < started_at:
        return Status(state, since, "cut_short")
    words = main.last_words if main.turn is Turn.FINISHED else ""
    finished = finished_at(evidence)
    may_have_left_shell = main.left_shell if main.turn else not evidence.appearance
    if (main.is_tick or (has_shell and may_have_left_shell)) and not last_words.asks(words):
        finished = 0.0
        asked_at, asked = main.before_ticks
        if main.is_tick and asked_at > started_at and last_words.asks(asked):
            finished, words = asked_at, asked  # a tick does not answer the question
    # Timers end with their process.
    due = (
        t.due_at for t in main.timers if t.set_at > started_at and now < t.due_at + _TICKS_WITHIN
    )
    until = min(due, default=None)
    return Status(
        state,
        finished if finished and main.turn else since,
        "scheduled" if until else None,
        finished_at=finished,
        until=until,
        last_words=words,
        changes_at=until and until + _TICKS_WITHIN,
    )


def failure_of(evidence: Evidence) -> Failure | None:
    if evidence.main.turn is None and evidence.appearance:
        return evidence.appearance.failure
    return evidence.main.failure


def finished_at(evidence: Evidence) -> float:
    """When this process finished its latest turn normally, or 0."""
    main, file, history = evidence.main, evidence.file, evidence.history
    if main.turn is None:
        is_denied = evidence.appearance and not evidence.appearance.has_finished
        return 0.0 if is_denied else history.finished_at or 0.0
    # An end from before these is that of an earlier turn: the latest never ran, or ran elsewhere.
    began = (file.started_at, history.session_at, (history.busy_at or 0) - STATUS_LAG)
    is_latest = main.ended_at >= max(at or 0 for at in began)
    return main.ended_at if main.turn is Turn.FINISHED and is_latest else 0.0


def _failed(failure: Failure, since: float | None, now: float) -> Status:
    if (until := failure.resets_at) is None:
        return Status(State.FAILED, since, failure.reason)
    overdue_at = max(until, since or 0) + (_RESUMES_WITHIN if failure.resumes_itself else 0)
    if now < overdue_at:
        return Status(State.FAILED, since, failure.reason, until=until, changes_at=overdue_at)
    return Status(State.FAILED, overdue_at, "limit_reset", until=until)

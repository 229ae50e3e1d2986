"""Tells what Claude Code is doing: one pure function of the evidence and the time."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.claude import pending
from tmux_lookout.adapters.claude.conversation import Standing, Turn
from tmux_lookout.adapters.claude.dialog import Screen, dialog_id
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL
from tmux_lookout.adapters.claude.transcript import Activity, Subagent
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import Kind, State

_TRUST_AFTER = 1.0
_SLOWEST_START = 5.0
_CHECK_AGAIN_AFTER = 0.2
# On a clean exit the pid file goes a moment before the process does.
_EXIT_TAKES = 1.0
# The end of a turn reaches the transcript about 100 ms after the pid file says `idle`.
_ENDING_PATIENCE = 0.5
# A job's state.json is written just after its pid file, and gives no event.
_JOB_STATE_LAGS = (0.05, 0.3, 1.0)
# Claude Code's `startedAt` and a file's time come from clocks that differ a little.
_CLOCK_SLACK = 2.0
_NO_STANDING = Standing()


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """All that is known of one Claude Code process."""

    process: str
    """Its pid and start time, as text that no other process has."""
    file: PidFile | None
    """Its pid file as last read; None if it has only ever had a `.key` file."""
    key_written_at: float | None = None
    is_computing: bool = False
    """Whether it has just used the processor. Only asked while its first files are due."""
    file_lost_at: float | None = None
    history: History = field(default_factory=History)
    activity: Activity | None = None
    screen: Screen | None = None
    """The dialog in its pane, captured during this wait."""
    job_needs: str | None = None


def classify(evidence: Evidence, now: float) -> Status:
    file, lost_at = evidence.file, evidence.file_lost_at
    if file is None:
        return _without_pid_file(evidence, now)
    if file.parked_job_id:
        # Its file froze when it was parked. This status shows only if the job's file is gone.
        return Status(State.UNKNOWN, file.status_at or file.started_at, "no pid file")
    if lost_at is None:
        return _from_pid_file(evidence, file, now)
    if now < lost_at + _EXIT_TAKES:
        return replace(_from_pid_file(evidence, file, now), changes_at=lost_at + _EXIT_TAKES)
    return Status(State.UNKNOWN, lost_at, "no pid file")


def _from_pid_file(evidence: Evidence, file: PidFile, now: float) -> Status:
    since = file.status_at or evidence.history.changed_at
    match file.status:
        case None:
            return Status(State.STARTING, file.started_at)
        case "waiting":
            return _waiting(evidence, file, since, now)
        case "busy":
            return _busy(evidence, file, since)
        case "idle" | "shell":
            return _ending(evidence, file, now) or _at_prompt(evidence, file, since)
        case word:
            return Status(State.UNKNOWN, since, word)


def _without_pid_file(evidence: Evidence, now: float) -> Status:
    written = evidence.key_written_at or now
    # On a loaded machine a start can take seconds. One that asks for trust uses no processor.
    if now < written + (_SLOWEST_START if evidence.is_computing else _TRUST_AFTER):
        again_at = max(written + _TRUST_AFTER, now + _CHECK_AGAIN_AFTER)
        return Status(State.STARTING, written, changes_at=again_at)
    return Status(State.AWAITING_TRUST, written)


def _waiting(evidence: Evidence, file: PidFile, since: float | None, now: float) -> Status:
    state = _state_of_wait(file.waiting_for)
    if state is State.AWAITING_DIALOG:
        return Status(state, since, file.waiting_for, is_users_own=evidence.history.own_menu)
    activity, screen = _without_leftovers(evidence.activity, file), evidence.screen
    call = pending.from_transcript(activity) or pending.from_needs(evidence.job_needs)
    if call and not _can_ask(call, file.waiting_for):
        call = None
    again = [(since or 0) + lag for lag in _JOB_STATE_LAGS] if file.job_id else []
    if call and now < (reliable_from := pending.reliable_from(activity, since or 0)):
        call, again = None, [*again, reliable_from]
    dialog = None
    if screen:
        state, call = screen.state, pending.from_screen(screen, activity, call)
        name = dialog_id(evidence.process, file.status_at, screen)
        dialog = call.as_dialog(name, screen.choices.labels)
    call = call or pending.from_needs(file.waiting_for)
    if call and call.tool == PLAN_TOOL:
        state = State.AWAITING_PLAN_APPROVAL
    changes_at = min((at for at in again if at > now), default=None)
    return Status(state, since, call=call, dialog=dialog, changes_at=changes_at)


def _state_of_wait(waiting_for: str | None) -> State:
    if waiting_for == "approve plan":
        return State.AWAITING_PLAN_APPROVAL
    if waiting_for == "input needed":
        return State.AWAITING_USER_QUESTION
    if waiting_for in ("permission prompt", "sandbox request", "worker request"):
        return State.AWAITING_PERMISSION
    if waiting_for and waiting_for.startswith("approve "):
        return State.AWAITING_PERMISSION
    return State.AWAITING_DIALOG


def _can_ask(call: Call, waiting_for: str | None) -> bool:
    """Whether a wait of this kind can be about that call."""
    if waiting_for == "input needed":
        return call.tool == QUESTION_TOOL
    if waiting_for == "permission prompt":
        return call.tool != QUESTION_TOOL
    named = pending.from_needs(waiting_for)
    return named is not None and named.tool == call.tool


def _busy(evidence: Evidence, file: PidFile, since: float | None) -> Status:
    activity = _without_leftovers(evidence.activity, file)
    main = activity.main if activity else _NO_STANDING
    subagents = activity.subagents if activity else ()
    for standing in (main, *(subagent.standing for subagent in subagents)):
        if standing.repeated:
            return Status(State.STALLED, standing.looping_since, "loop", standing.repeated)
    # With a transcript that we cannot read, or a run that may keep none, silence proves nothing.
    is_blind = main.turn is None if activity else file.agent_kind is Kind.HEADLESS
    progress_at = max(since or 0, activity.progress_at if activity else 0)
    call = _running_call(main, subagents)
    return Status(
        State.EXECUTING_TOOL if call else State.GENERATING,
        max(since or 0, main.phase_at) or None,
        call=call,
        progress_at=None if is_blind else progress_at or None,
    )


def _running_call(main: Standing, subagents: tuple[Subagent, ...]) -> Call | None:
    if main.calls:
        return next((c for c in main.calls if c.started), main.calls[0]).call
    return subagents[0].task if subagents else None


def _ending(evidence: Evidence, file: PidFile, now: float) -> Status | None:
    """Keeps the busy status for a moment, until the transcript says how the turn ended."""
    busy_at, ended_at = evidence.history.busy_at, evidence.history.changed_at
    if busy_at is None or ended_at is None:
        return None
    # On a loaded machine the first transcript can be seconds late. Its writer is then computing.
    if evidence.is_computing and 0 <= now - ended_at < _SLOWEST_START:
        return replace(_busy(evidence, file, busy_at), changes_at=now + _CHECK_AGAIN_AFTER)
    if evidence.activity is None:
        # The first turn can be over before there is a transcript.
        is_untold = evidence.history.turns == 1 and ended_at - busy_at < _ENDING_PATIENCE
    else:
        main = evidence.activity.main
        is_untold = main.turn is Turn.OPEN or (bool(main.turn) and main.ended_at < busy_at)
    if is_untold and ended_at <= now < ended_at + _ENDING_PATIENCE:
        return replace(_busy(evidence, file, busy_at), changes_at=ended_at + _ENDING_PATIENCE)
    return None


def _at_prompt(evidence: Evidence, file: PidFile, since: float | None) -> Status:
    main = evidence.activity.main if evidence.activity else _NO_STANDING
    if main.turn is Turn.FAILED:
        return Status(State.FAILED, main.ended_at, main.failure)
    if file.status == "shell":
        return Status(State.BACKGROUND_SHELL, since)
    return Status(State.IDLE_REPL, since, finished_at=_finished_at(main, file, evidence.history))


def _finished_at(main: Standing, file: PidFile, history: History) -> float:
    """When this process last finished a turn normally, or 0."""
    seen = history.finished_at or 0.0
    if main.turn is None:
        return seen
    if main.turn is not Turn.FINISHED or main.ended_at < (history.session_at or 0):
        return 0.0
    is_resumed = main.ended_at < (file.started_at or 0)
    return seen if is_resumed else max(seen, main.ended_at)


def _without_leftovers(activity: Activity | None, file: PidFile) -> Activity | None:
    """Subagents die with their process, and their files go on saying that they work."""
    if activity is None or not activity.subagents:
        return activity
    born = (file.started_at or 0) - _CLOCK_SLACK
    alive = tuple(s for s in activity.subagents if s.standing.written_at > born)
    return replace(activity, subagents=alive)

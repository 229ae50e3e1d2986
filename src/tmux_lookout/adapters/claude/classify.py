"""Decides an agent's state: one pure function of the evidence and the time."""

from dataclasses import dataclass, field, replace

from msgspec import structs

from tmux_lookout.adapters.claude import pending
from tmux_lookout.adapters.claude.conversation import Standing, Turn
from tmux_lookout.adapters.claude.dialog import Screen, dialog_id
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL
from tmux_lookout.adapters.claude.transcript import Activity, Subagent
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import Dialog, Group, Kind, State


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """All that is known of one agent. Times are seconds since the epoch."""

    process: str
    """Its pid and start time, as text that no other process has."""
    file: PidFile | None
    """Its pid file as last read; None if it has only ever had a `.key` file."""
    key_written_at: float | None = None
    is_computing: bool = False
    """Whether it has just been at work. Only asked while a first file of its own is due."""
    file_lost_at: float | None = None
    died_at: float | None = None
    stopped: bool = False
    stopped_at: float | None = None
    history: History = field(default_factory=History)
    watched_since: float = float("inf")
    """Turns that finished before this are not news."""
    looked_at: float = 0.0
    """When the user last looked at its pane."""
    awake_since: float = 0.0
    """When the machine last woke or its clock jumped: quiet time counts from no earlier."""
    asleep_since: float = 0.0
    """When that sleep began. An agent that had stalled by then stays stalled."""
    stall_after: float = 600.0
    activity: Activity | None = None
    screen: Screen | None = None
    """The dialog in its pane, captured during this wait."""
    job_needs: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    state: State
    group: Group
    since: float | None
    reason: str | None = None
    tool: str | None = None
    summary: str | None = None
    dialog: Dialog | None = None
    expires_at: float | None = None
    """When the same evidence will give another verdict."""
    description: str | None = None


_TRUST_AFTER = 1.0
_SLOWEST_START = 5.0
_LOOK_AGAIN_AFTER = 0.2
# The end of a turn reaches the transcript about 100 ms after the pid file says `idle`.
_ENDING_PATIENCE = 0.5
# Claude Code's `startedAt` and a file's time come from clocks that differ a little.
_CLOCK_SLACK = 2.0
_NO_CALL = Call(None)
_NO_STANDING = Standing()


def classify(evidence: Evidence, now: float) -> Verdict:
    file = evidence.file
    if evidence.died_at is not None:
        return Verdict(State.CRASHED, Group.TROUBLE, evidence.died_at)
    if evidence.stopped:
        return Verdict(State.SUSPENDED, Group.IDLE, evidence.stopped_at)
    if file is None:
        return _without_pid_file(evidence, now)
    if evidence.file_lost_at is not None:
        return Verdict(State.UNKNOWN, Group.IDLE, evidence.file_lost_at, "no pid file")
    since = file.status_at or evidence.history.changed_at
    match file.status:
        case None:
            return Verdict(State.STARTING, Group.IDLE, file.started_at)
        case "waiting":
            return _waiting(evidence, file, since, now)
        case "busy":
            return _busy(evidence, file, since, now)
        case "idle" | "shell":
            return _ending(evidence, file, now) or _at_prompt(evidence, file, since)
        case word:
            return Verdict(State.UNKNOWN, Group.IDLE, since, word)


def _without_pid_file(evidence: Evidence, now: float) -> Verdict:
    written = evidence.key_written_at or now
    if now < written + _TRUST_AFTER:
        return Verdict(State.STARTING, Group.IDLE, written, expires_at=written + _TRUST_AFTER)
    # On a loaded machine a start can take longer than that. One that asks for trust sleeps.
    if evidence.is_computing and now < written + _SLOWEST_START:
        return Verdict(State.STARTING, Group.IDLE, written, expires_at=now + _LOOK_AGAIN_AFTER)
    return Verdict(State.AWAITING_TRUST, Group.WAITING, written)


def _waiting(evidence: Evidence, file: PidFile, since: float | None, now: float) -> Verdict:
    state = _state_of_wait(file.waiting_for)
    if state is State.AWAITING_DIALOG:
        group = Group.IDLE if evidence.history.own_menu else Group.WAITING
        return Verdict(state, group, since, file.waiting_for)
    activity, screen = _without_leftovers(evidence.activity, file), evidence.screen
    call = pending.from_transcript(activity) or pending.from_needs(evidence.job_needs)
    if call and not _can_ask(call, file.waiting_for):
        call = None
    expires_at = None
    if call and now < (reliable_from := pending.reliable_from(activity, since or 0)):
        call, expires_at = None, reliable_from
    dialog = None
    if screen:
        state, call = screen.state, pending.from_screen(screen, activity, call)
        name = dialog_id(evidence.process, file.status_at, screen)
        dialog = call.as_dialog(name, screen.choices.labels)
    call = call or pending.from_needs(file.waiting_for) or _NO_CALL
    if call.tool == PLAN_TOOL:
        state = State.AWAITING_PLAN_APPROVAL
    return Verdict(
        state,
        Group.WAITING,
        since,
        None,
        call.tool,
        call.summary,
        dialog,
        expires_at,
        call.description,
    )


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


def _busy(evidence: Evidence, file: PidFile, since: float | None, now: float) -> Verdict:
    activity = _without_leftovers(evidence.activity, file)
    main = activity.main if activity else _NO_STANDING
    subagents = activity.subagents if activity else ()
    for standing in (main, *(subagent.standing for subagent in subagents)):
        if call := standing.repeated:
            began = standing.looping_since
            return Verdict(State.STALLED, Group.TROUBLE, began, "loop", call.tool, call.summary)
    working = _working(main, subagents, since)
    # With a transcript that we cannot read, or a run that may keep none, silence proves nothing.
    is_blind = main.turn is None if activity else file.agent_kind is Kind.HEADLESS
    quiet_since = max(since or 0, activity.progress_at if activity else 0)
    if is_blind or not quiet_since:
        return working
    stalls_at = quiet_since + evidence.stall_after
    if stalls_at > evidence.asleep_since:
        stalls_at = max(quiet_since, evidence.awake_since) + evidence.stall_after
    if now < stalls_at:
        return replace(working, expires_at=stalls_at)
    began = stalls_at - evidence.stall_after
    return Verdict(State.STALLED, Group.TROUBLE, began, "quiet", working.tool, working.summary)


def _working(main: Standing, subagents: tuple[Subagent, ...], busy_since: float | None) -> Verdict:
    if main.calls:
        call = next((c for c in main.calls if c.started), main.calls[0]).call
    elif subagents:
        call = subagents[0].task
    else:
        call = _NO_CALL
    state = State.GENERATING if call is _NO_CALL else State.EXECUTING_TOOL
    since = max(busy_since or 0, main.phase_at) or None
    return Verdict(state, Group.WORKING, since, None, call.tool, call.summary)


def _ending(evidence: Evidence, file: PidFile, now: float) -> Verdict | None:
    """The state that it had while busy, for the moment until the transcript tells the end."""
    history = evidence.history
    if history.busy_at is None or history.changed_at is None:
        return None
    patience_ends = history.changed_at + _ENDING_PATIENCE
    # On a loaded machine the first transcript can be much later. Its writer is then still at work.
    if evidence.is_computing and 0 <= now - history.changed_at < _SLOWEST_START:
        before = _busy(evidence, file, history.busy_at, history.changed_at)
        return replace(before, expires_at=now + _LOOK_AGAIN_AFTER)
    if not history.changed_at <= now < patience_ends:
        return None
    if evidence.activity is None:
        # The first turn can be over before there is a transcript.
        is_untold = history.turns == 1 and history.changed_at - history.busy_at < _ENDING_PATIENCE
    else:
        main = evidence.activity.main
        is_untold = main.turn is Turn.OPEN or (bool(main.turn) and main.ended_at < history.busy_at)
    if not is_untold:
        return None
    before = _busy(evidence, file, history.busy_at, history.changed_at)
    return replace(before, expires_at=patience_ends)


def _at_prompt(evidence: Evidence, file: PidFile, since: float | None) -> Verdict:
    main = evidence.activity.main if evidence.activity else _NO_STANDING
    if main.turn is Turn.FAILED:
        group = Group.IDLE if evidence.looked_at > main.ended_at else Group.TROUBLE
        return Verdict(State.FAILED, group, main.ended_at, main.failure)
    if file.status == "shell":
        return Verdict(State.BACKGROUND_SHELL, Group.WORKING, since)
    finished_at = _finished_at(main, file, evidence.history)
    is_news = finished_at > max(evidence.watched_since, evidence.looked_at)
    is_done = is_news and file.agent_kind is not Kind.HEADLESS
    return Verdict(State.IDLE_REPL, Group.DONE if is_done else Group.IDLE, since)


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
    return structs.replace(activity, subagents=alive)

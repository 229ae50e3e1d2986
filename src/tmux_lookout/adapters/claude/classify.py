"""Tells what Claude Code is doing: one pure function of the evidence and the time."""

from msgspec.structs import replace

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.claude import pending, turn_end
from tmux_lookout.adapters.claude.conversation import Standing, Turn
from tmux_lookout.adapters.claude.dialog import dialog_id
from tmux_lookout.adapters.claude.evidence import Evidence
from tmux_lookout.adapters.claude.failures import Failure
from tmux_lookout.adapters.claude.history import MENU, START_UP, TRUST
from tmux_lookout.adapters.claude.pidfile import AT_PROMPT
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL, SUBAGENT_TOOLS, describe
from tmux_lookout.adapters.claude.teams import Team
from tmux_lookout.adapters.claude.transcript import Activity, Subagent
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import State

USUAL_START, SLOWEST_START = 1.0, 5.0
_CHECK_AGAIN_AFTER = 0.2
# The end of a turn reaches the transcript about 100 ms after the pid file says `idle`.
_ENDING_PATIENCE = 0.5
# Between a turn and one that follows by itself, the pid file may say `idle` for half a second.
_HAND_OVER_TAKES = 2.0
# A team's members look for mail once a second.
_MAIL_TAKES, _MAIL_IS_LOST_AFTER = 1.5, 10.0
# A job's state.json is written just after its pid file, and gives no event.
_JOB_STATE_LAGS = (0.05, 0.3, 1.0)
# Claude Code's `startedAt` and a file's time come from clocks that differ a little.
_CLOCK_SLACK = 2.0
_LIMIT_MENU_OPENS_WITHIN = 3.0


def classify(evidence: Evidence, now: float) -> Status:
    file = evidence.file
    since = file.status_at or evidence.history.changed_at
    match file.status:
        case None:
            return _starting(evidence, now)
        case "waiting" if file.waiting_for == MENU:
            return _menu(evidence, since, now)
        case "waiting":
            return _waiting(evidence, since, now)
        case "busy" if evidence.team:
            return _leading(evidence, evidence.team, since, now)
        case "busy":
            return _busy(evidence, since)
        case "idle" | "shell":
            return _ending(evidence, now) or turn_end.at_prompt(evidence, since, now)
        case word:
            return Status(State.UNKNOWN, since, word)


def _starting(evidence: Evidence, now: float) -> Status:
    shown, since = evidence.appearance, evidence.file.started_at
    if shown and shown.waiting_for == MENU:
        return Status(State.AWAITING_DIALOG, since, START_UP, is_users_own=shown.is_command_menu)
    slow_at = (since or 0) + USUAL_START
    return Status(State.STARTING, since, changes_at=slow_at if now < slow_at else None)


def _menu(evidence: Evidence, since: float | None, now: float) -> Status:
    """A menu is a wait if it holds up a turn, or is that of a usage limit."""
    main, history, shown = evidence.main, evidence.history, evidence.appearance
    if (failure := turn_end.failure_of(evidence)) and _is_limit_menu(evidence, failure):
        return Status(State.AWAITING_DIALOG, since, failure.reason, until=failure.resets_at)
    is_asked_for = bool(shown and shown.is_command_menu)
    if history.is_early_menu and shown and shown.waiting_for == MENU and not is_asked_for:
        return Status(State.AWAITING_DIALOG, since, START_UP)
    if history.own_menu is not None:
        return Status(
            State.AWAITING_DIALOG, since, MENU, is_users_own=history.own_menu or is_asked_for
        )
    # One that the user opens during a turn shows in the pid file only as that turn ends.
    if main.turn is Turn.OPEN and 0 <= now - (history.changed_at or 0) < _ENDING_PATIENCE:
        return replace(_busy(evidence, None), changes_at=now + _CHECK_AGAIN_AFTER / 2)
    is_over = main.turn not in (None, Turn.OPEN) and main.ended_at >= (
        evidence.file.prompted_at or 0
    )
    is_own = is_over or is_asked_for
    finished_at = turn_end.finished_at(evidence) if is_over else 0.0
    since = finished_at or since
    return Status(State.AWAITING_DIALOG, since, MENU, is_users_own=is_own, finished_at=finished_at)


def _is_limit_menu(evidence: Evidence, failure: Failure) -> bool:
    main, shown = evidence.main, evidence.appearance
    if failure.reason != "rate_limit" or main.turn is None:
        return failure.reason == "rate_limit"
    if (
        failure.resets_at
        and (evidence.file.status_at or 0) < main.ended_at + _LIMIT_MENU_OPENS_WITHIN
    ):
        return True
    is_another = shown is not None and shown.waiting_for == MENU and not shown.failure
    return not (evidence.history.own_menu or is_another)


def _waiting(evidence: Evidence, since: float | None, now: float) -> Status:
    file = evidence.file
    if file.waiting_for == TRUST:
        return Status(State.AWAITING_TRUST, since)
    state = _state_of_wait(file.waiting_for)
    if state is State.AWAITING_DIALOG:
        return Status(state, since, file.waiting_for)
    activity, screen = _without_leftovers(evidence), evidence.screen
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
    return Status(
        state,
        since,
        call=call,
        dialog=dialog,
        is_cramped=_is_cramped(evidence),
        changes_at=changes_at,
    )


def _is_cramped(evidence: Evidence) -> bool:
    if screen := evidence.screen:
        is_cut_plan = screen.state is State.AWAITING_PLAN_APPROVAL and not screen.call.whole
        return screen.visible_end is not None or is_cut_plan
    # With the input box in sight, the dialog is only not drawn yet.
    shown = evidence.appearance
    return shown is not None and shown.status not in ("busy", *AT_PROMPT)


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


def _leading(evidence: Evidence, team: Team, since: float | None, now: float) -> Status:
    """A lead whose own turn is over. It has finished once its team has, and no mail is under way."""
    ended_at = evidence.main.ended_at
    rests_at = max(team.changed_at, ended_at) + (
        _MAIL_IS_LOST_AFTER if team.has_mail else _MAIL_TAKES
    )
    if team.at_work:
        call = describe(SUBAGENT_TOOLS[0], ", ".join(team.at_work))
        return Status(State.EXECUTING_TOOL, ended_at, call=call, changes_at=now + _MAIL_TAKES)
    if now < rests_at:
        return Status(State.GENERATING, since, changes_at=min(rests_at, now + _MAIL_TAKES))
    return turn_end.at_prompt(evidence, ended_at, now)


def _busy(evidence: Evidence, since: float | None) -> Status:
    activity, main, shown = _without_leftovers(evidence), evidence.main, evidence.appearance
    subagents = activity.subagents if activity else ()
    for standing in (main, *(subagent.standing for subagent in subagents)):
        if standing.repeated:
            return Status(State.STALLED, standing.looping_since, "loop", standing.repeated)
    # Silence proves nothing unless the work that goes on is being written where we read it.
    is_written = main.turn is Turn.OPEN and main.written_at >= _born_at(evidence)
    is_blind = not (is_written or subagents) or bool(shown and shown.is_held)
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


def _ending(evidence: Evidence, now: float) -> Status | None:
    """Keeps the busy status for a moment, until it is known how the turn ended and that none follows."""
    history, main = evidence.history, evidence.main
    busy_at, ended_at = history.busy_at, history.changed_at
    if ended_at is None or now < ended_at:
        return None
    has_shell = evidence.file.status == "shell"
    if main.left_shell and not has_shell and now < ended_at + _HAND_OVER_TAKES:
        return Status(State.BACKGROUND_SHELL, main.ended_at, changes_at=ended_at + _HAND_OVER_TAKES)
    if busy_at is None:
        return None
    # On a loaded machine the first transcript can be seconds late. Its writer is then computing.
    if evidence.is_computing and now < ended_at + SLOWEST_START:
        return replace(_busy(evidence, busy_at), changes_at=now + _CHECK_AGAIN_AFTER)
    if evidence.activity is None:
        # The first turn can be over before there is a transcript.
        is_untold = history.turns == 1 and ended_at - busy_at < _ENDING_PATIENCE
    else:
        is_untold = main.turn is Turn.OPEN or (bool(main.turn) and main.ended_at < busy_at)
    hands_over = main.has_more_to_come and main.turn is Turn.FINISHED
    patience = _HAND_OVER_TAKES if hands_over else _ENDING_PATIENCE if is_untold else 0
    if now < ended_at + patience:
        return replace(_busy(evidence, busy_at), changes_at=ended_at + patience)
    return None


def _born_at(evidence: Evidence) -> float:
    return (evidence.file.started_at or 0) - _CLOCK_SLACK


def _without_leftovers(evidence: Evidence) -> Activity | None:
    """Subagents die with their process, and their files go on saying that they work."""
    if (activity := evidence.activity) is None or not activity.subagents:
        return activity
    alive = tuple(s for s in activity.subagents if s.standing.written_at > _born_at(evidence))
    return replace(activity, subagents=alive)

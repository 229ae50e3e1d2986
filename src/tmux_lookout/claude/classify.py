"""Decides an agent's state: one pure function of the evidence and the time."""

from dataclasses import dataclass, field

from tmux_lookout.agent import Dialog, Group, State
from tmux_lookout.claude.history import History
from tmux_lookout.claude.pidfile import PidFile


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """All that is known of one agent. Times are seconds since the epoch."""

    process: str
    """Its pid and start time, as text that no other process has."""
    file: PidFile | None
    """Its pid file as last read; None if it has only ever had a `.key` file."""
    key_written_at: float | None = None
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
    stall_after: float = 600.0
    activity: None = None
    screen: None = None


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


_TRUST_AFTER = 1.0


def classify(evidence: Evidence, now: float) -> Verdict:
    file = evidence.file
    if evidence.died_at is not None:
        return Verdict(State.CRASHED, Group.TROUBLE, evidence.died_at)
    if evidence.stopped:
        return Verdict(State.SUSPENDED, Group.IDLE, evidence.stopped_at)
    if file is None:
        written = evidence.key_written_at or now
        if now < written + _TRUST_AFTER:
            return Verdict(State.STARTING, Group.IDLE, written, expires_at=written + _TRUST_AFTER)
        return Verdict(State.AWAITING_TRUST, Group.WAITING, written)
    if evidence.file_lost_at is not None:
        return Verdict(State.UNKNOWN, Group.IDLE, evidence.file_lost_at, "no pid file")
    since = file.status_at or evidence.history.changed_at
    match file.status:
        case None:
            return Verdict(State.STARTING, Group.IDLE, file.started_at)
        case "waiting":
            return _wait(evidence, file.waiting_for, since)
        case "busy":
            return Verdict(State.GENERATING, Group.WORKING, since)
        case "shell":
            return Verdict(State.BACKGROUND_SHELL, Group.WORKING, since)
        case "idle":
            unseen = (evidence.history.finished_at or 0) > evidence.looked_at
            return Verdict(State.IDLE_REPL, Group.DONE if unseen else Group.IDLE, since)
        case word:
            return Verdict(State.UNKNOWN, Group.IDLE, since, word)


def _wait(evidence: Evidence, waiting_for: str | None, since: float | None) -> Verdict:
    if waiting_for == "approve plan":
        return Verdict(State.AWAITING_PLAN_APPROVAL, Group.WAITING, since)
    if waiting_for == "input needed":
        return Verdict(State.AWAITING_USER_QUESTION, Group.WAITING, since)
    if waiting_for in ("permission prompt", "sandbox request", "worker request") or (
        waiting_for or ""
    ).startswith("approve "):
        return Verdict(State.AWAITING_PERMISSION, Group.WAITING, since)
    group = Group.IDLE if evidence.history.own_menu else Group.WAITING
    return Verdict(State.AWAITING_DIALOG, group, since, waiting_for)

"""States, groups, the record, and the order of the queue."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct


class State(StrEnum):
    """What an agent is doing."""

    AWAITING_PERMISSION = "awaiting_permission"
    AWAITING_PLAN_APPROVAL = "awaiting_plan_approval"
    AWAITING_USER_QUESTION = "awaiting_user_question"
    AWAITING_TRUST = "awaiting_trust"
    AWAITING_DIALOG = "awaiting_dialog"
    STALLED = "stalled"
    FAILED = "failed"
    CRASHED = "crashed"
    IDLE_REPL = "idle_repl"
    GENERATING = "generating"
    EXECUTING_TOOL = "executing_tool"
    BACKGROUND_SHELL = "background_shell"
    STARTING = "starting"
    SUSPENDED = "suspended"
    UNKNOWN = "unknown"


class Group(StrEnum):
    """How much an agent needs the user, most urgent first."""

    WAITING = "waiting"
    TROUBLE = "trouble"
    DONE = "done"
    WORKING = "working"
    IDLE = "idle"


class Kind(StrEnum):
    """How an agent was started."""

    INTERACTIVE = "interactive"
    BACKGROUND = "background"
    HEADLESS = "headless"


QUEUED_GROUPS = (Group.WAITING, Group.TROUBLE, Group.DONE)
AT_PROMPT = (State.IDLE_REPL, State.BACKGROUND_SHELL, State.FAILED)
IN_TURN = (State.GENERATING, State.EXECUTING_TOOL)
QUESTION = "question"
"""The `reason` of a finished turn whose last message asks something."""
_URGENCY = {group: rank for rank, group in enumerate(Group)}

Key = tuple[str | None, int]
"""An agent's host and pid."""
Episode = tuple[Group, float | None]
"""One wait, one spell of trouble or one finished turn: its group, and when it began."""


class Dialog(Struct, frozen=True):
    """The dialog that an agent shows. `complete` says that `text` is all of it, and unmasked."""

    id: str
    text: str
    complete: bool
    choices: tuple[str, ...]


class Agent(Struct, frozen=True, kw_only=True):
    """One running instance of a coding agent. What is not known is null."""

    schema: Literal[1] = 1
    pid: int
    session_id: str | None = None
    name: str | None = None
    cwd: str | None = None
    kind: Kind | None = None
    host: str | None = None
    state: State = State.UNKNOWN
    group: Group = Group.IDLE
    reason: str | None = None
    since: datetime | None = None
    tool: str | None = None
    tool_args_summary: str | None = None
    pane: str | None = None
    target: str | None = None
    dialog: Dialog | None = None
    program: str | None = None
    description: str | None = None
    source: Literal["files", "screen"] | None = None
    lead: int | None = None
    until: datetime | None = None
    repo: str | None = None
    branch: str | None = None
    last_message: str | None = None
    model: str | None = None
    mode: str | None = None
    context_tokens: int | None = None


class Event(Agent, frozen=True, kw_only=True):
    """A record, with what happened to it and its state before."""

    event: Literal["present", "appeared", "changed", "gone"]
    previous: State | None


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A record, with what lookout's own parts need to know beside it."""

    agent: Agent
    began: float | None = None
    """`since` to the millisecond, which orders the queue."""
    counted: bool = False
    """Whether it belongs in this tmux server's segment and queue."""
    owns_pane: bool = False
    """False for one that shares its pane with the agent that started it."""
    elsewhere: bool = False
    """It is in a pane of another tmux server, whose watcher answers for it."""
    snoozed: bool = False
    job_id: str | None = None
    config_dir: str | None = None
    version: str | None = None
    process: str | None = None
    """The identity of its process, which a reused pid does not have."""
    prompted: bool = False
    """Whether its conversation has had a prompt."""
    status_file: str | None = None
    """The file in which its program says what it is doing."""
    is_cramped: bool = False
    """Its dialog does not fit its pane."""
    former_names: tuple[str, ...] = ()
    """The names that it has had, which go on selecting it."""

    @property
    def key(self) -> Key:
        return self.agent.host, self.agent.pid

    @property
    def episode(self) -> Episode:
        return self.agent.group, self.began

    @property
    def queued(self) -> bool:
        return self.counted and self.agent.group in QUEUED_GROUPS and not self.snoozed

    @property
    def is_next_stop(self) -> bool:
        """Whether the next key stops at it. For a crash with no pane, the key shows a message."""
        is_crash_here = self.agent.state is State.CRASHED and self.agent.host is None
        return self.queued and (self.reachable or is_crash_here)

    @property
    def reachable(self) -> bool:
        """Whether a jump can get there."""
        return bool(self.agent.pane or (self.job_id and self.agent.state is not State.CRASHED))


Changes = dict[Key, Entry | None]
"""The new entries; None for one that has gone."""


def usual_group(state: State) -> Group:
    """The group of an agent in that state, when nothing more is known of it."""
    if state.startswith("awaiting_"):
        return Group.WAITING
    if state in (State.STALLED, State.FAILED, State.CRASHED):
        return Group.TROUBLE
    is_working = state in (*IN_TURN, State.BACKGROUND_SHELL)
    return Group.WORKING if is_working else Group.IDLE


def apply_changes(entries: dict[Key, Entry], news: Changes) -> Changes:
    """Brings `entries` up to date, and returns the part of `news` that really changed it."""
    changes = {key: entry for key, entry in news.items() if entry != entries.get(key)}
    for key, entry in changes.items():
        if entry:
            entries[key] = entry
        else:
            del entries[key]
    return changes


def urgency(entry: Entry) -> tuple[int, bool, bool, float, int]:
    """Sorts by group, and then oldest first; but plain dialogs last, and a turn that asks first."""
    agent = entry.agent
    is_plain_dialog = agent.state is State.AWAITING_DIALOG
    return (
        _URGENCY[Group.WORKING if entry.snoozed else agent.group],
        not entry.snoozed,
        agent.reason != QUESTION if agent.group is Group.DONE else is_plain_dialog,
        entry.began or 0.0,
        agent.pid,
    )


def in_queue_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=urgency)

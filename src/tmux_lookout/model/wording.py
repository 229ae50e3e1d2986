"""An agent in plain words, the same wherever it is shown."""

from collections import Counter
from collections.abc import Iterable, Mapping

from tmux_lookout.model.record import Agent, Entry, Group, State

ICONS = {
    Group.WAITING: "◆",
    Group.TROUBLE: "▲",
    Group.DONE: "✓",
    Group.WORKING: "●",
    Group.IDLE: "○",
}
COLOURS = {Group.WAITING: (16, 220), Group.TROUBLE: (231, 160), Group.DONE: (231, 25)}
"""Text and background, from the part of the 256 colours that no terminal theme changes."""

_WORDS = {
    State.AWAITING_PERMISSION: "permission",
    State.AWAITING_PLAN_APPROVAL: "plan",
    State.AWAITING_USER_QUESTION: "question",
    State.AWAITING_TRUST: "trust",
    State.AWAITING_DIALOG: "dialog",
    State.IDLE_REPL: "idle",
    State.GENERATING: "working",
    State.EXECUTING_TOOL: "running",
    State.BACKGROUND_SHELL: "shell",
}


def state(agent: Agent) -> str:
    if agent.group is Group.DONE:
        return "done"
    if agent.state is State.AWAITING_DIALOG and agent.group is Group.IDLE:
        return "menu"
    return _WORDS.get(agent.state, agent.state.value)


def badge(agent: Agent, icons: Mapping[Group, str] = ICONS, *, snoozed: bool = False) -> str:
    """The icon and the state, such as `◆ permission`."""
    return f"{icons[agent.group]} {state(agent)}{' (snoozed)' if snoozed else ''}"


def style_group(entry: Entry) -> Group:
    """The group whose style an agent is drawn in. A snoozed one is drawn as if idle."""
    return Group.IDLE if entry.snoozed else entry.agent.group


def counts(entries: Iterable[Entry]) -> Counter[Group]:
    """How many agents each group has. A snoozed agent still counts in its own."""
    return Counter(entry.agent.group for entry in entries)


def name(agent: Agent) -> str:
    return agent.name or f"pid {agent.pid}"


def place(agent: Agent) -> str:
    """Its tmux target or, with none, how it runs; after the host for a far one."""
    here = agent.target or {"background": "job", "headless": "headless"}.get(agent.kind or "", "")
    return ":".join(filter(None, (agent.host, here)))


def detail(agent: Agent) -> str:
    """The call and the reason, such as `Bash: git push` or `rate limit`. May be empty."""
    tool = agent.tool
    if agent.state in (State.AWAITING_PLAN_APPROVAL, State.AWAITING_USER_QUESTION):
        tool = None  # the state's word has said it
    call = ": ".join(filter(None, (tool, agent.tool_args_summary)))
    reason = agent.reason
    if agent.state is State.FAILED and reason:
        reason = reason.replace("_", " ")
    # The reason comes last so that the age, which follows, reads as "quiet 12m".
    return " · ".join(filter(None, (call, reason)))

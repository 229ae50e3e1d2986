"""See which Claude Code instance waits, for what and since when."""

from tmux_lookout.api import agents, awatch, wait, watch
from tmux_lookout.errors import AgentGone, LookoutError
from tmux_lookout.model.record import Agent, Dialog, Event, Group, Kind, State

__all__ = [
    "Agent",
    "AgentGone",
    "Dialog",
    "Event",
    "Group",
    "Kind",
    "LookoutError",
    "State",
    "agents",
    "awatch",
    "wait",
    "watch",
]

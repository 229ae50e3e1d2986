"""See which coding agent waits, for what and since when."""

from tmux_lookout.api import agents, answer, awatch, mark, send, show, wait, watch
from tmux_lookout.errors import AgentGone, LookoutError, Refused
from tmux_lookout.model.answers import Option, Shown
from tmux_lookout.model.record import Agent, Dialog, Event, Group, Kind, State

__all__ = [
    "Agent",
    "AgentGone",
    "Dialog",
    "Event",
    "Group",
    "Kind",
    "LookoutError",
    "Option",
    "Refused",
    "Shown",
    "State",
    "agents",
    "answer",
    "awatch",
    "mark",
    "send",
    "show",
    "wait",
    "watch",
]

"""Gives an agent at its prompt its next prompt, or refuses and types nothing."""

from tmux_lookout.errors import Refused
from tmux_lookout.model.record import Entry
from tmux_lookout.tmux.server import Server


def send(server: Server, entry: Entry, text: str, *, raw: bool = False) -> None:
    """Returns once the agent has taken the prompt. Raises Refused if nothing was typed."""
    raise Refused("lookout cannot send this program a prompt")

"""What lookout needs from the adapter of a program."""

from dataclasses import dataclass

from tmux_lookout.adapters.answering import Answering
from tmux_lookout.adapters.resuming import Resuming


@dataclass(frozen=True, kw_only=True)
class Adapter:
    program: str
    answering: Answering | None = None
    resuming: Resuming | None = None

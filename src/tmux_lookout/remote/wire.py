"""What two lookouts say to each other over ssh: a greeting, then JSON lines."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from tmux_lookout.model.answers import Action
from tmux_lookout.remote.bounds import bounded
from tmux_lookout.system.paths import stat_or_none

GREETING = b"lookout-relay "
"""Starts the first line that is ours. What a login prints comes before it."""
VERSION = b"1"
BEAT_EVERY = 8.0
SILENCE_MEANS_LOST = 20.0
MAX_LINE = 1024 * 1024
MAX_AGENTS = 2000


class Hello(Struct, tag=True):
    server: str | None
    """See `identity`."""


class Put(Struct, tag=True):
    """Its entry is bounded by the sender, so that the line fits, and again by the receiver."""

    entry: Any

    def __post_init__(self) -> None:
        self.entry = bounded(self.entry)


class Gone(Struct, tag=True):
    pid: int


class Beat(Struct, tag=True):
    """Ends a batch of changes, which may be empty. `now` is the far clock's."""

    now: float


class Order(Struct, omit_defaults=True):
    """What the far lookout is asked to do to one of its agents. It replies with a `Result`."""

    ask: Literal["preview", "show", "send", "read", "unread", "deny_say"] | Action
    """`deny_say` has its own name so that an older lookout cannot deny and drop the text."""
    pid: int
    dialog_id: str = ""
    label: str = ""
    text: str = ""
    ticks: tuple[str, ...] = ()
    raw: bool = False


class Result(Struct, tag=True):
    outcome: Literal["done", "refused", "failed"]
    text: str


Message = Hello | Put | Gone | Beat | Result
decode = msgspec.json.Decoder(Message).decode
encode = msgspec.json.Encoder().encode_lines


def identity(tmux_socket: str) -> str | None:
    """Tells a tmux server from every other, so that a machine may be in its own list of hosts."""
    info = stat_or_none(tmux_socket)
    return f"{info.st_ino}-{info.st_mtime_ns}" if info else None

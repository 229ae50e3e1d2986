"""What two lookouts say to each other over ssh: a greeting, then JSON lines."""

import os
import re
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.agent import Dialog, Entry
from tmux_lookout.text import CUT

GREETING = b"lookout-relay "
"""Starts the first line that is ours. What a login prints comes before it."""
VERSION = b"1"
BEAT_EVERY = 8.0
SILENCE_MEANS_LOST = 20.0
MAX_LINE = 1024 * 1024
MAX_AGENTS = 2000
_MAX_FIELD = 1024
_MAX_DIALOG = 16 * 1024
_MAX_CHOICES = 20
_YEAR_3000 = 32_503_680_000


class Hello(Struct, tag=True):
    server: str | None
    """See `identity`."""


class Put(Struct, tag=True):
    entry: Entry


class Gone(Struct, tag=True):
    pid: int


class Beat(Struct, tag=True):
    """Ends a batch of changes, which may be empty. `now` is the far clock's."""

    now: float


class Call(Struct, omit_defaults=True):
    ask: Literal["preview", "allow", "deny", "choose"]
    pid: int
    dialog_id: str = ""
    label: str = ""


class Result(Struct, tag=True):
    outcome: Literal["done", "refused", "failed"]
    text: str


Message = Hello | Put | Gone | Beat | Result
decode = msgspec.json.Decoder(Message).decode
encode = msgspec.json.Encoder().encode_lines


def identity(tmux_socket: str) -> str | None:
    """Tells a tmux server from every other, so that a machine may be in its own list of hosts."""
    try:
        info = os.stat(tmux_socket)
    except OSError:
        return None
    return f"{info.st_ino}-{info.st_mtime_ns}"


def bounded(entry: Entry) -> Entry:
    """Cut to size. The sender does it so that a line fits, and the receiver because it may not."""
    agent = entry.agent
    texts = ("session_id", "name", "cwd", "reason", "tool", "tool_args_summary", "target")
    agent = replace(
        agent,
        **{name: _cut(text) for name in texts if (text := getattr(agent, name))},
        pane=agent.pane if re.fullmatch("%[0-9]{1,9}", agent.pane or "") else None,
        dialog=agent.dialog and _bounded_dialog(agent.dialog),
    )
    return replace(
        entry,
        agent=agent,
        began=entry.began if 0 < (entry.began or 0) < _YEAR_3000 else None,
        job_id=entry.job_id and _cut(entry.job_id),
        config_dir=entry.config_dir and _cut(entry.config_dir),
        version=entry.version and _cut(entry.version),
    )


def _bounded_dialog(dialog: Dialog) -> Dialog:
    text = _cut(dialog.text, _MAX_DIALOG)
    choices = tuple(map(_cut, dialog.choices[:_MAX_CHOICES]))
    return Dialog(_cut(dialog.id), text, dialog.complete and text == dialog.text, choices)


def _cut(text: str, most: int = _MAX_FIELD) -> str:
    return text if len(text) <= most else text[: most - 1] + CUT

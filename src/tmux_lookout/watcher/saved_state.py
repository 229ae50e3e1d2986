"""Keeps what the watcher has seen in tmux's variables, which outlive it but not the server."""

import contextlib
import zlib
from collections.abc import Mapping

import msgspec

from tmux_lookout.model.record import Key
from tmux_lookout.monitor.entries import Snooze
from tmux_lookout.monitor.tracked import Memory

_PREFIX = "LOOKOUT_MEMORY_"
_MAX_BYTES = 2000


class Note(msgspec.Struct, omit_defaults=True):
    key: Key
    memory: Memory | None = None
    snooze: Snooze | None = None


def variable(key: Key) -> str:
    host, pid = key
    return f"{_PREFIX}{pid}" + (f"_{zlib.crc32(host.encode())}" if host else "")


def encode(note: Note) -> str | None:
    encoded = msgspec.json.encode(note)
    worth_it = (note.memory or note.snooze) and len(encoded) <= _MAX_BYTES
    return encoded.decode() if worth_it else None


def recall(variables: Mapping[str, str]) -> dict[str, Note | None]:
    """The notes by their variable's name; None for one that makes no sense to this version."""
    notes: dict[str, Note | None] = {name: None for name in variables if name.startswith(_PREFIX)}
    for name in notes:
        with contextlib.suppress(msgspec.DecodeError):
            notes[name] = msgspec.json.decode(variables[name], type=Note)
    return notes

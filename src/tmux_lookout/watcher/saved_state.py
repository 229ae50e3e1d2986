"""What a watcher hands on to the next. It lives in tmux's variables, and so ends with the server."""

import contextlib
import zlib
from collections.abc import Iterable, Mapping

import msgspec

from tmux_lookout.model.record import Episode, Key
from tmux_lookout.monitor.rules import Facts
from tmux_lookout.tmux.variables import FOLDERS, MEMORY

_MAX_BYTES = 8000


class Saved(msgspec.Struct, omit_defaults=True):
    """All that is handed on of one agent."""

    key: Key
    memory: Facts | None = None
    snooze: Episode | None = None
    alerted: Episode | None = None

    def as_variable(self) -> tuple[str, str | None]:
        host, pid = self.key
        name = f"{MEMORY}{pid}" + (f"_{zlib.crc32(host.encode())}" if host else "")
        return name, _encoded(self) if self.memory or self.snooze or self.alerted else None


def agents(variables: Mapping[str, str]) -> dict[str, Saved | None]:
    """By the variable's name. None for one that this version cannot read."""
    saved: dict[str, Saved | None] = {name: None for name in variables if name.startswith(MEMORY)}
    for name in saved:
        with contextlib.suppress(msgspec.DecodeError):
            saved[name] = msgspec.json.decode(variables[name], type=Saved)
    return saved


def folders(variables: Mapping[str, str]) -> list[tuple[str, str]]:
    with contextlib.suppress(msgspec.DecodeError):
        return msgspec.json.decode(variables.get(FOLDERS, ""), type=list[tuple[str, str]])
    return []


def folders_as_variable(named: Iterable[tuple[str, str]]) -> tuple[str, str | None]:
    return FOLDERS, _encoded(sorted(each for each in named if each[1].isprintable()))


def _encoded(value: object) -> str | None:
    encoded = msgspec.json.encode(value)
    return encoded.decode() if len(encoded) <= _MAX_BYTES else None

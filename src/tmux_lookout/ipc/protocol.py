"""What is said on a watcher's socket: one JSON request, then JSON lines back. It is not public."""

from typing import Literal

from msgspec import Struct

from tmux_lookout.model.record import Changes, Entry, Key

Ask = Literal["snapshot", "stream", "hello", "snooze", "wake", "read", "unread"]


class Request(Struct, omit_defaults=True):
    ask: Ask
    key: Key | None = None
    folders: dict[str, str] = {}
    """The asker's environment variables that may name a program's config folder."""


class Absence(Struct, frozen=True):
    """Why a host's agents are missing: it is lost, or has yet to answer."""

    is_lost: bool
    message: str


class Reply(Struct, omit_defaults=True):
    entries: list[Entry] = []
    gone: list[Key] = []
    absent: dict[str, Absence] = {}
    build: str | None = None
    error: str | None = None

    @property
    def changes(self) -> Changes:
        return {**dict.fromkeys(self.gone), **{entry.key: entry for entry in self.entries}}

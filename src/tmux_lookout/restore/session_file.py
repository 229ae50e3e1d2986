"""The content of one file of the store, in each of its versions."""

import msgspec

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import PastSession, Resuming
from tmux_lookout.errors import LookoutError
from tmux_lookout.system import machine, processes

VERSION = 2
# Version 1 had one program, and nothing on the machine or the conditions.
_ADDED_IN_VERSION_2 = {
    "version": 2,
    "program": "claude",
    "machine": None,
    "host": None,
    "pid_space": None,
    "doubts": ["an older lookout stored it, without its machine, its confinement or its account"],
}


class Conditions(msgspec.Struct, frozen=True, kw_only=True):
    """What a resumed agent must have again. It holds no value of any variable."""

    limits: tuple[str, ...]
    salt: str
    variables: tuple[tuple[str, str], ...]
    """The name of each that matters, and a check value for it."""
    files: tuple[str, ...]
    """The executable that ran, and the script that it was given, if any."""
    found_in: str | None
    """The folder that had the program: one that npx put on the PATH, say, or that an alias named."""


class StoredSession(PastSession, frozen=True, kw_only=True):
    """A conversation, and where it was open."""

    version: int = VERSION
    program: str
    name: str
    process: str
    """The identity of the process, which a reused pid does not have."""
    socket: str
    server: str
    pane: str
    target: str
    machine: str | None
    host: str | None
    pid_space: str | None
    conditions: Conditions | None = None
    doubts: tuple[str, ...] = ()
    """The reasons to hold it back that were known while it ran."""
    is_pinned: bool = False
    """`restore` has taken it up, so its server's watcher leaves it in the store."""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.session_id})"

    @property
    def is_from_elsewhere(self) -> bool:
        return self.machine not in (None, machine.identity())

    @property
    def has_our_pids(self) -> bool:
        """False for another machine's, another container's or an earlier boot's."""
        return self.pid_space in (None, machine.pid_space())

    def process_runs(self) -> bool:
        process = processes.live(self.pid) if self.has_our_pids and 0 < self.pid < 2**31 else None
        return process is not None and process.identity == self.process


class Unusable(Exception):
    """The message says what is wrong with the file."""


class Newer(Unusable):
    """A later version of lookout wrote the file."""


def decode(data: bytes) -> StoredSession:
    """Raises Newer, and for damaged data ValueError, TypeError, LookupError or RecursionError."""
    fields = msgspec.json.decode(data)
    if fields["version"] > VERSION:
        raise Newer("was written by a newer lookout")
    added = _ADDED_IN_VERSION_2 if fields["version"] == 1 else {}
    return msgspec.convert(fields | added, StoredSession)


def resuming(program: str) -> Resuming:
    adapter = adapters.installed().get(program)
    if adapter is None or adapter.resuming is None:
        raise LookoutError(f"this lookout cannot resume {program}")
    return adapter.resuming()

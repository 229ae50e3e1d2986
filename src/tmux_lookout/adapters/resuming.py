"""The optional ability to bring a program's conversations back."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct


class PastSession(Struct, frozen=True, kw_only=True):
    """What an adapter is told of a conversation that one of its agents had open."""

    session_id: str
    cwd: str
    config_dir: str
    config_variable: str | None = None
    """The config folder as its environment named it. Two names of one folder may be two accounts."""
    flags: tuple[str, ...] | None = None
    """None if its command line could not be read."""
    prompted: bool
    pid: int


class Resumption(NamedTuple):
    """How to resume a conversation: the permission mode that it gets, and the arguments for `env`."""

    mode: str
    command: list[str]


class NothingSaid(Exception):
    """The conversation never had a prompt, so there is nothing to resume."""


class Resuming(Protocol):
    """What `lookout restore` asks of an adapter."""

    program_folders: Sequence[str]
    """Where installers put the program, in case a pane's PATH lacks it."""

    def worth_keeping(
        self, command: Sequence[str], environment: Mapping[str, str]
    ) -> tuple[tuple[str, ...] | None, str | None]:
        """The `flags` and the `config_variable` of an agent that was started so."""

    def open_now(self, sessions: Collection[PastSession]) -> Mapping[int, str | None]:
        """The session id of each live agent that uses a config folder of theirs, by pid."""

    def resumed_by(self, command: Sequence[str]) -> Collection[str]:
        """The session ids that a command line asks to resume."""

    def was_killed(self, session: PastSession) -> bool:
        """Whether its process, which has ended, had no chance to exit in order."""

    def resumption(self, session: PastSession) -> Resumption:
        """Raises NothingSaid, or LookoutError with the reason why it cannot come back."""

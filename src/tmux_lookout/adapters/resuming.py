"""The optional ability to bring a program's conversations back.

The adapter knows the program's flags, variables, modes and files. `restore/` does the rest:
the store, the panes, and whether the machine, the confinement and the variables are the same.
A doubt is a reason to hold a conversation back, worded to follow its name: "it ran with ...".
"""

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
    mode: str | None = None
    """The permission mode that its record last gave."""
    prompted: bool
    pid: int


class Kept(NamedTuple):
    """What to store of how an agent was started. It holds no prompt and no secret."""

    flags: tuple[str, ...] | None
    config_variable: str | None
    doubts: Sequence[str]


class Resumption(NamedTuple):
    """How to resume a conversation, with no more freedom than it had."""

    environment: list[str]
    """Arguments for `env` that select its config folder."""
    command: list[str]
    """The program and the arguments that name the conversation, as a user would type them."""
    flags: list[str]
    mode: str
    doubts: Sequence[str]
    note: str = ""
    """Why the mode may be stricter than it was."""


class NothingSaid(Exception):
    """The conversation never had a prompt, so there is nothing to resume."""


class Resuming(Protocol):
    """What `lookout restore` asks of an adapter. The program must print its `--version`."""

    def program_folders(self) -> Sequence[str]:
        """Where installers put the program, in case a pane's PATH lacks it."""

    def worth_keeping(self, command: Sequence[str], environment: Mapping[str, str]) -> Kept:
        """Of a live agent that was started so."""

    def variables(self, environment: Mapping[str, str], cwd: str) -> Mapping[str, str]:
        """Those that choose the program's account or endpoint, or that limit it."""

    def open_now(self, sessions: Collection[PastSession]) -> Collection[tuple[int, str | None]]:
        """The pid and the session id of each live agent that uses a config folder of theirs."""

    def resumed_by(self, command: Sequence[str]) -> Collection[str]:
        """The session ids that a command line asks to resume."""

    def was_killed(self, session: PastSession) -> bool:
        """Whether its process, which has ended, had no chance to exit in order."""

    def resumption(self, session: PastSession) -> Resumption:
        """Raises NothingSaid, or LookoutError with the reason why it cannot come back at all."""

"""Resumes the conversations of a program whose command line says all about how it runs."""

import itertools
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import ClassVar

from tmux_lookout.adapters.resuming import Kept, NothingSaid, PastSession, Resumption
from tmux_lookout.adapters.shared import flags
from tmux_lookout.adapters.shared.flags import Flag, Takes
from tmux_lookout.errors import LookoutError

OpenNow = Callable[[], Collection[tuple[int, str | None]]]


class ResumeByFlags(ABC):
    """See `adapters.resuming.Resuming`. A flag that is in neither table holds a conversation back."""

    carried: ClassVar[Mapping[str, Takes]]
    """The flags that a resumed agent gets again, unless `gives_freedom`."""
    dropped: ClassVar[Mapping[str, Takes]]
    """Those that always give freedom, or only say how a conversation begins."""
    resume_words: ClassVar[Sequence[str]]
    """The words after which a command line names the session to resume."""
    folder_variable: ClassVar[str]
    """The variable that moves the folder with its conversations."""
    compared: ClassVar[str]
    """A verbose regular expression for the variables that choose its account or limit it."""

    def __init__(self, open_now: OpenNow) -> None:
        self._open_now = open_now

    @abstractmethod
    def command(self, session_id: str) -> list[str]: ...

    @abstractmethod
    def is_stored(self, session: PastSession) -> bool:
        """Whether the program still has that conversation."""

    def gives_freedom(self, flag: Flag) -> bool:
        """For a carried flag, of which some values do."""
        return False

    def program_folders(self) -> Sequence[str]:
        return ()

    def worth_keeping(self, command: Sequence[str], environment: Mapping[str, str]) -> Kept:
        named = environment.get(self.folder_variable, "")
        words, doubts = flags.worth_remembering(command, self._known, self.dropped)
        return Kept(words, named if os.path.isabs(named) and named.isprintable() else None, doubts)

    def variables(self, environment: Mapping[str, str], cwd: str) -> Mapping[str, str]:
        compared = re.compile(f"{self.folder_variable}|{self.compared}", re.VERBOSE)
        return {name: value for name, value in environment.items() if compared.fullmatch(name)}

    def open_now(self, sessions: Collection[PastSession]) -> Collection[tuple[int, str | None]]:
        return self._open_now()

    def resumed_by(self, command: Sequence[str]) -> Collection[str]:
        words = (part for word in command for part in word.split("=", 1))
        return [value for word, value in itertools.pairwise(words) if word in self.resume_words]

    def was_killed(self, session: PastSession) -> bool:
        return False

    def resumption(self, session: PastSession) -> Resumption:
        """Extend it where the mode is more than the flags say."""
        if not self.is_stored(session):
            if not session.prompted:
                raise NothingSaid
            raise LookoutError(f"its conversation is missing from {session.config_dir}")
        words: list[str] = []
        doubts = ["its flags could not be read"] if session.flags is None else []
        for flag in flags.parse(session.flags or (), self._known):
            if flag.name not in self._known:
                doubts.append(f"it ran with {flag.name}, which lookout does not know")
            elif flag.name in self.carried and not self.gives_freedom(flag):
                words += flag.words
        named = session.config_variable
        environment = [f"{self.folder_variable}={named}"] if named else []
        return Resumption(environment, self.command(session.session_id), words, "default", doubts)

    @property
    def _known(self) -> dict[str, Takes]:
        return {**self.carried, **self.dropped}

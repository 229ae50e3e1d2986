"""Runs commands on one tmux server."""

import functools
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence

import libtmux

from tmux_lookout.errors import LookoutError

Command = Sequence[str]

OLDEST = "3.2a"
# One call carries about 16 kB and, in newer versions, 1,000 arguments.
_MAX_BYTES = 14_000
_MAX_ARGUMENTS = 900
_DIVIDER = "==lookout-divider=="
_ESCAPED_DOLLAR = re.compile(r"\\(?=\$[A-Za-z_{])")


class TmuxError(LookoutError):
    """tmux refused a command. Those after it in the same call were not run."""


class NoServer(TmuxError):
    """tmux is missing, or nothing answers on the socket."""


class Server:
    def __init__(self, socket: str) -> None:
        self.socket = socket
        self.program = shutil.which("tmux")
        self._tmux = libtmux.Server(socket_path=socket, tmux_bin=self.program)

    def may_be_running(self) -> bool:
        return self.program is not None and os.path.exists(self.socket)

    def run(self, *commands: Command) -> list[str]:
        """Runs the commands in as few calls as will hold them, and returns the lines printed."""
        return [line for arguments in _calls(commands) for line in self._call(arguments)]

    def start(self, command: Command) -> list[str]:
        """Runs a `new-session`, for which tmux starts the server if there is none."""
        return self._call(next(_calls([command])), flags="-u")

    def ask(self, *commands: Command) -> list[list[str]]:
        """Like `run`, with each command's lines apart."""
        divider = ("display-message", "-p", _DIVIDER)
        answers: list[list[str]] = [[]]
        for line in self.run(*(each for command in commands for each in (command, divider))):
            if line == _DIVIDER:
                answers.append([])
            else:
                answers[-1].append(line)
        # A client exits with 0 if its server ends meanwhile, or if 3.2a quietly misses a target.
        if len(answers) <= len(commands):
            raise TmuxError("tmux broke off its answer: try again")
        return answers[:-1]

    def expand(self, template: str) -> str:
        return "\n".join(self.run(("display-message", "-p", template)))

    def variables(self) -> dict[str, str]:
        """Our hidden variables."""
        rows = (line.partition("=") for line in self.run(("show-environment", "-gh")))
        return {name: value for name, _, value in rows if name.startswith("LOOKOUT_")}

    @functools.cached_property
    def version(self) -> str:
        return self.expand("#{version}")

    def at_least(self, version: str) -> bool:
        return is_at_least(self.version, version)

    def _call(self, arguments: list[str], flags: str = "-uN") -> list[str]:
        if self.program is None:
            raise NoServer(f"tmux is not on the PATH: install tmux {OLDEST} or newer")
        # -u keeps text whole in the C locale. -N keeps `list-keys` from starting a server.
        done = self._tmux.cmd(flags, *arguments)
        if done.returncode:
            raise self._error(" ".join(done.stderr))
        # tmux 3.4 alone prints a backslash before what looks like a shell variable.
        if any("\\$" in line for line in done.stdout) and self.version == "3.4":
            return [_ESCAPED_DOLLAR.sub("", line) for line in done.stdout]
        return done.stdout

    def _error(self, said: str) -> TmuxError:
        if "usage: tmux" in said:
            return NoServer(f"{self.program} is too old: install tmux {OLDEST} or newer")
        if re.match("no server running|error connecting|server exited|lost server|$", said):
            return NoServer(
                f"no tmux server runs on {self.socket}: start tmux, or name one with -S or -L"
            )
        return TmuxError(f"tmux said: {said}")


def is_at_least(version: str, wanted: str) -> bool:
    """Builds with no number, such as `master`, count as new."""
    have, want = (re.search(r"(\d+)\.(\d+)([a-z]?)", each) for each in (version, wanted))
    if not have or not want or version.startswith("openbsd"):
        return True
    return (int(have[1]), int(have[2]), have[3]) >= (int(want[1]), int(want[2]), want[3])


def set_variable(name: str, value: str | None) -> Command:
    return ("setenv", "-ghu", name) if value is None else ("setenv", "-gh", name, value)


def _calls(commands: Iterable[Command]) -> Iterator[list[str]]:
    call: list[str] = []
    size = 0
    for command in commands:
        # A closing semicolon would end the command.
        words = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in command]
        length = len(os.fsencode(" ".join(words))) + 3
        if call and (size + length > _MAX_BYTES or len(call) + len(words) > _MAX_ARGUMENTS):
            yield call
            call, size = [], 0
        call += [";", *words] if call else words
        size += length
    if call:
        yield call

"""The one place that starts tmux. The other modules of this package name its operations."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn

import libtmux

from tmux_lookout.errors import LookoutError
from tmux_lookout.system import text

Command = Sequence[str]

OLDEST, NEWEST_TESTED = "3.2a", "3.8"
# One call carries about 16 kB and, in newer versions, 1,000 arguments.
_MAX_BYTES = 14_000
_MAX_ARGUMENTS = 900
_ESCAPED_DOLLAR = re.compile(r"\\(?=\$[A-Za-z_{])")
_SPECIAL = re.compile(r'["$\\~\x00-\x1f\x7f]')


class TmuxError(LookoutError):
    """tmux refused a command. Those after it in the same call were not run."""


class NoServer(TmuxError):
    """tmux is missing, or nothing answers on the socket."""


class Server:
    """The tmux server on one socket. Text goes to it and comes back as UTF-8, in any locale."""

    def __init__(self, socket: str) -> None:
        self.socket = socket
        self.program = shutil.which("tmux")
        self._tmux = libtmux.Server(socket_path=socket, tmux_bin=self.program)
        self._standby: subprocess.Popen[bytes] | None = None

    def may_be_running(self) -> bool:
        return self.program is not None and os.path.exists(self.socket)

    def run(self, *commands: Command) -> list[str]:
        """Runs the commands in as few calls as will hold them, and returns the lines printed."""
        return self._unescaped([line for call in _calls(commands) for line in self._call(call)])

    def stand_by(self, wanted: bool) -> None:
        """Starts a tmux client ahead for the next `send`, which halves its delay.

        libtmux cannot, since it gives a client no input. A waiting client keeps the server from
        exiting, so have one only while users are attached.
        """
        if wanted and self._standby is None:
            self._standby = subprocess.Popen(
                [self.program or "tmux", "-uN", "-S", self.socket, "source", "-"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        elif not wanted and self._standby:
            self._standby.communicate()
            self._standby = None

    def send(self, *commands: Command) -> Callable[[], None]:
        """Like `run`, for commands that print nothing and may safely run twice. It does not wait.

        Call the result, on any thread, to be sure that they have run.
        """
        client = self._standby if commands else None
        if client and client.stdin:
            self._standby = None
            with contextlib.suppress(BrokenPipeError), client.stdin as pipe:
                pipe.write(f"{script(*commands)}\n".encode(errors="surrogateescape"))

        def finish() -> None:
            if client is None or client.wait():
                self.run(*commands)

        return finish

    def start(self, command: Command) -> list[str]:
        """Runs a `new-session`, for which tmux starts the server if there is none."""
        return self._call(next(_calls([command])), flags="-u")

    def attach(self, target: str, *then: Command) -> NoReturn:
        """Replaces this process with a client that shows `target`."""
        arguments = next(_calls([("attach-session", "-t", target), *then]))
        # -u, because ssh seldom passes the locale on.
        os.execlp("tmux", "tmux", "-u", "-S", self.socket, *arguments)

    def ask(self, *commands: Command) -> list[list[str]]:
        """Like `run`, with each command's lines apart."""
        divider = os.urandom(8).hex()  # new each time, so that no pane can show it
        divide = ("display-message", "-p", divider)
        answers: list[list[str]] = [[]]
        for call in _calls(each for command in commands for each in (command, divide)):
            for line in self._call(call):
                if line == divider:
                    answers.append([])
                else:
                    answers[-1].append(line)
        # A client exits with 0 if its server ends meanwhile, or if 3.2a quietly misses a target.
        if len(answers) <= len(commands):
            raise TmuxError("tmux broke off its answer: try again")
        return [
            lines if command[0] == "capture-pane" else self._unescaped(lines)
            for command, lines in zip(commands, answers, strict=False)
        ]

    def expand(self, template: str) -> str:
        return "\n".join(self.run(("display-message", "-p", template)))

    def variables(self) -> dict[str, str]:
        """Our hidden variables."""
        rows = (line.partition("=") for line in self.run(("show-environment", "-gh")))
        return {name: value for name, _, value in rows if name.startswith("LOOKOUT_")}

    def pid(self) -> int:
        return int(self.expand("#{pid}"))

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
        return done.stdout

    def _unescaped(self, lines: list[str]) -> list[str]:
        """tmux 3.4 alone prints a backslash before what looks like a shell variable."""
        if any("\\$" in line for line in lines) and self.version == "3.4":
            return [_ESCAPED_DOLLAR.sub("", line) for line in lines]
        return lines

    def _error(self, said: str) -> TmuxError:
        if "usage: tmux" in said:
            return NoServer(f"{self.program} is too old: install tmux {OLDEST} or newer")
        if re.match("no server running|error connecting|server exited|lost server|$", said):
            return NoServer(
                f"no tmux server runs on {self.socket}: start tmux, or name one with -S or -L"
            )
        return TmuxError(f"tmux said: {said}")


def script(*commands: Command) -> str:
    """The commands as the text that tmux parses, in a file or as another command's argument."""

    def quoted(word: str) -> str:
        return '"' + _SPECIAL.sub(lambda match: f"\\{ord(match[0]):03o}", word) + '"'

    return "\n".join(" ".join(map(quoted, command)) for command in commands)


def literal(value: str) -> str:
    """Other people's text, so that tmux draws it and reads no format or style in it."""
    return text.printable(value).replace("#", "##")


def path_text(path: str | os.PathLike[str]) -> str:
    """A path, or another string from the system, as the text that gives tmux the same bytes."""
    return os.fsencode(path).decode(errors="surrogateescape")


def is_at_least(version: str, wanted: str) -> bool:
    """Builds with no number, such as `master`, count as new."""
    have, want = (re.search(r"(\d+)\.(\d+)([a-z]?)", each) for each in (version, wanted))
    if not have or not want or version.startswith("openbsd"):
        return True
    return (int(have[1]), int(have[2]), have[3]) >= (int(want[1]), int(want[2]), want[3])


def is_newer_than_tested(version: str) -> bool:
    return not is_at_least(NEWEST_TESTED, version) or not re.match(r"(next-)?\d", version)


def set_variable(name: str, value: str | None) -> Command:
    return ("setenv", "-ghu", name) if value is None else ("setenv", "-gh", name, value)


def _calls(commands: Iterable[Command]) -> Iterator[list[str]]:
    call: list[str] = []
    size = 0
    for command in commands:
        # A closing semicolon would end the command.
        words = [f"{word[:-1]}\\;" if word.endswith(";") else word for word in command]
        # subprocess encodes arguments for the locale, which this undoes.
        words = [os.fsdecode(word.encode(errors="surrogateescape")) for word in words]
        length = len(os.fsencode(" ".join(words))) + 3
        if call and (size + length > _MAX_BYTES or len(call) + len(words) > _MAX_ARGUMENTS):
            yield call
            call, size = [], 0
        call += [";", *words] if call else words
        size += length
    if call:
        yield call

"""Sends commands through a tmux client that was started beforehand, which halves the delay.

libtmux cannot do this, since it starts a client for each call and gives it no input.
"""

import contextlib
import re
import subprocess
from collections.abc import Callable, Sequence

from tmux_lookout.tmux.server import Command, Server

_SPECIAL = re.compile(r'["$\\~\x00-\x1f\x7f]')


class Courier:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._waiting: subprocess.Popen[bytes] | None = None

    def stand_by(self, wanted: bool) -> None:
        """One that waits keeps the server from exiting, so have one only while clients look on."""
        if wanted and self._waiting is None:
            self._waiting = subprocess.Popen(
                [self._server.program or "tmux", "-uN", "-S", self._server.socket, "source", "-"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        elif not wanted and self._waiting:
            self._waiting.communicate()
            self._waiting = None

    def run(self, commands: Sequence[Command], meanwhile: Callable[[], object]) -> None:
        """Like `Server.run`, for commands that print nothing and may safely run twice.

        `meanwhile` is called while tmux works on them, or else just before.
        """
        client = self._waiting if commands else None
        if client and client.stdin:
            self._waiting = None
            script = "".join(" ".join(map(_quoted, command)) + "\n" for command in commands)
            with contextlib.suppress(BrokenPipeError), client.stdin as pipe:
                pipe.write(script.encode(errors="surrogateescape"))
        meanwhile()
        if client is None or client.wait():
            self._server.run(*commands)


def _quoted(word: str) -> str:
    return '"' + _SPECIAL.sub(lambda match: f"\\{ord(match[0]):03o}", word) + '"'

"""A tmux server that lookout itself starts and ends, as the demo does."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from tmux_lookout.tmux import variables
from tmux_lookout.tmux.server import Server, TmuxError, set_variable

_IDLE = ("sleep", "2147483647")
_SIDES = {"left": "-hb", "right": "-h", "below": "-v"}


class IdlePane(NamedTuple):
    """A pane whose process does nothing, so that another may use its terminal."""

    id: str
    pid: str
    tty: str


class ScratchServer(Server):
    """Reads no tmux.conf of the user's, and ends with this process, even if that is killed."""

    def open(
        self, session: str, window: str, size: tuple[int, int], command: Sequence[str]
    ) -> None:
        """Starts the server, with `command` in pane %0."""
        where = ("-s", session, "-n", window, "-x", str(size[0]), "-y", str(size[1]))
        conf = Path(f"{self.socket}.conf")
        until_we_end = f"while kill -0 {os.getpid()}; do sleep 1; done >/dev/null 2>&1"
        conf.write_text(f"run-shell -b '{until_we_end}; kill #{{pid}}'\n")
        self.start(("-f", str(conf), "new-session", "-d", *where, *command))

    def set_watched_since(self, since: float) -> None:
        self.run(set_variable(variables.SINCE, str(since)))

    def set_options(self, options: Mapping[str, str]) -> None:
        self.run(*(("set-option", "-g", name, value) for name, value in options.items()))

    def add_window(self, session: str, name: str) -> IdlePane:
        try:
            return self._idle_pane("new-window", "-t", f"={session}:", "-n", name)
        except TmuxError:  # there is no such session yet
            return self._idle_pane("new-session", "-s", session, "-n", name)

    def split(self, pane: str, side: str, percent: int = 50) -> IdlePane:
        return self._idle_pane("split-window", _SIDES[side], "-l", f"{percent}%", "-t", pane)

    def attach_command(self, session: str) -> list[str]:
        """The server ends with this client."""
        attach = ["attach-session", "-t", session, ";", "set", "-g", "exit-unattached", "on"]
        return ["tmux", "-u", "-S", self.socket, *attach]

    def processes(self) -> list[psutil.Process]:
        """All that runs under the server."""
        try:
            return psutil.Process(self.pid()).children(recursive=True)
        except (TmuxError, psutil.Error, ValueError):
            return []

    def end(self, known: Sequence[psutil.Process]) -> None:
        """Kills the server and all under it, and the `known` processes, which may have outlived it."""
        processes = [*known, *self.processes()]
        with contextlib.suppress(TmuxError):
            self.run(("kill-server",))
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()

    def _idle_pane(self, *command: str) -> IdlePane:
        (line,) = self.run((*command, "-dPF", "#{pane_id} #{pane_pid} #{pane_tty}", *_IDLE))
        return IdlePane(*line.split())

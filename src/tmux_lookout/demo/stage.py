"""A private tmux server in a throwaway home, with the cast in its panes and lookout started."""

import contextlib
import os
import shlex
import shutil
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.demo import cast, guide
from tmux_lookout.demo.actor import Actor
from tmux_lookout.demo.puppets import Puppets
from tmux_lookout.demo.steps import Part
from tmux_lookout.errors import LookoutError
from tmux_lookout.tmux.server import Command, Server, TmuxError, set_variable
from tmux_lookout.watcher import lifecycle

_KEPT = ("LANG", "LC_", "TERM", "COLORTERM", "PYTHONPATH", "LD_LIBRARY_PATH")
_FIRST_SESSION = "shop"
_STAND_IN = ("sleep", "2147483647")
_TELL_PANE = ("-dPF", "#{pane_id} #{pane_pid} #{pane_tty}")
_SECONDS_ALIVE = 24 * 3600


@dataclass(frozen=True)
class Stage:
    server: Server
    puppets: Puppets

    @property
    def attach_command(self) -> list[str]:
        """The server ends with its client, even if this process is killed."""
        attach = ["attach-session", "-t", _FIRST_SESSION, ";", "set", "-g", "exit-unattached", "on"]
        return ["tmux", "-u", "-S", self.server.socket, *attach]


@contextlib.contextmanager
def set_up() -> Iterator[Stage]:
    """Moves this process into the throwaway home too, so that nothing of the user's is seen."""
    # Inside tmux, the outer server would take the usual prefix.
    prefix = "g" if "TMUX" in os.environ else "b"
    size = shutil.get_terminal_size((120, 36))
    with contextlib.ExitStack() as undo:
        folder = tempfile.TemporaryDirectory(prefix="lookout-demo-", ignore_cleanup_errors=True)
        home = Path(undo.enter_context(folder)).resolve()
        _move_into(home, f"Ctrl-{prefix}")
        server = Server(str(home / "tmux"))
        helpers: list[psutil.Process] = []
        undo.callback(_end, server, helpers)
        if server.program:
            _start(server, size)
        lifecycle.require_new_enough(server)  # which also says so if tmux is missing
        server.run(*_settings(prefix))
        actors = {tty: _actor(part, int(pid), home) for part, (_, pid, tty) in _open_panes(server)}
        puppets = undo.enter_context(contextlib.closing(Puppets(actors)))
        lifecycle.start(server)
        helpers += _children(server)
        yield Stage(server, puppets)


def _move_into(home: Path, prefix: str) -> None:
    (home / "guide").write_text(guide.page(prefix))
    (home / "bin").mkdir()
    shim = home / "bin/lookout"
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m tmux_lookout "$@"\n')
    shim.chmod(0o700)
    environment = {name: value for name, value in os.environ.items() if name.startswith(_KEPT)} | {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(shim.parent), *os.get_exec_path()]),
        "PYTHONUSERBASE": site.getuserbase(),  # we may be installed under the real home
        "SHELL": "/bin/sh",
    }
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(home)


def _start(server: Server, size: os.terminal_size) -> None:
    session = ["new-session", "-d", "-s", _FIRST_SESSION, "-n", "api"]
    session += ["-x", str(max(size.columns, 80)), "-y", str(max(size.lines, 24))]
    shell = ["/bin/sh", "-c", "cat guide; PS1=' $ ' exec /bin/sh"]
    command = ["tmux", "-u", "-S", server.socket, "-f", os.devnull, *session, *shell]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode or done.stderr:
        raise LookoutError(f"cannot start the demo's tmux server: {done.stderr.strip()}")


def _settings(prefix: str) -> list[Command]:
    options = {
        "@lookout-alert": "off",
        "prefix": f"C-{prefix}",
        "prefix2": "C-b",
        "escape-time": "20",
        "default-terminal": "screen-256color",
        "default-command": "/bin/sh",  # a login shell would take lookout off the PATH
        "mouse": "on",
        "status": "2",
        "status-style": "fg=colour252,bg=colour237",
        "status-left": " #S ",
        "status-right": " %H:%M ",
        "status-format[1]": "#[fill=colour235,fg=colour248,bg=colour235]"
        + guide.status_line(f"Ctrl-{prefix}"),
        "window-status-format": " #I:#W ",
        "window-status-current-format": " #I:#W ",
        "window-status-current-style": "bold,bg=colour240",
        "pane-border-format": "",
    }
    return [
        *(("set-option", "-g", name, value) for name, value in options.items()),
        ("bind-key", "B", 'setenv -gh LOOKOUT_WISH board ; run -C "#{E:@lookout-wish}"'),
        set_variable("LOOKOUT_SINCE", str(time.time() - cast.WATCHED_FOR_MINUTES * 60)),
    ]


def _open_panes(server: Server) -> Iterator[tuple[Part, list[str]]]:
    """Each part with its pane's id, pid and terminal."""

    def open_pane(*command: str) -> list[str]:
        return server.run((*command, *_TELL_PANE, *_STAND_IN))[0].split()

    left, below_left, below_guide = cast.BESIDE_THE_GUIDE
    first = open_pane("split-window", "-hb", "-t", "%0")
    yield left, first
    yield below_left, open_pane("split-window", "-l", "33%", "-t", first[0])
    yield below_guide, open_pane("split-window", "-l", "45%", "-t", "%0")
    sessions = {_FIRST_SESSION}
    for (session, window), (part, *beside) in cast.OTHER_WINDOWS.items():
        how = ("new-window", "-t", f"{session}:")
        if session not in sessions:
            how = ("new-session", "-s", session)
        first = open_pane(*how, "-n", window)
        sessions.add(session)
        yield part, first
        for part in beside:
            yield part, open_pane("split-window", "-h", "-t", first[0])


def _actor(part: Part, pid: int, home: Path) -> Actor:
    started_at = int((time.time() - _SECONDS_ALIVE) * 1000)
    cwd = str(home / part.folder)
    return Actor(part, SimulatedAgent(home / ".claude", pid, part.name, cwd, startedAt=started_at))


def _children(server: Server) -> list[psutil.Process]:
    return psutil.Process(int(server.expand("#{pid}"))).children(recursive=True)


def _end(server: Server, helpers: list[psutil.Process]) -> None:
    """The watcher would outlast its server by a moment, and write into the home again."""
    with contextlib.suppress(TmuxError, psutil.Error, ValueError):
        helpers += _children(server)
    with contextlib.suppress(TmuxError):
        server.run(("kill-server",))
    for process in helpers:
        with contextlib.suppress(psutil.Error):
            process.kill()

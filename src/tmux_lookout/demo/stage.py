"""Sets the demo up in a throwaway home, with lookout started, and removes it all afterwards."""

import contextlib
import os
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from tmux_lookout import feed
from tmux_lookout.adapters.claude.simulator import scripted
from tmux_lookout.demo import script
from tmux_lookout.demo.player import Player
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry
from tmux_lookout.tmux import options
from tmux_lookout.tmux.scratch import IdlePane, ScratchServer
from tmux_lookout.watcher import lifecycle

_KEPT_VARIABLES = ("LANG", "LC_", "TERM", "COLORTERM", "PYTHONPATH", "LD_LIBRARY_PATH")
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_SESSION, _WINDOW = next(iter(script.WINDOWS))
_DEFAULT_KEYS = options.parse({}).keys
_KEYS = (
    (_DEFAULT_KEYS["next"][0], "next", "next agent that needs you"),
    (_DEFAULT_KEYS["back"][0], "back", "back to where you were"),
    (_DEFAULT_KEYS["pick"][0], "pick", "pick an agent"),
    (_DEFAULT_KEYS["board"][0], "board", "read and reply on the board"),
    ("d", "quit", "leave the demo"),
)


def run() -> None:
    """Attaches this terminal to the demo until the user leaves."""
    with _set_up() as (server, player):
        attach = server.attach_command(_SESSION)
        with subprocess.Popen(attach, stderr=subprocess.PIPE, text=True) as client:
            try:
                player.play(lambda: client.poll() is None)
            finally:
                client.terminate()
            _, complaint = client.communicate()
        if client.returncode and complaint:
            raise LookoutError(f"tmux cannot use this terminal: {complaint.strip()}")


def snapshot() -> list[Entry]:
    """The agents as they are when the demo starts."""
    with _set_up() as (server, _):
        return feed.snapshot(server.socket)


@contextlib.contextmanager
def _set_up() -> Iterator[tuple[ScratchServer, Player]]:
    for number in _ENDING_SIGNALS:
        signal.signal(number, _exit)
    prefix = "g" if "TMUX" in os.environ else "b"  # an outer tmux would take the usual one
    columns, rows = shutil.get_terminal_size((120, 36))
    with contextlib.ExitStack() as undo:
        folder = tempfile.TemporaryDirectory(prefix="lookout-demo-", ignore_cleanup_errors=True)
        home = Path(undo.enter_context(folder)).resolve()
        _move_into(home)
        server = ScratchServer(str(home / "tmux"))
        processes: list[psutil.Process] = []
        undo.callback(server.end, processes)  # or the watcher would write into the home again
        shell = ["/bin/sh", "-c", "echo \"$0\"; PS1=' $ ' exec /bin/sh", _guide(prefix)]
        server.open(_SESSION, _WINDOW, (max(columns, 80), max(rows, 24)), shell)
        lifecycle.require_new_enough(server)
        server.set_options(_options(prefix))
        server.set_watched_since(time.time() - script.WATCHED_FOR_MINUTES * 60)
        agents = {
            pane.tty: scripted.in_home(
                home, int(pane.pid), name, script.CHECKOUTS[name], script.SCRIPTS[name]
            )
            for name, pane in _open_panes(server)
        }
        player = undo.enter_context(contextlib.closing(Player(agents)))
        lifecycle.start(server)
        processes += server.processes()
        yield server, player


def _exit(number: int, _frame: object) -> None:
    for each in _ENDING_SIGNALS:  # a second signal must not cut the clean-up short
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def _move_into(home: Path) -> None:
    """Makes it the home of this process too, so that none of the user's agents is found."""
    shim = home / "bin/lookout"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m tmux_lookout "$@"\n')
    shim.chmod(0o700)
    path, user_base = [str(shim.parent), *os.get_exec_path()], site.getuserbase()
    for name in os.environ:
        if not name.startswith(_KEPT_VARIABLES):
            del os.environ[name]
    os.environ.update(HOME=str(home), PATH=os.pathsep.join(path), SHELL="/bin/sh")
    os.environ["PYTHONUSERBASE"] = user_base  # we may be installed under the real home
    os.chdir(home)


def _guide(prefix: str) -> str:
    """With the prompt it fills 39 by 10 cells, which is its pane on a small terminal."""
    keys = [f" \x1b[1mCtrl-{prefix} {key}\x1b[m  {meaning}" for key, _, meaning in _KEYS]
    title = f" \x1b[1mThese {len(script.SCRIPTS)} agents are simulated.\x1b[m"
    return "\n".join([title, "", *keys, "", " Answer a dialog, or run lookout here."])


def _options(prefix: str) -> dict[str, str]:
    keys = "  ".join(f"#[bold]{key}#[nobold] {word}" for key, word, _ in _KEYS)
    return {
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
        "status-format[1]": "#[fill=colour235,fg=colour248,bg=colour235,align=centre]"
        f"Simulated agents · #[bold]Ctrl-{prefix}#[nobold] then  {keys}",
        "window-status-format": " #I:#W ",
        "window-status-current-format": " #I:#W ",
        "window-status-current-style": "bold,bg=colour240",
        "pane-border-format": "",
    }


def _open_panes(server: ScratchServer) -> Iterator[tuple[str, IdlePane]]:
    (_, first_names), *other_windows = script.WINDOWS.items()
    left = server.split("%0", "left")
    panes = left, server.split(left.id, "below", 33), server.split("%0", "below", 45)
    yield from zip(first_names, panes, strict=True)
    for (session, window), (name, *beside) in other_windows:
        left = server.add_window(session, window)
        yield name, left
        yield from ((other, server.split(left.id, "right")) for other in beside)

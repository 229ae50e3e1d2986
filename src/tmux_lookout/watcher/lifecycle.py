"""Starts and stops the watcher of a tmux server."""

import contextlib
import itertools
import os
import sys
import time
from collections.abc import Iterator

import psutil

from tmux_lookout import adapters
from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.outputs import state_files
from tmux_lookout.restore import store
from tmux_lookout.system import files, paths, processes
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import options, supervision, wiring
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import NEWEST_TESTED, OLDEST, Server, is_newer_than_tested
from tmux_lookout.tmux.wiring import hooks, keys
from tmux_lookout.watcher import build

_MODULE = "tmux_lookout.watcher"
# UTF-8 whatever the locale says, as tmux and the agents' files are.
_PYTHON = (sys.executable, "-P", "-X", "utf8", "-m")
_STARTS_WITHIN, _ENDS_WITHIN = 60.0, 3.0
_LONGEST_SOCKET_PATH = 103 if sys.platform == "darwin" else 107
# tmux's jobs get the server's environment, which lacks what the user's shell has set.
_PASSED_ON = (
    "PATH",
    "HOME",
    "XDG_STATE_HOME",
    "LOOKOUT_STALL_AFTER",
    "PYTHONPATH",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
)


def start(server: Server, *, despite_bad_options: bool = False) -> list[str]:
    """Returns once the agents are shown, with a line for each thing that the user should know."""
    require_new_enough(server)
    if len(os.fsencode(paths.watcher_socket(server.socket))) > _LONGEST_SOCKET_PATH:
        raise LookoutError("the path of tmux's socket is too long for ours: use a shorter one")
    settings = options.read(server)
    problems = [*settings.problems, *keys.invalid(server, settings.keys)]
    if problems and not despite_bad_options:
        raise LookoutError(problems[0])
    with locked(os.path.dirname(server.socket)):
        if client.running_build(server.socket) != build.fingerprint():
            _end_watcher(server)
            wiring.load(server)
            _launch(server)
        unbound = wiring.wire(server, settings)  # while the watcher finds the agents
        _wait_until_up(server)
        return [*settings.problems, *unbound]


def stop(server: Server) -> None:
    try:
        require_new_enough(server)
        with locked(os.path.dirname(server.socket)):
            _end_watcher(server)
            wiring.unwire(server)
            store.forget_server(server)
    finally:  # also if the server has gone
        state_files.sweep()


def bound_keys(server: Server) -> dict[str, list[str]]:
    """The keys that run each action now."""
    return keys.bound(server, options.read(server).keys)


def require_new_enough(server: Server) -> None:
    if not server.at_least(OLDEST):
        raise LookoutError(
            f"tmux {server.version} is too old: install {OLDEST} or newer, and restart its server"
        )


def _launch(server: Server) -> None:
    board = (*_PYTHON, "tmux_lookout", "-S", server.socket, "board", "--popup")
    supervision.set_board(server, board)
    names = {*_PASSED_ON, *(adapter.folder_variable for adapter in adapters.installed().values())}
    environment = {name: value for name, value in os.environ.items() if name in names}
    supervision.launch(server, (*_PYTHON, _MODULE, server.socket), environment)


def _wait_until_up(server: Server) -> None:
    deadline = time.monotonic() + _STARTS_WITHIN
    for attempt in itertools.count(1):
        if client.running_build(server.socket):
            return
        if (attempt % 50 == 0 and supervision.has_died(server)) or time.monotonic() > deadline:
            raise LookoutError(f"the watcher did not come up: see {paths.log_file()}")
        time.sleep(0.01)


def _end_watcher(server: Server) -> None:
    if pid := supervision.withdraw(server):
        with contextlib.suppress(*processes.UNREADABLE):
            _end(psutil.Process(pid), server)
    files.remove(paths.watcher_socket(server.socket))
    hooks.end_waiting(server)


def _end(process: psutil.Process, server: Server) -> None:
    # Its pid may have been reused. If its command cannot be read, its ancestry has to do.
    command = processes.Process(process.pid).command()
    is_under_tmux = server.pid() in processes.lineage(process.pid)
    if is_under_tmux if command is None else {_MODULE, server.socket} <= set(command):
        process.terminate()
        process.resume()
        try:
            process.wait(_ENDS_WITHIN)
        except psutil.TimeoutExpired:
            process.kill()
            process.wait(_ENDS_WITHIN)


def check(server: Server, settings: Settings) -> Iterator[Finding]:
    require_new_enough(server)
    yield Grade.OK, f"tmux {server.version} runs on {server.socket}"
    if is_newer_than_tested(server.version):
        yield (
            Grade.NOTE,
            f"tmux {server.version} is newer than those tested ({OLDEST} to {NEWEST_TESTED})",
        )
    if client.ask(server.socket, "hello").build == build.fingerprint():
        yield Grade.OK, "the watcher answers"
    else:
        yield Grade.FAULT, "the watcher is of another version: run lookout start"
    yield from keys.check(server, settings.keys)

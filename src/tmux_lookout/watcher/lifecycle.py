"""Starts and stops the watcher of a tmux server."""

import contextlib
import itertools
import os
import secrets
import shlex
import sys
import time
from collections.abc import Iterator

import psutil

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.restore import store
from tmux_lookout.system import paths
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import options, wiring
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import OLDEST, Server, set_variable
from tmux_lookout.tmux.wiring import keys
from tmux_lookout.watcher import build

_MODULE = "tmux_lookout.watcher"
_FIRST_PICTURE_WITHIN = 60.0
_LONGEST_SOCKET_PATH = 103 if sys.platform == "darwin" else 107
# tmux's jobs get the server's environment, which lacks what the user's shell has set.
_PASSED_ON = (
    "PATH",
    "HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CONFIG_DIR",
    "LOOKOUT_STALL_AFTER",
    "PYTHONPATH",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
)


def start(server: Server, *, despite_bad_options: bool = False) -> list[str]:
    """Returns once the first picture is up, with a line for each thing that the user should know."""
    require_new_enough(server)
    if len(os.fsencode(paths.watcher_socket(server.socket))) > _LONGEST_SOCKET_PATH:
        raise LookoutError("the path of tmux's socket is too long for ours: use a shorter one")
    settings = options.read(server)
    problems = [*settings.problems, *keys.invalid(server, settings.keys)]
    if problems and not despite_bad_options:
        raise LookoutError(problems[0])
    with _one_at_a_time(server):
        if _running_build(server) != build.fingerprint():
            _end_watcher(server)
            wiring.load(server)
            _launch(server)
        return [*settings.problems, *wiring.wire(server, settings)]


def stop(server: Server) -> None:
    require_new_enough(server)
    with _one_at_a_time(server):
        _end_watcher(server)
        wiring.unwire(server)
        store.forget_server(server)


def require_new_enough(server: Server) -> None:
    if not server.at_least(OLDEST):
        raise LookoutError(
            f"tmux {server.version} is too old: install {OLDEST} or newer, and restart its server"
        )


def _one_at_a_time(server: Server) -> contextlib.AbstractContextManager[None]:
    return locked(os.path.dirname(server.socket))


def _running_build(server: Server) -> str | None:
    try:
        return client.ask(server.socket, client.Request("hello")).build
    except client.NoWatcher:
        return None


def _launch(server: Server) -> None:
    token = secrets.token_hex(8)
    environment = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
    supervise = ["/bin/sh", str(wiring.FILES / "supervise"), server.program or "", server.socket]
    watcher = [sys.executable, "-P", "-m", _MODULE, server.socket]
    command = ["/usr/bin/env", *environment, *supervise, token, *watcher, token]
    server.run(
        ("if", "-F", "#{LOOKOUT_SINCE}", "", f"setenv -gh LOOKOUT_SINCE {time.time()}"),
        set_variable("LOOKOUT_TOKEN", token),
        # Through a variable, or tmux would expand what looks like a format in our paths.
        set_variable("LOOKOUT_COMMAND", f"exec {shlex.join(command)}"),
        ("run-shell", "-b", "#{LOOKOUT_COMMAND}"),
        set_variable("LOOKOUT_COMMAND", None),
        set_variable("LOOKOUT_FRESH_UNTIL", None),
    )
    deadline = time.monotonic() + _FIRST_PICTURE_WITHIN
    for attempt in itertools.count(1):
        if _running_build(server):
            return
        # The supervisor writes 0 there when a watcher dies.
        died = attempt % 50 == 0 and server.expand("#{LOOKOUT_FRESH_UNTIL}") == "0"
        if died or time.monotonic() > deadline:
            raise LookoutError(f"the watcher did not come up: see {paths.log_file()}")
        time.sleep(0.01)


def _end_watcher(server: Server) -> None:
    server.run(set_variable("LOOKOUT_TOKEN", None))
    pid = server.expand("#{LOOKOUT_WATCHER}")
    with contextlib.suppress(psutil.Error, ValueError):
        process = psutil.Process(int(pid))
        if {_MODULE, server.socket} <= set(process.cmdline()):
            process.terminate()
            process.resume()
            try:
                process.wait(3)
            except psutil.TimeoutExpired:
                process.kill()
    with contextlib.suppress(FileNotFoundError):
        os.unlink(paths.watcher_socket(server.socket))
    # Lets go of the tmux client with which it was waiting for news.
    server.run(("wait-for", "-S", "lookout"))


def check(server: Server, settings: Settings) -> Iterator[Finding]:
    require_new_enough(server)
    yield Grade.OK, f"tmux {server.version} runs on {server.socket}"
    if client.ask(server.socket, client.Request("hello")).build == build.fingerprint():
        yield Grade.OK, "the watcher answers"
    else:
        yield Grade.FAULT, "the watcher is of another version: run lookout start"
    yield from keys.check(server, settings.keys)

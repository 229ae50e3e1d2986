"""Checks the set-up. Each finding is one line: what is so and, if it is wrong, how to mend it."""

import os
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.model.record import Agent, Group, State
from tmux_lookout.monitor import scan
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.outputs.alerts import channels
from tmux_lookout.remote import fleet
from tmux_lookout.system import paths
from tmux_lookout.tmux import wiring
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle


def examine(server: Server) -> Iterator[Finding]:
    tmux = TmuxReader(server)
    settings = tmux.settings()
    try:
        yield from lifecycle.check(server, settings)
        yield from wiring.check(server, settings)
    except LookoutError as error:
        yield Grade.FAULT, str(error)
    yield from ((Grade.FAULT, problem) for problem in settings.problems)
    yield from scan.check(tmux, settings)
    for folder in settings.config_dirs:
        if not os.path.isdir(folder):
            yield Grade.FAULT, f"{folder} is no folder: mend @lookout-config-dirs"
    yield _state_files()
    yield from channels.check(settings)
    yield from fleet.check(settings)
    if os.path.isfile(paths.log_file()):
        yield Grade.NOTE, f"past errors are in {paths.log_file()}"


def send_test_alert(server: Server) -> Iterator[Finding]:
    tmux = TmuxReader(server)
    sends = channels.deliveries([sample_agent()], tmux.clients(), tmux.settings())
    if not sends:
        yield Grade.FAULT, "alerts are off: set @lookout-alert to bell, desktop or terminal"
    for name, send in sends:
        try:
            send()
            yield Grade.OK, f"test alert sent: {name}"
        except LookoutError as error:
            yield Grade.FAULT, f"test alert failed: {name}: {error}"


def _state_files() -> Finding:
    folder = paths.state_dir()
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"x")
    except OSError as error:
        return Grade.FAULT, f"cannot write in {folder} ({error.strerror}): set XDG_STATE_HOME"
    return Grade.OK, f"state files go to {folder}"


def sample_agent() -> Agent:
    return Agent(
        pid=os.getpid(),
        name="lookout test",
        state=State.AWAITING_DIALOG,
        group=Group.WAITING,
        reason="this is a test alert",
        since=datetime.now(UTC).replace(microsecond=0),
    )

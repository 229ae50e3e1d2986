"""Checks the set-up. Each finding is one line: what is so and, if it is wrong, how to mend it."""

import os
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime

from tmux_lookout.adapters.claude import versions
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.model.record import Agent, Group, Kind, State
from tmux_lookout.monitor import scan
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.monitor.scene import Scene
from tmux_lookout.outputs.alerts import channels
from tmux_lookout.remote import fleet
from tmux_lookout.system import paths
from tmux_lookout.tmux import wiring
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle


def examine(server: Server) -> Iterator[Finding]:
    scene, config_dirs = scan.look(server)
    try:
        yield from lifecycle.check(server, scene.settings)
        yield from wiring.check(server, scene.settings)
    except LookoutError as error:
        yield Grade.FAULT, str(error)
    yield from ((Grade.FAULT, problem) for problem in scene.settings.problems)
    yield from _claude(scene, config_dirs)
    yield _state_files()
    yield from channels.check(scene.settings)
    yield from ((Grade.OK if ok else Grade.FAULT, line) for ok, line in fleet.check(scene.settings))
    if os.path.isfile(paths.log_file()):
        yield Grade.NOTE, f"past errors are in {paths.log_file()}"


def send_test_alert(server: Server) -> Iterator[Finding]:
    panes = Panes(server)
    sends = channels.deliveries([sample_agent()], panes.clients(), panes.settings())
    if not sends:
        yield Grade.FAULT, "alerts are off: set @lookout-alert to bell, desktop or terminal"
    for name, send in sends:
        try:
            send()
            yield Grade.OK, f"test alert sent: {name}"
        except LookoutError as error:
            yield Grade.FAULT, f"test alert failed: {name}: {error}"


def _claude(scene: Scene, config_dirs: set[str]) -> Iterator[Finding]:
    files = [t.file for t in scene.roster.agents.values() if t.file and t.file.is_agent]
    if found := sorted(filter(os.path.isdir, config_dirs)):
        yield Grade.OK, f"agents in {', '.join(found)}: {len(files)}"
    else:
        yield (
            Grade.NOTE,
            "no Claude Code folder yet: if yours is elsewhere, set @lookout-config-dirs",
        )
    for folder in scene.settings.config_dirs:
        if not os.path.isdir(folder):
            yield Grade.FAULT, f"{folder} is no folder: mend @lookout-config-dirs"
    for path, cause in sorted(scene.roster.unreadable.items()):
        yield Grade.NOTE, f"{path} is skipped ({cause}): delete it if it stays so"
    for version in sorted({file.version for file in files if file.version}):
        if versions.is_newer_than_tested(version):
            tested = ", ".join(versions.TESTED)
            yield Grade.NOTE, f"Claude Code {version} is newer than those tested ({tested})"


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
        session_id=None,
        name="lookout test",
        cwd=None,
        kind=Kind.INTERACTIVE,
        host=None,
        state=State.AWAITING_DIALOG,
        group=Group.WAITING,
        reason="this is a test alert",
        since=datetime.now(UTC).replace(microsecond=0),
        tool=None,
        tool_args_summary=None,
        pane=None,
        target=None,
        dialog=None,
    )

"""Checks the set-up. Each finding is one line: what is so and, if it is wrong, how to mend it."""

import importlib.util
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum

from tmux_lookout import hosts, link, places
from tmux_lookout.agent import Agent, Group, Kind, State
from tmux_lookout.alerts import channels
from tmux_lookout.claude import versions
from tmux_lookout.errors import LookoutError
from tmux_lookout.monitor import scan
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.monitor.scene import Scene
from tmux_lookout.tmux import keys
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import build, control


class Grade(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


Finding = tuple[Grade, str]
_SLOWEST_STATUS = 30


def examine(server: Server) -> Iterator[Finding]:
    scene, config_dirs = scan.look(server)
    try:
        control.require_new_enough(server)
        yield Grade.OK, f"tmux {server.version} runs on {server.socket}"
        yield from _watcher(server, scene.settings)
    except LookoutError as error:
        yield Grade.FAULT, str(error)
    yield from ((Grade.FAULT, problem) for problem in scene.settings.problems)
    yield from _claude(scene, config_dirs)
    yield _state_files()
    yield from _alerts(scene.settings)
    yield from ((Grade.OK if ok else Grade.FAULT, line) for ok, line in hosts.check(scene.settings))
    if os.path.isfile(places.log_file()):
        yield Grade.NOTE, f"past errors are in {places.log_file()}"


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


def _watcher(server: Server, settings: Settings) -> Iterator[Finding]:
    if link.ask(server.socket, link.Request("hello")).build == build.fingerprint():
        yield Grade.OK, "the watcher answers"
    else:
        yield Grade.FAULT, "the watcher is of another version: run lookout start"
    yield from ((Grade.FAULT, problem) for problem in keys.unavailable(server, settings.keys))
    status, interval = server.run(
        *(("show", "-gv", name) for name in ("status", "status-interval"))
    )
    if status == "off" and "status" in settings.show:
        yield Grade.NOTE, "the status line is off, so the segment is hidden: set -g status on"
    layout = "".join(server.run(("show", "-g", "status-format")))
    if "status" in settings.show and not re.search("status-right[^-]|@lookout-segment", layout):
        yield Grade.NOTE, "your status-format has no status-right: add #{E:@lookout-segment} to it"
    if not 0 < int(interval) <= _SLOWEST_STATUS:
        yield Grade.NOTE, f"ages tick only every status-interval ({interval}): set it to 15 or less"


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
    folder = places.state_dir()
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"x")
    except OSError as error:
        return Grade.FAULT, f"cannot write in {folder} ({error.strerror}): set XDG_STATE_HOME"
    return Grade.OK, f"state files go to {folder}"


def _alerts(settings: Settings) -> Iterator[Finding]:
    if "desktop" in settings.alert and not shutil.which(channels.NOTIFIER):
        cure = "install it, or set @lookout-alert to 'bell terminal'"
        yield Grade.NOTE, f"desktop alerts need {channels.NOTIFIER}: {cure}"
    if settings.alert_apprise and not importlib.util.find_spec("apprise"):
        yield Grade.FAULT, "Apprise is not installed: install tmux-lookout with its [apprise] extra"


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

"""One look at every agent, with nothing left running."""

import contextlib
import os
import time

from tmux_lookout.adapters.claude import folders
from tmux_lookout.ipc import client
from tmux_lookout.model.record import Entry
from tmux_lookout.monitor import peers
from tmux_lookout.monitor.entries import Picture
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.monitor.scene import Scene
from tmux_lookout.monitor.screens import Wait, capture
from tmux_lookout.tmux.server import Server

_REWRITE_TAKES = 0.05


def look(server: Server) -> tuple[Scene, set[str]]:
    """The evidence, not yet classified, and the config folders that it came from."""
    panes = Panes(server)
    scene = Scene(panes, panes.settings(), watched_since=time.time(), exits=None, memories={})
    scene.read_layout()
    config_dirs = folders.candidates([*scene.settings.config_dirs, *scene.survey.config_dirs])
    for config_dir in config_dirs:
        scene.roster.scan(config_dir)
    if any(map(_was_just_written, scene.roster.unreadable)):
        time.sleep(_REWRITE_TAKES)
        for config_dir in config_dirs:
            scene.roster.scan(config_dir)
    return scene, config_dirs


def scan(server: Server) -> list[Entry]:
    scene, _ = look(server)
    entries = scene.settle(time.time())
    panes = {pid: scene.dialog_pane(pid) for pid, entry in entries.items() if entry}
    waits = [Wait(pid, pane) for pid, pane in panes.items() if pane]
    scene.show({wait.pid: screen for wait, _, screen in capture(server, waits)})
    picture = Picture()
    for pid, entry in (entries | scene.settle(time.time())).items():
        picture.put((None, pid), entry)
    for socket in peers.others(server.socket):
        with contextlib.suppress(client.NoWatcher):
            theirs = peers.in_their_panes(client.snapshot(socket))
            picture.overlay({key: entry for key, entry in theirs.items() if entry})
    picture.take_changes()
    return list(picture.entries.values())


def _was_just_written(path: str) -> bool:
    try:
        return time.time() - os.stat(path).st_mtime < 1
    except OSError:
        return False

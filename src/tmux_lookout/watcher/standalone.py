"""State files with no tmux: a monitor that answers only for agents that no watcher has."""

import contextlib
import time

from tmux_lookout.monitor.loop import Monitor
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.outputs.state_files import StateFiles
from tmux_lookout.tmux.server import Server


def keep_state_files(tmux_socket: str) -> None:
    tmux = TmuxReader(Server(tmux_socket))
    monitor = Monitor(tmux, tmux.settings(), time.time(), {}, {})
    files = StateFiles(Claims(), tmux_socket=None)
    with contextlib.closing(monitor), contextlib.closing(files):
        changes = monitor.first_entries()
        while True:
            files.update(changes)
            files.maintain(monitor.passes)
            changes = monitor.step()

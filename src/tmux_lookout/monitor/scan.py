"""Reads every agent once, and leaves nothing running."""

import time

from tmux_lookout.ipc import client
from tmux_lookout.model.finding import Finding
from tmux_lookout.model.record import Entry
from tmux_lookout.monitor import peers
from tmux_lookout.monitor.discovery import Discovery
from tmux_lookout.monitor.entries import Entries
from tmux_lookout.monitor.rules import Timing
from tmux_lookout.monitor.screens import Reading, capture
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.monitor.tracker import Tracker
from tmux_lookout.tmux.options import Settings


def scan(tmux: TmuxReader, settings: Settings) -> list[Entry]:
    entries = Entries({})
    for pid, entry in _find(tmux, settings)[1].items():
        entries.put((None, pid), entry)
    for socket in peers.others(tmux.server.socket):
        for reply in client.Connection(socket, "snapshot"):
            entries.overlay(peers.in_their_panes(reply))
    return list(filter(None, entries.take_changes().values()))


def check(tmux: TmuxReader, settings: Settings) -> list[Finding]:
    """What the adapters have to say to `lookout doctor`."""
    return list(_find(tmux, settings)[0].check())


def _find(tmux: TmuxReader, settings: Settings) -> tuple[Discovery, dict[int, Entry | None]]:
    now, panes = time.time(), tmux.layout().panes
    discovery, tracker = Discovery({}), Tracker(Timing(now, settings.stall_after), None, {})
    tracker.set_panes(panes)
    tracker.take(discovery.scan_processes(panes), now)
    for folder in discovery.folders(settings.config_dirs):
        tracker.take(discovery.on_file(folder, None), now)
    own = tracker.settle(time.time(), {})
    tracker.take(discovery.offer_unclaimed(tracker.claimed_panes), now)
    own |= tracker.settle(time.time(), {})
    readings = [Reading(pid, pane) for pid in own if (pane := tracker.pane_to_read(pid))]
    tracker.set_screens({each.pid: screen for each, screen in capture(tmux.server, readings)})
    return discovery, own | tracker.settle(time.time(), {})

"""Takes a tmux client to an agent, wherever that is."""

import contextlib
import os
import sys

from tmux_lookout import adapters
from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc.client import NoWatcher, ask
from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.tmux import layout, navigation
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Server


def jump(server: Server, client: Client, entry: Entry) -> None:
    navigation.go(server, client, pane_for(server, entry, client.session), zoom=_zooms(entry))


def jump_from_here(server: Server, entry: Entry) -> None:
    """Moves the client that this process runs in, else the latest; with none, attaches this terminal."""
    if entry.agent.state is State.CRASHED and not (entry.reachable or entry.agent.host):
        with contextlib.suppress(NoWatcher):
            ask(server.socket, "read", entry.key)
    name, session = navigation.here(server)
    clients = layout.read_clients(server)
    if clients:
        client = max(clients, key=lambda c: (not c.is_control, c.name == name, c.active_at))
        jump(server, client, entry)
        return
    pane = pane_for(server, entry, session)
    navigation.select(server, pane, zoom=_zooms(entry))
    if sys.stdin.isatty() and "TMUX" not in os.environ:
        server.attach(pane)


def _zooms(entry: Entry) -> bool:
    """Another host zooms its own pane."""
    return entry.is_cramped and not entry.agent.host


def pane_for(server: Server, entry: Entry, session: str) -> str:
    """The agent's pane. A job with none gets a window in `session`, the same one each time."""
    agent = entry.agent
    name = wording.name(agent)
    if agent.host:
        return calls.pane_for(server, entry, session)
    if agent.pane:
        return agent.pane
    if agent.state is State.CRASHED:
        raise LookoutError(f"{name} has crashed, and its pane is gone")
    adapter = adapters.installed().get(agent.program or "")
    if not (entry.job_id and adapter and adapter.attach_command):
        raise LookoutError(f"{name} is in no pane of this tmux server: see lookout list")
    return navigation.window_for(
        server, f"job {entry.job_id}", name, adapter.attach_command(entry), session
    )

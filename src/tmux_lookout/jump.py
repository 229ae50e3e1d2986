"""Takes a tmux client to an agent, wherever that is."""

import contextlib
import os
import shutil
import sys

from tmux_lookout import link, words
from tmux_lookout.agent import Entry, State
from tmux_lookout.errors import LookoutError
from tmux_lookout.hosts import calls
from tmux_lookout.tmux import layout, travel
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Server


def jump(server: Server, client: Client, entry: Entry) -> None:
    travel.go(server, client, pane_for(server, entry, client.session))


def jump_from_here(server: Server, entry: Entry) -> None:
    """Moves the client that this process runs in, else the latest; with none, attaches this terminal."""
    if entry.agent.state is State.CRASHED and not (entry.reachable or entry.agent.host):
        with contextlib.suppress(link.NoWatcher):
            link.ask(server.socket, link.Request("dismiss", entry.key))
    name, _, session = server.expand("#{client_name}\t#{session_id}").partition("\t")
    clients = layout.read_clients(server)
    if clients:
        client = max(clients, key=lambda c: (not c.is_control, c.name == name, c.active_at))
        jump(server, client, entry)
        return
    pane = pane_for(server, entry, session)
    select(server, pane)
    if sys.stdin.isatty() and "TMUX" not in os.environ:
        os.execlp("tmux", "tmux", "-S", server.socket, "attach-session", "-t", pane)


def select(server: Server, pane: str) -> None:
    server.run(("select-window", "-t", pane), ("select-pane", "-Z", "-t", pane))


def pane_for(server: Server, entry: Entry, session: str) -> str:
    """The agent's pane. A job with none gets a window in `session`, the same one each time."""
    agent = entry.agent
    name = words.name(agent)
    if agent.host:
        return calls.pane_for(server, entry, session)
    if agent.pane:
        return agent.pane
    if agent.state is State.CRASHED:
        raise LookoutError(f"{name} has crashed, and its pane is gone")
    if entry.job_id is None:
        raise LookoutError(f"{name} is in no pane of this tmux server: see lookout list")
    return travel.window_for(server, f"job {entry.job_id}", name, _attach(entry), session)


def _attach(entry: Entry) -> list[str]:
    # tmux's PATH is seldom the login shell's.
    usual = map(os.path.expanduser, ("~/.local/bin", "~/.claude/local"))
    claude = shutil.which("claude", path=os.pathsep.join([os.environ.get("PATH", ""), *usual]))
    if claude is None:
        raise LookoutError("claude is not on the PATH: run lookout start from a shell that has it")
    if not entry.job_id or entry.job_id.startswith("-"):
        raise LookoutError("that job's id makes no sense: open it with claude agents")
    return [*config_dir_words(entry.config_dir), claude, "attach", entry.job_id]


def config_dir_words(config_dir: str | None) -> list[str]:
    """What `env` needs for Claude Code to use that folder. Naming the default would change it."""
    if config_dir in (None, os.path.realpath(os.path.expanduser("~/.claude"))):
        return ["-u", "CLAUDE_CONFIG_DIR"]
    return [f"CLAUDE_CONFIG_DIR={config_dir}"]

"""After any sequence of events, the watcher shows what a fresh scan would."""

import os
import re
import signal
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from rig import Sandbox, until
from tmux_lookout.model import wording
from tmux_lookout.model.record import Group
from tmux_lookout.monitor.scan import scan
from tmux_lookout.monitor.tmux_reader import TmuxReader
from tmux_lookout.tmux.server import Server

STATUSES = [("busy",), ("shell",), ("waiting", "permission prompt"), ("waiting", "input needed")]
MOVES = ["new", "split", "status", "rename", "exit", "close", "join", "break", "swap", "link"]
MOVES += ["group", "renumber", "rename session", "attach", "detach", "next", "kill watcher"]


class World:
    def __init__(self, box):
        self.box = box
        self.agents = []
        self.clients = []

    def do(self, move, n):
        box, agent = self.box, self.agents and self.agents[n % len(self.agents)]

        def tmux(*command):
            box.tmux(*command, check=False)  # such as joining a pane to itself

        if move == "new" or not agent:
            self.agents.append(box.agent(f"n{n}", "busy", where=("new-window", "-d", "-t", "$0:")))
        elif move == "split":
            box.tmux("select-layout", "-t", agent.pane, "tiled")
            self.agents.append(box.agent(f"s{n}", "busy", where=("split-window", "-t", agent.pane)))
        elif move == "status":
            agent.set(*STATUSES[n % len(STATUSES)])
        elif move == "rename":
            agent.write(name=f"r{n}")
        elif move in ("exit", "close"):
            agent.leave()
            self.agents.remove(agent)
            os.kill(agent.pid, signal.SIGTERM) if move == "exit" else tmux(
                "killp", "-t", agent.pane
            )
        elif move in ("join", "swap"):
            tmux(f"{move}-pane", "-d", "-s", agent.pane, "-t", ("%0", self.agents[0].pane)[n % 2])
        elif move == "break":
            tmux("break-pane", "-d", "-s", agent.pane, "-t", "$0:")
        elif move == "link":
            tmux("new-session", "-d", "-s", f"l{n}", ";", "linkw", "-s", agent.pane, "-t", f"l{n}:")
        elif move == "group":
            tmux("new-session", "-d", "-s", f"g{n}", "-t", "$0")
        elif move == "renumber":
            tmux("move-window", "-r", "-t", "$0")
        elif move == "rename session":
            tmux("rename-session", "-t", "$0", f"m{n}")
        elif move == "attach":
            self.clients.append(box.attach("$0"))
        elif move == "detach" and self.clients:
            self.clients.pop().close()
        elif move == "next" and self.clients:
            self.clients[0].press("A")
        elif move == "kill watcher" and n < 3 and (watcher := box.watcher()):
            watcher.kill()

    def shown(self):
        row = "#{pane_id} #{E:@lookout-state} #{E:@lookout-label}"
        lines = self.box.tmux("list-panes", "-a", "-F", row).splitlines()
        labels = {(w[0], w[1], w[-3]) for line in lines if len(w := plain(line).split()) > 1}
        segment = plain(self.box.format("#{E:@lookout-segment}"))
        head = re.search(r"\w+:\d+\.\d+", segment)
        return labels, dict(re.findall(r"([◆▲✓●○]) (\d+)", segment)), head and head[0]

    def scanned(self):
        tmux = TmuxReader(Server(str(self.box.socket)))
        entries = scan(tmux, tmux.settings())
        agents = [entry.agent for entry in entries]
        counts = Counter(wording.ICONS[agent.group] for agent in agents)
        waits = sorted((e.began, e.agent.target) for e in entries if e.agent.group is Group.WAITING)
        return (
            {(agent.pane, agent.state, agent.name) for agent in agents},
            {icon: str(count) for icon, count in counts.items()},
            waits[0][1] if waits else None,
        )


def plain(text):
    return re.sub(r"#\[[^]]*]", "", text)


def test_the_watcher_agrees_with_a_fresh_scan(box, monkeypatch):
    move = st.sampled_from(MOVES + ["status"] * 4)

    @settings(max_examples=15)
    @given(st.lists(st.tuples(move, st.integers(0, 11)), min_size=8, max_size=25))
    def check(steps):
        with Sandbox() as sandbox:
            monkeypatch.setenv("HOME", str(sandbox.home))
            world = World(sandbox.serve("set -g @lookout-alert off"))
            sandbox.lookout("start")
            for step in steps:
                world.do(*step)
            until(
                lambda: world.shown() == world.scanned(),
                explain=lambda: f"{world.shown()}\n{world.scanned()}\n{sandbox.log()}",
            )
            assert len(world.scanned()[0]) == len(world.agents)
            assert "Traceback" not in sandbox.log()

    check()

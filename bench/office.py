"""A tmux server full of simulated agents: four to a window, ten windows to a session."""

import contextlib
import random
import threading
import time

import psutil

from bench.measure import timed, to_screen
from rig import Sandbox, until
from tmux_lookout.adapters.claude.simulator import SimulatedAgent

COLUMNS, ROWS = 200, 50


class Office(Sandbox):
    def __init__(self, size):
        super().__init__()
        self.serve("set -g @lookout-alert off", COLUMNS, ROWS)
        self.server = psutil.Process(int(self.format("#{pid}")))
        program = self.root / "claude"  # the peer goes by that name
        program.symlink_to(self.bin / "sleep")
        run = ("-PF", "#{pane_id} #{pane_pid}", program, "100000")
        self.agents = []
        for first in range(0, size, 4):
            session = f"s{first // 40}" if first >= 40 else "main"
            command = ["new-window", "-d", "-t", f"{session}:", "-n", f"w{first // 4}", *run]
            if first and first % 40 == 0:
                command = ["new-session", "-d", "-s", session, "-x", COLUMNS, "-y", ROWS, *run]
            last = f"{session}:$"
            for _ in range(min(3, size - first - 1)):
                command += [";", "split-window", "-d", "-t", last, *run]
            for line in self.tmux(*command, ";", "select-layout", "-t", last, "tiled").splitlines():
                self.agents.append(self._agent(*line.split()))
        self.client = self.attach(columns=COLUMNS, rows=ROWS)

    def _agent(self, pane, pid):
        name = f"agent{len(self.agents)}"
        agent = SimulatedAgent(self.config_dir, int(pid), name, f"/home/dev/{name}")
        agent.pane = pane
        agent.prompt("Begin.")
        agent.reply("Done.")
        agent.set("idle")
        return agent

    def start(self):
        """Returns how long `lookout start` took, once the watcher has come to rest."""
        took = timed(lambda: self.lookout("start", timeout=120))
        time.sleep(4)
        return took

    def wait_to_screen(self, agent):
        """From the pid file's write to the bytes of the segment. Leaves the agent idle again."""
        took = to_screen(self.client, f"{agent.fields['name']} ", agent.wait)
        time.sleep(0.1)
        agent.set("idle")
        return took

    def bare_to_screen(self, number):
        marker = f"bare{number}."
        return to_screen(
            self.client, marker, lambda: self.spawn("tmux", "set", "-g", "status-left", marker)
        )

    def marked_panes(self):
        """Has each pane show its own name, so that a jump to it can be seen."""
        for line in self.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_tty}").splitlines():
            pane, tty = line.split()
            with open(tty, "w") as file:
                file.write(f"<{pane}>")
        until(lambda: "<%0>" in self.client.text)

    @contextlib.contextmanager
    def busy(self, agents):
        """Each of these makes a call every 2 s on average, and adds about 30 kB for it."""
        stop, chance = threading.Event(), random.Random(1)
        calls = dict.fromkeys(agents)
        for agent in agents:
            agent.prompt("Go on.")
            agent.set("busy")

        def work():
            while not stop.wait(chance.expovariate(len(agents))):
                agent = chance.choice(agents)
                if calls[agent]:
                    agent.result(calls[agent], f"{chance.random()} line of output\n" * 400)
                    with agent.transcript.open("a") as file:
                        file.write('{"type":"api-request-blob","blob":"' + "x" * 16_000 + '"}\n')
                    calls[agent] = None
                else:
                    command = f"pytest -k case{chance.randrange(10**6)}"
                    calls[agent] = agent.call("Bash", {"command": command})

        worker = threading.Thread(target=work)
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join()

"""A wait in another pid namespace, and one that only the screen tells of, beside a plain one."""

import random
import shutil
import time
from statistics import median

import psutil

from bench.measure import against, by_size, samples, to_screen
from bench.office import Office
from rig import until
from tests.adapters.claude.drawing import INPUT_BOX, permission
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.system import pid_namespaces

NEW_PANE = ("new-window", "-d", "-t", "main:", "-PF", "#{pane_pid} #{pane_tty}")


def run():
    by_size((13, 500), measure)


def measure(size):
    with Office(size) as office:
        office.start()
        # They differ only in the namespace: each has a transcript, and a tab that tmux redraws.
        boxed, plain = in_namespace(office), in_own_window(office)
        in_turn = samples(82, lambda number: office.wait_to_screen((plain, boxed)[number % 2]))
        usual, sandboxed = median(in_turn[::2]), median(in_turn[1::2])
        _, tty = office.tmux(*NEW_PANE, "stty raw; sleep 100000").split()
        chance = random.Random(1)

        def draw(screen):
            with open(tty, "w") as terminal:
                terminal.write("\x1b]2;✳ faraway\a\x1b[H\x1b[2J" + screen.replace("\n", "\r\n"))

        def wait_on_screen(_):
            draw(INPUT_BOX)
            time.sleep(2 + chance.random())  # anywhere between two readings
            return to_screen(office.client, "faraway ", lambda: draw(permission("git push")))

        drawn = samples(21, wait_on_screen)
    return {
        "Pid file to screen, median, ms": usual,
        "… from another pid namespace (target: as fast)": against(sandboxed, at_most=usual * 1.1),
        "Dialog drawn to screen, with no file, median, ms": median(drawn),
        "… slowest of 21 (target: 1,000)": against(max(drawn), at_most=1000),
    }


def in_namespace(office):
    """As Claude Code would, it names its file after the pid that it has in there."""
    command = (shutil.which("unshare"), "-pf", "--kill-child", "sleep", "100000")
    outer = psutil.Process(int(office.tmux(*NEW_PANE, *command).split()[0]))
    (inner,) = until(outer.children)
    domain = f"linux::{pid_namespaces.of(inner.pid)}"
    agent = SimulatedAgent(office.config_dir, inner.pid, "boxed", "/w", pidDomain=domain)
    agent.path = agent.path.with_name("1.json")
    agent.write(pid=1)
    return after_a_turn(office, agent)


def in_own_window(office):
    pid = int(office.tmux(*NEW_PANE, "sleep", "100000").split()[0])
    return after_a_turn(office, SimulatedAgent(office.config_dir, pid, "plain", "/w"))


def after_a_turn(office, agent):
    agent.prompt("Begin.")
    agent.reply("Done.")
    agent.set("idle")
    office.record(agent.pid, name=agent.fields["name"])
    return agent

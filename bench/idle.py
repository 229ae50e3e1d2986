"""What it costs while nothing happens, with one agent in ten waiting."""

import contextlib
import time

import psutil

from bench.measure import against, by_size, cpu_ms
from bench.office import Office
from bench.peer import Peer

SECONDS = 60


def run():
    by_size((13, 100, 500), measure)


def measure(size):
    with contextlib.ExitStack() as stack:
        offices = _, theirs, ours = [stack.enter_context(Office(size)) for _ in range(3)]
        Peer(theirs)
        for agent in ours.agents[::10]:
            agent.wait()
        ours.start()
        time.sleep(10)
        families = [(o.server, psutil.Process(o.client.process.pid)) for o in offices]
        before = [cpu_ms(*family) for family in families]
        time.sleep(SECONDS)
        plain, peer, lookout = (cpu_ms(*f) - ms for f, ms in zip(families, before, strict=True))
        memory = ours.watcher().memory_info().rss / 1e6
    share = (lookout - plain) / (peer - plain) * 100
    return {
        "CPU of a plain tmux, ms a minute": plain,
        "Added by the peer": peer - plain,
        "Added by lookout": lookout - plain,
        "Of the peer's (target: 10% at most)": against(share, at_most=10, unit="%"),
        "Memory, MB (target: 45 at 100)": against(memory, at_most=45) if size == 100 else memory,
    }

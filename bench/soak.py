"""100,000 changes among 100 agents, of which 1,000 come and go. Nothing may grow."""

import os
import signal
import subprocess
import time

from bench.measure import against, table
from bench.office import Office
from rig.sandbox import LOOKOUT

ROUNDS, LOOKS = 1000, (100, 500, 1000)


def run():
    looks = []
    with Office(100) as office:
        office.start()
        watcher = office.watcher()
        office.spawn(LOOKOUT, "watch", "--json", stdout=subprocess.PIPE)  # which nobody reads
        for number in range(1, ROUNDS + 1):
            visitor = office.agent(f"visitor{number}", "shell")
            for agent in office.agents:
                agent.wait() if number % 2 else agent.set("shell")
            # Each round is seen whole, so that no change is merged with the next.
            counts = "*◆ 100*● 1[!0-9]*" if number % 2 else "*● 101*"
            office.expect(f"#{{m:{counts},#{{E:@lookout-segment}}}}", "1", timeout=30)
            office.client.output.clear()
            visitor.leave()
            os.kill(visitor.pid, signal.SIGTERM)
            if number in LOOKS:
                time.sleep(3)
                looks.append(holdings(office, watcher))
    rows = {label: [look[label] for look in looks] for label in looks[0]}
    for cells in rows.values():
        cells[-1] = against(cells[-1], at_most=cells[0] * 1.05)
    table([f"{number * 100:,} changes" for number in LOOKS], rows)


def holdings(office, watcher):
    return {
        "Memory, MB": watcher.memory_info().rss / 1e6,
        "Threads": watcher.num_threads(),
        "Open files": watcher.num_fds(),
        "tmux variables": len(office.tmux("showenv", "-gh").splitlines()),
        "State files": len(list(office.state_dir.glob("*/*"))),
    }

"""Ten hosts of 100 agents each, over a real sshd on loopback. All of them share this machine."""

import contextlib
import statistics
import time

from bench.measure import against, cpu_ms, median, percentile, samples, table, timed
from bench.office import Office
from rig.sshd import Sshd

HOSTS, AGENTS = 10, 100


def run():
    with contextlib.ExitStack() as stack:
        here = stack.enter_context(Office(1))
        names = [f"box{number}" for number in range(HOSTS)]
        far_agents = []
        for name in names:
            far = stack.enter_context(Office(AGENTS))
            far.client.close()
            far.lookout("start")
            stack.enter_context(Sshd(far)).introduce(here, name)
            far_agents.append(far.agents[-1])
        here.tmux("set", "-g", "@lookout-hosts", " ".join(names))
        everybody = f"○ {HOSTS * AGENTS + 1}"
        joined = timed(lambda: (here.lookout("start"), here.client.shows(everybody, 120)))
        time.sleep(5)
        waits = samples(100, lambda number: here.wait_to_screen(far_agents[number % HOSTS]))
        local = median(31, lambda _: here.wait_to_screen(here.agents[0]))
        listing = median(9, lambda _: timed(lambda: here.lookout("list", "--json")))
        time.sleep(10)
        before = cpu_ms(here.server)
        time.sleep(60)
        idle = cpu_ms(here.server) - before
    rows = {
        "Far pid file to screen, median, ms (target: 20)": against(
            statistics.median(waits), at_most=20
        ),
        "… 99th percentile of 100": percentile(waits, 0.99),
        "Local pid file to screen, median, ms": local,
        "`start` until all are on screen, ms": joined,
        "`list --json`, ms": listing,
        "Idle CPU here with tmux and ssh, ms a minute": idle,
    }
    table([f"{HOSTS} hosts of {AGENTS}"], {label: [value] for label, value in rows.items()})

"""The slow tail among busy agents, a burst, and what busy agents cost."""

import statistics
import time

from bench.measure import against, cpu_ms, median, percentile, samples, table, to_screen
from bench.office import Office
from bench.peer import Peer


def run():
    with Office(100) as office:
        peer = Peer(office)
        theirs = median(7, lambda _: peer.wait_to_screen(office.agents[-1]))
    with Office(100) as office:
        office.start()
        with office.busy(office.agents[:20]):
            ours = samples(300, lambda n: office.wait_to_screen(office.agents[20 + n % 80]), 0.05)
        all_at_once = median(7, lambda _: burst(office))
    with Office(13) as office:
        office.start()
        with office.busy(office.agents):
            before = cpu_ms(office.server)
            time.sleep(60)
            share = (cpu_ms(office.server) - before) / 600
    tail = percentile(ours, 0.99)
    rows = {
        "100 agents, 20 busy: change to screen, median, ms": statistics.median(ours),
        "… 99th percentile of 300": tail,
        "… the peer's median": theirs,
        "Our tail is sooner by (target: 10x)": against(theirs / tail, at_least=10, unit="x"),
        "100 change at once, ms (target: the peer's for one)": against(all_at_once, at_most=theirs),
        "13 busy agents, tmux included (target: 1% of a core)": against(share, at_most=1, unit="%"),
    }
    table([""], {label: [value] for label, value in rows.items()})


def burst(office):
    for agent in office.agents:
        agent.set("shell")
    office.client.shows("● 100")
    time.sleep(1)
    return to_screen(office.client, "◆ 100", lambda: [agent.wait() for agent in office.agents])

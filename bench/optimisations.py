"""What each optimisation is worth: the watcher as it is, and with that one switched off."""

import contextlib
import time

from bench.measure import cpu_ms, median, table
from bench.office import Office

SECONDS = 56  # two full passes
_LOOP, _FOLDERS = "tmux_lookout.monitor.loop", "tmux_lookout.monitor.folders"
AT_REST = {
    "`stat` calls stand in for the ticks": "tmux_lookout.monitor.timer._CALM_AFTER = 1e9",
    "Idle agents are checked 20 at a time": f"{_LOOP}._IDLE_CHECKED_AT_ONCE = 10**6",
    "A pane is captured only after output": (
        "tmux_lookout.monitor.screens.may_have_output = lambda *_: True"
    ),
    "Panes are listed only after a change": (
        "tmux_lookout.watcher.hooked.layout.read_outline = "
        "lambda *a, read=tmux_lookout.tmux.layout.read_outline: (None, *read(*a)[1:])"
    ),
}
BUSY = {"A flood of progress is read in batches": f"{_FOLDERS}._BATCH_EVERY = 0"}
TO_SCREEN = {
    "A tmux client stands by": "tmux_lookout.tmux.server.Server.stand_by = lambda *_: None"
}


def run():
    rows = {}
    for switches, unit, measure in (
        (AT_REST, "200 agents at rest, CPU ms a minute", at_rest),
        (BUSY, "13 busy agents, CPU ms a minute", busy),
        (TO_SCREEN, "13 agents, change to screen, ms", to_screen),
    ):
        size = int(unit.split()[0])
        with contextlib.ExitStack() as stack:
            offices = [stack.enter_context(office(size, s)) for s in ("", *switches.values())]
            as_it_is, *without = measure(offices)
        rows |= {f"{k}: {unit}": [as_it_is, v] for k, v in zip(switches, without, strict=True)}
    table(["With", "Without"], rows)


def office(size, switch):
    made = Office(size)
    made.customize_python(f"""
        import sys
        if "tmux_lookout.watcher" in sys.orig_argv:
            import tmux_lookout.watcher.daemon
            {switch}
    """)
    made.start()
    return made


def at_rest(offices):
    for agent in (agent for each in offices for agent in each.agents[::10]):
        agent.wait()
    time.sleep(15)
    return cpu_a_minute(offices)


def busy(offices):
    with contextlib.ExitStack() as stack:
        for each in offices:
            stack.enter_context(each.busy(each.agents))
        return cpu_a_minute(offices)


def to_screen(offices):
    return [median(41, lambda _, o=each: o.wait_to_screen(o.agents[-1])) for each in offices]


def cpu_a_minute(offices):
    before = [cpu_ms(each.server) for each in offices]
    time.sleep(SECONDS)
    return [(cpu_ms(o.server) - ms) * 60 / SECONDS for o, ms in zip(offices, before, strict=True)]

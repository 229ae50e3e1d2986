"""Clocks, and tables in Markdown."""

import contextlib
import statistics
import time
from pathlib import Path

import psutil

PAUSE = 0.15
"""Between two samples, so that each meets a machine at rest."""


def to_screen(terminal, marker, act, timeout=40):
    """Milliseconds from the start of `act()` until those bytes have reached the terminal."""
    wanted, before = marker.encode(), len(terminal.output)
    began = time.perf_counter()
    act()
    with terminal.arrived:
        found = terminal.arrived.wait_for(
            lambda: terminal.output.find(wanted, before) >= 0, timeout
        )
    assert found, f"{marker!r} never came:\n{terminal.text}"
    return (time.perf_counter() - began) * 1000


def timed(act):
    began = time.perf_counter()
    act()
    return (time.perf_counter() - began) * 1000


def samples(count, take, pause=PAUSE):
    taken = []
    for number in range(count):
        time.sleep(pause)
        taken.append(take(number))
    return taken


def median(count, take, pause=PAUSE):
    return statistics.median(samples(count, take, pause))


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def cpu_ms(*processes):
    """All that these and their descendants have used. That of ended children counts in 10s."""
    total = 0.0
    for process in {each for p in processes for each in (p, *p.children(recursive=True))}:
        with contextlib.suppress(psutil.Error, OSError):
            times = process.cpu_times()
            total += (times.children_user + times.children_system) * 1000
            for thread in Path(f"/proc/{process.pid}/task").iterdir():
                total += int((thread / "schedstat").read_text().split()[0]) / 1e6
    return total


def table(columns, rows):
    """`rows` maps each label to its cells."""
    lines = [["", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[label, *cells] for label, cells in rows.items()]
    for line in lines:
        print("| " + " | ".join(map(_cell, line)) + " |")
    print(flush=True)


def by_size(sizes, measure, unit="panes"):
    """Prints a table with a column for each size; `measure(size)` gives that column by label."""
    columns = [measure(size) for size in sizes]
    labels = dict.fromkeys(label for column in columns for label in column)
    table([f"{n:,} {unit}" for n in sizes], {k: [c.get(k, "") for c in columns] for k in labels})


def against(value, *, at_most=None, at_least=None, unit=""):
    met = value <= at_most if at_least is None else value >= at_least
    return f"{_cell(value)}{unit}" + ("" if met else " **missed**")


def _cell(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"

"""Agents and events as lines for a person to read."""

import shutil
import sys
import time
from collections.abc import Sequence

import click

from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Entry, Event
from tmux_lookout.system import text

_HEADINGS = ("STATE", "FOR", "PROGRAM", "NAME", "PLACE", "PID", "BRANCH")


def of(entries: Sequence[Entry]) -> str:
    """On a terminal, each row is cut to one line."""
    if not entries:
        return "No agents."
    now = time.time()
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    rows = [_HEADINGS, *(_cells(entry, now, max(room // 5, 10)) for entry in entries)]
    if not any(entry.agent.branch for entry in entries):
        rows = [row[:-1] for row in rows]
    if not wording.are_mixed(entry.agent.program for entry in entries):
        rows = [row[:2] + row[3:] for row in rows]
    widths = [max(map(text.width, column)) for column in zip(*rows, strict=True)]
    room -= sum(widths) + 2 * len(widths)
    lines = []
    for row, entry in zip(rows, [None, *entries], strict=True):
        cells = [
            *map(text.pad, row, widths),
            wording.detail(entry.agent, room) if entry else text.cut("DETAIL", room),
        ]
        if entry and not entry.snoozed:
            cells[0] = _styled(cells[0], entry.agent)
        line = "  ".join(cells).rstrip()
        lines.append(line if entry else click.style(line, bold=True))
    return "\n".join(lines)


def line_for(event: Event, is_mixed: bool) -> str:
    state = "  gone" if event.event == "gone" else _styled(wording.badge(event), event)
    who = wording.program_mark(event, is_mixed) + wording.name(event)
    parts = (who, wording.place(event), wording.detail(event))
    rest = text.printable(" · ".join(filter(None, parts)))
    padding = " " * (13 - text.width(click.unstyle(state)))
    return f"{time.strftime('%X')}  {state}{padding} {rest}"


def _cells(entry: Entry, now: float, longest: int) -> tuple[str, ...]:
    agent = entry.agent
    return (
        wording.badge(agent, snoozed=entry.snoozed),
        text.age(now - entry.began) if entry.began else "-",
        text.cut(agent.program or "-", longest),
        text.cut(wording.name(agent), longest),
        text.cut(wording.place(agent), longest, keep_end=True) or "-",
        str(agent.pid),
        text.cut(agent.branch or "-", longest, keep_end=True),
    )


def _styled(cell: str, agent: Agent) -> str:
    style = wording.STYLES[agent.group]
    return click.style(cell, **style._asdict()) if any(style) else cell

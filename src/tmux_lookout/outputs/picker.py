"""The picker: a tmux menu of the agents, cut to fit the client."""

import time
from collections.abc import Sequence

from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry
from tmux_lookout.outputs import render
from tmux_lookout.outputs.display import ticket_name
from tmux_lookout.system import text
from tmux_lookout.tmux.escaping import literal
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Command, Server, set_variable

# The menu keeps g, G, j, k and q for moving and leaving; b is the board's.
_KEYS = "123456789acdefhilmnoprstuvwxyz"
_FRAME_ROWS, _FRAME_COLUMNS = 5, 9
_STYLED_FROM, _WIDEST = 110, 120


def show(server: Server, client: Client, entries: Sequence[Entry], settings: Settings) -> None:
    """Returns when the menu closes."""
    shown = entries[: max(min(client.rows - _FRAME_ROWS, len(_KEYS)), 0)]
    columns = client.columns - _FRAME_COLUMNS
    # Each row goes through a variable, so that tmux reads nothing in it as a format.
    names = [f"LOOKOUT_ROW_{index}" for index in range(len(shown))]
    rows = _rows(shown, columns, settings)
    items: list[str] = []
    for entry, name, key in zip(shown, names, _KEYS, strict=False):
        items += [f"#{{{name}}}", key, _wish(ticket_name(entry))]
    more = len(entries) - len(shown)
    board = text.cut(f"Board ({more} more)" if more else "Board", columns)
    items += [*([""] if shown else []), board, "b", _wish("board")]
    title = " lookout " if columns > 9 else ""
    menu: Command = (
        "display-menu",
        *client.option("-c"),
        "-T",
        title,
        "-x",
        "C",
        "-y",
        "C",
        *items,
    )
    server.run(*map(set_variable, names, rows), menu)


def _wish(wish: str) -> str:
    return f"setenv -gh LOOKOUT_WISH {wish} ; run -C '##{{E:@lookout-wish}}'"


def _rows(entries: Sequence[Entry], columns: int, settings: Settings) -> list[str]:
    now = time.time()
    badges = [render.badge(entry, settings) for entry in entries]
    places = [
        text.cut(wording.place(entry.agent), columns // 4, keep_end=True) for entry in entries
    ]
    if columns < 50:
        badges = [settings.icons[entry.agent.group] for entry in entries]
    badge_width = max(map(text.width, badges), default=0)
    place_width = max(map(text.width, places), default=0)
    rows = []
    for entry, badge, place in zip(entries, badges, places, strict=True):
        age = text.age(now - entry.began) if entry.began and columns >= 30 else ""
        lead = f" {age:>3} " if columns >= 30 else ""
        lead += f" {text.pad(place, place_width)}  "
        state = f" {literal(text.pad(badge, badge_width))} "
        if columns >= _STYLED_FROM and not entry.snoozed:
            state = f"#[{settings.styles[entry.agent.group]}]{state}#[default]"
        room = min(columns, _WIDEST) - badge_width - 2 - text.width(lead)
        # tmux measures a row in bytes, styles and all, and marks one that is too long with ">".
        while True:
            row = state + literal(lead + render.describe(entry.agent, room))
            excess = len(row.encode()) - columns
            if excess <= 0 or room <= 1:
                break
            room -= max(excess // 3, 1)
        rows.append(row)
    return rows

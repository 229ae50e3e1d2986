"""The picker: a tmux menu of the agents, cut to fit the client."""

import time
from collections.abc import Sequence

from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry
from tmux_lookout.outputs.display import ticket_name
from tmux_lookout.system import text
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, literal

# The menu keeps g, G, j, k and q for moving and leaving; b is the board's.
_KEYS = "123456789acdefhilmnoprstuvwxyz"
_FRAME_ROWS, _FRAME_COLUMNS = 5, 9
_ROOM_FOR_A_CALL = 40


def show(server: Server, client: Client, entries: Sequence[Entry], settings: Settings) -> None:
    shown = entries[: max(min(client.rows - _FRAME_ROWS, len(_KEYS)), 0)]
    columns = client.columns - _FRAME_COLUMNS
    rows = map(navigation.MenuRow, _rows(shown, columns, settings), _KEYS, map(ticket_name, shown))
    more = len(entries) - len(shown)
    board = text.cut(f"Board ({more} more)" if more else "Board", columns)
    navigation.show_picker(server, client, list(rows), board)


def _rows(entries: Sequence[Entry], columns: int, settings: Settings) -> list[str]:
    """State, age and place, then name and call. The place, the state's word and the age give way."""
    now = time.time()
    agents = [entry.agent for entry in entries]
    badges = _column([wording.badge(e.agent, settings.icons, snoozed=e.snoozed) for e in entries])
    icons = _column([settings.icons[agent.group] for agent in agents])
    ages = [f"{text.age(now - entry.began) if entry.began else '':>4} " for entry in entries]
    places = _column([text.cut(wording.place(a), columns // 5, keep_end=True) for a in agents])
    has_calls = any(entry.queued and wording.detail(entry.agent) for entry in entries)
    needed = _ROOM_FOR_A_CALL if has_calls else _ROOM_FOR_A_CALL // 2
    is_mixed = wording.are_mixed(agent.program for agent in agents)
    for table in ((badges, ages, places), (badges, ages), (icons, ages), (icons,)):
        room = columns - 1 - sum(text.width(cells[0]) for cells in table if cells)
        if room >= needed:
            break
    return [
        f"#[{settings.styles[wording.style_group(entry)]}]{literal(state)}#[default]"
        + literal(f"{''.join(rest)} {wording.describe(entry.agent, room, is_mixed=is_mixed)}")
        for entry, state, *rest in zip(entries, *table, strict=True)
    ]


def _column(cells: list[str]) -> list[str]:
    width = max(map(text.width, cells), default=0)
    return [f" {text.pad(cell, width)} " for cell in cells]

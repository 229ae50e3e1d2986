"""Draws the list of agents."""

from collections.abc import Callable, Sequence

from tmux_lookout.board.lines import (
    BOLD,
    GREY,
    GROUPS,
    PLAIN,
    SELECTED,
    Line,
    Look,
    cell,
    span,
)
from tmux_lookout.board.listing import folder
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Entry, Group
from tmux_lookout.system import text

_ONE_LINE_FROM = 64
_PLACE_FROM = 90
_LONGEST_STATE = len("permission")


def lines_per_row(columns: int) -> int:
    return 1 if columns >= _ONE_LINE_FROM else 2


def draw(entries: Sequence[Entry], selected: Entry | None, columns: int, look: Look) -> list[Line]:
    def widest(value: Callable[[Entry], str], most: int) -> int:
        return max((text.width(text.cut(value(entry), most)) for entry in entries), default=0)

    def name(entry: Entry) -> str:
        return wording.name(entry.agent)

    def place(entry: Entry) -> str:
        return wording.place(entry.agent)

    badges = max(map(text.width, look.icons.values())) + 1 + _LONGEST_STATE
    room = columns - badges - len(">   12m  ")
    is_narrow = lines_per_row(columns) == 2
    names = room if is_narrow else widest(name, room // 4)
    places = widest(place, room // 6) if columns >= _PLACE_FROM else 0
    folders = widest(folder, room // 4)
    lines = []
    for entry in entries:
        is_selected = entry is selected
        main, aside = (SELECTED, SELECTED) if is_selected else (PLAIN, GREY)
        is_queued = entry.agent.group in QUEUED_GROUPS and not entry.snoozed
        if entry.agent.group is Group.IDLE or entry.snoozed:
            main = aside
        badge = GROUPS[entry.agent.group] if is_queued else main
        line = [
            span(">" if is_selected else " ", BOLD),
            span(f" {cell(look.badge(entry), badges)} ", badge),
            span(f" {look.age(entry):>3}  ", main),
            span(cell(name(entry), names), main + BOLD),
        ]
        detail = wording.detail(entry.agent)
        if is_narrow:
            below = cell(detail or folder(entry), columns - 4, keep_end=True)
            lines += [line, [span(" "), span(f"   {below}", aside)]]
            continue
        where = f"  {cell(place(entry), places, keep_end=True)}" if places else ""
        where += f"  {cell(folder(entry), folders, keep_end=True)}  "
        rest = cell(detail, room - names - text.width(where), keep_end=True)
        lines.append([*line, span(where, aside), span(rest, main)])
    return lines

"""Draws the list of agents."""

from collections.abc import Callable, Mapping, Sequence

from tmux_lookout.board.lines import BOLD, GREY, GROUPS, PLAIN, SELECTED, Line, cell, span
from tmux_lookout.board.listing import folder
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Agent, Entry, Group
from tmux_lookout.system import text

_ONE_LINE_FROM = 64
_PLACE_FROM = 90
_LONGEST_STATE = len("permission")


def lines_per_row(columns: int) -> int:
    return 1 if columns >= _ONE_LINE_FROM else 2


def draw(
    entries: Sequence[Entry], selected: Entry, columns: int, now: float, icons: Mapping[Group, str]
) -> list[Line]:
    def widest(value: Callable[[Agent], str], most: int) -> int:
        return max((text.width(text.cut(value(entry.agent), most)) for entry in entries), default=0)

    badges = max(map(text.width, icons.values())) + 1 + _LONGEST_STATE
    room = columns - badges - len(">   12m  ")
    is_narrow = lines_per_row(columns) == 2
    names = room if is_narrow else widest(wording.name, room // 4)
    places = widest(wording.place, room // 6) if columns >= _PLACE_FROM else 0
    folders = widest(folder, room // 4)
    lines = []
    for entry in entries:
        agent, is_selected = entry.agent, entry is selected
        main, aside = (SELECTED, SELECTED) if is_selected else (PLAIN, GREY)
        is_queued = agent.group in QUEUED_GROUPS and not entry.snoozed
        if agent.group is Group.IDLE or entry.snoozed:
            main = aside
        badge = GROUPS[agent.group] if is_queued else main
        badge_text = f"{icons[agent.group]} {'snoozed' if entry.snoozed else wording.state(agent)}"
        line = [
            span(">" if is_selected else " ", BOLD),
            span(f" {cell(badge_text, badges)} ", badge),
            span(f" {_age(entry, now):>3}  ", main),
            span(cell(wording.name(agent), names), main + BOLD),
        ]
        detail = wording.detail(agent)
        if is_narrow:
            below = cell(detail or folder(agent), columns - 4, keep_end=True)
            lines += [line, [span(" "), span(f"   {below}", aside)]]
            continue
        where = f"  {cell(wording.place(agent), places, keep_end=True)}" if places else ""
        where += f"  {cell(folder(agent), folders, keep_end=True)}  "
        rest = cell(detail, room - names - text.width(where), keep_end=True)
        lines.append([*line, span(where, aside), span(rest, main)])
    return lines


def _age(entry: Entry, now: float) -> str:
    """No finer than minutes, so that the board can sleep."""
    if entry.began is None:
        return ""
    return "<1m" if now - entry.began < 60 else text.age(now - entry.began)

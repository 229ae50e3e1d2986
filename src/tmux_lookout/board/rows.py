"""Draws the list of agents."""

from collections.abc import Callable, Sequence

from tmux_lookout.board.lines import BOLD, GREY, PLAIN, SELECTED, Line, cell, span
from tmux_lookout.board.theme import Theme
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Agent, Entry, Group
from tmux_lookout.system import text

_ONE_LINE_FROM = 64
_PLACE_FROM = 90
_LONGEST_STATE = len("permission")


def lines_per_row(columns: int) -> int:
    return 1 if columns >= _ONE_LINE_FROM else 2


def draw(
    entries: Sequence[Entry], selected: Entry, columns: int, now: float, theme: Theme
) -> list[Line]:
    def widest(value: Callable[[Agent], str], most: int) -> int:
        return max((text.width(text.cut(value(entry.agent), most)) for entry in entries), default=0)

    badges = max(map(text.width, theme.icons.values())) + 1 + _LONGEST_STATE
    room = columns - badges - len(">   12m  ")
    is_narrow = lines_per_row(columns) == 2
    names = room if is_narrow else widest(wording.name, room // 4)
    places = widest(wording.place, room // 6) if columns >= _PLACE_FROM else 0
    folders = widest(wording.folder, room // 4)
    lines = []
    for entry in entries:
        agent, is_selected = entry.agent, entry is selected
        main, aside = (SELECTED, SELECTED) if is_selected else (PLAIN, GREY)
        is_queued = agent.group in QUEUED_GROUPS and not entry.snoozed
        if agent.group is Group.IDLE or entry.snoozed:
            main = aside
        badge = theme.styles[agent.group] if is_queued else main
        badge_text = wording.badge(agent, theme.icons)
        if entry.snoozed:
            badge_text = f"{theme.icons[agent.group]} snoozed"
        line = [
            span(">" if is_selected else " ", BOLD),
            span(f" {cell(badge_text, badges)} ", badge),
            span(f" {_age(entry, now):>3}  ", main),
            span(cell(wording.name(agent), names), main + BOLD),
        ]
        if is_narrow:
            below = wording.detail(agent, columns - 4) or wording.folder(agent, columns - 4)
            lines += [line, [span(" "), span(f"   {cell(below, columns - 4)}", aside)]]
            continue
        where = f"  {cell(wording.place(agent), places, keep_end=True)}" if places else ""
        where += f"  {cell(wording.folder(agent, folders), folders)}  "
        rest = room - names - text.width(where)
        lines.append(
            [*line, span(where, aside), span(cell(wording.detail(agent, rest), rest), main)]
        )
    return lines


def _age(entry: Entry, now: float) -> str:
    """No finer than minutes, so that the board can sleep."""
    if entry.began is None:
        return ""
    return "<1m" if now - entry.began < 60 else text.age(now - entry.began)

"""Draws one agent of the list."""

import time

from rich.text import Text

from tmux_lookout.board.lines import BOLD, GREY, PLAIN, SELECTED, cell, span
from tmux_lookout.board.theme import Theme
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Agent, Entry, Group
from tmux_lookout.system import text

ONE_LINE_FROM = 72
_LONGEST_STATE = len("permission")


def draw(
    entry: Entry, columns: int, widths: tuple[int, ...], theme: Theme, *, is_selected: bool
) -> list[Text]:
    """`widths` are those of the longest name, origin and branch."""
    agent = entry.agent
    main, aside = (SELECTED, SELECTED) if is_selected else (PLAIN, GREY)
    if agent.group is Group.IDLE or entry.snoozed:
        main = aside
    is_queued = agent.group in QUEUED_GROUPS and not entry.snoozed
    badge = f" {theme.icons[agent.group]} {'snoozed' if entry.snoozed else wording.state(agent)}"
    badges = max(map(text.width, theme.icons.values())) + _LONGEST_STATE + 3
    line = span(">" if is_selected else " ", BOLD)
    line += cell(badge, badges, theme.styles[agent.group] if is_queued else main)
    line += span(f" {age(entry):>3}  ", main)
    room, is_narrow = columns - line.cell_len, columns < ONE_LINE_FROM
    names = min(widths[0], max(room // 2, room - widths[2] - 2) if is_narrow else room // 4)
    origins = room - names - 2 if is_narrow else room // 4
    # With little room the branch stands alone, since it tells worktrees apart.
    origin, needs = (
        (wording.origin(agent), widths[1]) if widths[1] <= origins else (branch(agent), widths[2])
    )
    origins = origins if is_narrow else min(origins, needs)
    line += cell(wording.name(agent), names, main + BOLD) + span("  ", main)
    line += cell(origin, origins, aside)
    rest = columns - 4 if is_narrow else room - names - origins - 4
    # The card tells what the selected one asks, so its row says where it is.
    detail = "" if is_selected else wording.detail(agent, rest)
    place = f"{wording.place(agent)}  ".lstrip()
    where = place + wording.folder(agent, max(rest - len(place), rest // 2))
    end = cell(detail or where, rest, main if detail and is_queued else aside)
    if is_narrow:
        return [line, span(" ") + span("   ", main) + end]
    return [line + span("  ", main) + end]


def branch(agent: Agent) -> str:
    return agent.branch or agent.repo or ""


def age(entry: Entry) -> str:
    """No finer than minutes, so that the board can sleep."""
    if entry.began is None:
        return ""
    seconds = time.time() - entry.began
    return "<1m" if seconds < 60 else text.age(seconds)

"""Draws one agent of the list."""

import time
from collections.abc import Sequence

from rich.text import Text

from tmux_lookout.board.lines import BOLD, GREY, PLAIN, SELECTED, cell, span
from tmux_lookout.board.theme import Theme
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Agent, Entry, Group
from tmux_lookout.system import text

ONE_LINE_FROM = 72
_LONGEST_STATE = len("permission")


def widths(agents: Sequence[Agent]) -> tuple[int, ...]:
    """Those of the longest name, origin, branch and program. The last is 0 for agents of one kind."""
    programs = {agent.program for agent in agents}
    columns = [{*map(say, agents)} for say in (wording.name, wording.origin, branch)]
    columns.append({each or "" for each in programs if wording.are_mixed(programs)})
    return tuple(max(map(text.width, column), default=0) for column in columns)


def draw(
    entry: Entry, columns: int, widths: tuple[int, ...], theme: Theme, *, is_selected: bool
) -> list[Text]:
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
    is_narrow = columns < ONE_LINE_FROM
    program = cell(agent.program or "", widths[3], aside) + span("  " * bool(widths[3]), main)
    line += "" if is_narrow else program
    room = columns - line.cell_len
    names = min(widths[0], max(room // 2, room - widths[2] - 2) if is_narrow else room // 4)
    origins = room - names - 2 if is_narrow else room // 4
    # With little room the branch stands alone, since it tells worktrees apart.
    origin, needs = (
        (wording.origin(agent), widths[1]) if widths[1] <= origins else (branch(agent), widths[2])
    )
    origins = origins if is_narrow else min(origins, needs)
    line += cell(wording.name(agent), names, main + BOLD) + span("  ", main)
    line += cell(origin, origins, aside)
    rest = columns - 4 - program.cell_len if is_narrow else room - names - origins - 4
    # The card tells what the selected one asks, so its row says where it is.
    detail = "" if is_selected else wording.detail(agent, rest)
    place = f"{wording.place(agent)}  ".lstrip()
    where = place + wording.folder(agent, max(rest - len(place), rest // 2))
    end = cell(detail or where, rest, main if detail and is_queued else aside)
    if is_narrow:
        return [line, span(" ") + span("   ", main) + program + end]
    return [line + span("  ", main) + end]


def branch(agent: Agent) -> str:
    return agent.branch or agent.repo or ""


def age(entry: Entry) -> str:
    """No finer than minutes, so that the board can sleep."""
    if entry.began is None:
        return ""
    seconds = time.time() - entry.began
    return "<1m" if seconds < 60 else text.age(seconds)

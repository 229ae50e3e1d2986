"""Draws what the selected agent asks or does. What does not fit scrolls."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from tmux_lookout.board.lines import BOLD, GREY, PLAIN, WARNING, Line, paragraph, rule, span, wrap
from tmux_lookout.board.reading import Reading
from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, Group, State
from tmux_lookout.system import text

LINE_BREAK = "⏎"
CANNOT_READ = "Cannot read all of it: Enter goes there"
_NO_DIALOG = "No dialog to answer from here: Enter goes there"
_GUTTER = re.compile(r" {0,6}\d{1,7} [+-]?")
_SIGN_STYLES = {"+": Style(color="green"), "-": Style(color="red")}


class Card(NamedTuple):
    lines: list[Line]
    columns: int = 0
    in_view: range = range(0)
    """Which lines of the dialog's text, and of the choices after it, are drawn uncut."""
    text_lines: int = 0


def draw(entry: Entry, reading: Reading | None, columns: int, most_lines: int) -> Card:
    """Until there is a `reading`, the record's masked text stands in for the dialog."""
    agent, room = entry.agent, max(columns - 2, 1)
    kind = agent.tool if agent.dialog and agent.state is State.AWAITING_PERMISSION else None
    title = [rule(f"{wording.name(agent)} · {kind or wording.state(agent)}", columns, BOLD)]
    where = " · ".join(filter(None, (wording.place(agent), wording.folder(agent))))
    about = [[span(f" {text.cut(where, room, keep_end=True)}", GREY)]]
    if agent.dialog is None:
        body = paragraph(wording.detail(agent), columns, BOLD)
        if agent.group is Group.WAITING and entry.reachable:
            body += paragraph(_NO_DIALOG, columns, GREY)
        return Card([*title, *about, [], *body][:most_lines])
    if agent.description:
        about += paragraph(f"The agent says: {agent.description}", columns, GREY)
    if reading is None:
        body, after = _text(agent.dialog.text, "", columns), _choices(agent.dialog.choices, room)
    else:
        dialog = reading.dialog
        body = _text(dialog.text or agent.dialog.text, dialog.change, columns)
        after = _choices((option.text for option in dialog.options), room)
        title += [] if dialog.whole else paragraph(CANNOT_READ, columns, WARNING)
    in_view = range(len(body) + len(after))
    for lines in (
        [*title, *about, [], *body, [], *after],
        [*title, *about, *body, *after],
        [*title, *body, *after],
    ):
        if len(lines) <= most_lines:
            break
    else:
        height = max(most_lines - len(title) - 1, 0)
        top = reading.top if reading and reading.top < len(in_view) else 0
        in_view = in_view[min(top, len(in_view) - height) :][:height]
        window = [*body, *after][in_view.start : in_view.stop]
        below = len(body) + len(after) - in_view.stop
        hint = f"↓ {below} more: Space scrolls" if below else "The end: Space starts again"
        lines = [*title, *window, [span(" "), span(hint, BOLD + Style(reverse=True))]][:most_lines]
    if any(Segment.get_line_length(line) > columns for line in body[in_view.start : in_view.stop]):
        in_view = range(0)
    return Card(lines, columns, in_view, len(body))


@functools.lru_cache(maxsize=8)
def _text(asked: str, change: str, columns: int) -> list[Line]:
    """A real line break is marked, since to a shell it is not the same as a wrapped line."""
    *lines, last = asked.split("\n")
    body = []
    for line in lines:
        body += paragraph(line, columns - 1, BOLD) or [[span(" ")]]
        body[-1].append(span(LINE_BREAK, GREY))
    body += paragraph(last, columns, BOLD)
    for line in change.split("\n") if change else ():
        gutter = match[0] if (match := _GUTTER.match(line)) else ""
        style = _SIGN_STYLES.get(gutter[-1:], PLAIN)
        first, *more = wrap(line.removeprefix(gutter), max(columns - len(gutter) - 3, 1))
        # The mark keeps the rest of a long line from passing for a line of its own.
        mark = span("↪ ".rjust(len(gutter) + 1), GREY)
        body += [[span(f" {gutter}{first}", style)], *([mark, span(rest, style)] for rest in more)]
    return body


def _choices(labels: Iterable[str], room: int) -> list[Line]:
    return [
        [span("    " if index else f" {number:<2} ", BOLD), span(line)]
        for number, label in enumerate(labels, 1)
        for index, line in enumerate(wrap(label, max(room - 3, 1)))
    ]

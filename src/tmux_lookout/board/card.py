"""Draws what the selected agent asks or does, in full if there is room."""

from typing import NamedTuple

from rich.segment import Segment

from tmux_lookout.board.lines import BOLD, GREY, WARNING, Line, rule, span, wrap
from tmux_lookout.board.listing import folder
from tmux_lookout.model import wording
from tmux_lookout.model.record import Dialog, Entry, Group
from tmux_lookout.system import text

LINE_BREAK = "⏎"
CANNOT_READ = "Cannot read all of it: Enter goes there"
CANNOT_FIT = "Too long to show: Enter goes there"
_NO_DIALOG = "No dialog to answer from here: Enter goes there"


class Card(NamedTuple):
    lines: list[Line]
    shows_all: bool = False
    """Whether all that the record holds of the dialog's text is drawn."""


def draw(entry: Entry, columns: int, most_lines: int) -> Card:
    agent = entry.agent
    room = max(columns - 2, 1)
    title = [rule(f"{wording.name(agent)} · {wording.state(agent)}", columns, BOLD)]
    where = text.cut(" · ".join(filter(None, (wording.place(agent), folder(agent)))), room)
    about = [[span(f" {where}", GREY)]]
    if agent.dialog is None:
        body = _wrapped(wording.detail(agent), room)
        if agent.group is Group.WAITING and entry.reachable:
            body += [[span(f" {line}", GREY)] for line in wrap(_NO_DIALOG, room)]
        return Card([*title, *about, [], *body][:most_lines])
    dialog = agent.dialog
    if wording.state(agent) == "permission" and agent.tool:
        title = [rule(f"{wording.name(agent)} · {agent.tool}", columns, BOLD)]
    body = _dialog_text(dialog, room, most_lines)
    if not dialog.complete:
        body += _warning(CANNOT_READ, room)
    choices = _choices(dialog, room)
    is_wide_enough = all(Segment.get_line_length(line) <= columns for line in body)
    for lines in (
        [*title, *about, [], *body, [], *choices],
        [*title, *about, *body, *choices],
        [*title, *body, *choices],
    ):
        if is_wide_enough and len(lines) <= most_lines:
            return Card(lines, shows_all=True)
    warning = _warning(CANNOT_FIT, room)
    return Card([*[*title, *body][: max(most_lines - len(warning), 0)], *warning][:most_lines])


def _dialog_text(dialog: Dialog, room: int, most_lines: int) -> list[Line]:
    """A real line break is marked, since to a shell it is not the same as a wrapped line."""
    *lines, last = dialog.text.split("\n")
    body = []
    for line in lines[: most_lines + 1]:
        body += _wrapped(line, room - 1) or [[span(" ")]]
        body[-1].append(span(LINE_BREAK, GREY))
    return body + _wrapped(last, room)


def _wrapped(value: str, room: int) -> list[Line]:
    return [[span(f" {line}", BOLD)] for line in wrap(value, room)] if value else []


def _warning(message: str, room: int) -> list[Line]:
    return [[span(" "), span(line, WARNING)] for line in wrap(message, room)]


def _choices(dialog: Dialog, room: int) -> list[Line]:
    return [
        [span("    " if index else f" {number:<2} ", BOLD), span(line)]
        for number, label in enumerate(dialog.choices, 1)
        for index, line in enumerate(wrap(label, max(room - 3, 1)))
    ]

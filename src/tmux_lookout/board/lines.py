"""Styled lines. Text gets into one only through `span`, which is what keeps it text."""

import functools

from rich.segment import Segment
from rich.style import Style
from wcwidth import iter_graphemes

from tmux_lookout.board import theme
from tmux_lookout.model.record import Group
from tmux_lookout.system import text

Line = list[Segment]

# The terminal's own text and background colours, and a grey that reads on light and on dark.
PLAIN = Style()
BOLD = Style(bold=True)
GREY = Style(color="color(244)")
SELECTED = Style(reverse=True)
WARNING = theme.DEFAULT.styles[Group.TROUBLE]
SUCCESS = theme.DEFAULT.styles[Group.DONE]


def span(value: str, style: Style = PLAIN) -> Segment:
    return Segment(text.printable(value), style)


def cell(value: str, columns: int, *, keep_end: bool = False) -> str:
    return text.pad(text.cut(value, columns, keep_end=keep_end), columns)


def paragraph(value: str, columns: int, style: Style = PLAIN) -> list[Line]:
    """Wrapped, with a free column on either side."""
    return [[span(" "), span(line, style)] for line in wrap(value, max(columns - 2, 1)) if value]


def fit(line: Line, columns: int) -> Line:
    return Segment.adjust_line_length(line, columns, PLAIN)


def rule(title: str, columns: int, style: Style = GREY) -> Line:
    title = f" {text.cut(title, columns - 4, keep_end=True)} " if title else ""
    return [
        span("─", GREY),
        span(title, style),
        span("─" * (columns - text.width(title) - 1), GREY),
    ]


@functools.lru_cache(maxsize=256)
def wrap(value: str, columns: int) -> list[str]:
    """Breaks one line after spaces where it can. Nothing is dropped, not even a space."""
    lines, line, used = [], "", 0
    for grapheme in iter_graphemes(text.printable(value)):
        needs = text.width(grapheme)
        while line and used + needs > columns:
            end = line.rfind(" ") + 1 or len(line)
            lines.append(line[:end])
            line = line[end:]
            used = text.width(line)
        line += grapheme
        used += needs
    return [*lines, line]

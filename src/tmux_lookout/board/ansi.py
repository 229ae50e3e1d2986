"""Turns a captured screen into lines that keep its colours and nothing else."""

import re

from rich.ansi import AnsiDecoder
from rich.console import Console
from rich.style import Style

from tmux_lookout.board.lines import PLAIN, Line, span

# Links and other strings, control sequences that set no colour, and shifts of character set.
_NOT_COLOUR = re.compile(
    r"\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[(?![0-9;]*m)[0-?]*[ -/]*[@-~]|[\x0e\x0f\r]"
)


def to_lines(screen: str) -> list[Line]:
    """Empty lines are dropped at the ends and joined elsewhere, since a preview is low."""
    decoder, console = AnsiDecoder(), Console()
    lines: list[Line] = []
    for raw in _NOT_COLOUR.sub("", screen).split("\n"):
        decoded = decoder.decode_line(raw)
        if decoded.plain.strip():
            lines.append([span(part, _calm(style)) for part, style, _ in decoded.render(console)])
        elif lines and lines[-1]:
            lines.append([])
    return lines[:-1] if lines and not lines[-1] else lines


def _calm(style: Style | None) -> Style:
    return (style or PLAIN).update_link(None) + Style(blink=False, blink2=False)

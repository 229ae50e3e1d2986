"""Turns a captured screen into lines that keep its colours and nothing else."""

import re

from rich.ansi import AnsiDecoder
from rich.style import Style

from tmux_lookout.board.lines import Line, span

# Links and other strings, control sequences that set no colour, and shifts of character set.
_NOT_COLOUR = re.compile(
    r"\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[(?![0-9;]*m)[0-?]*[ -/]*[@-~]|[\x0e\x0f\r]"
)


def to_lines(screen: str) -> list[Line]:
    """Empty lines are dropped at the ends and joined elsewhere, since a preview is low."""
    decoder = AnsiDecoder()
    lines: list[Line] = []
    for raw in _NOT_COLOUR.sub("", screen).split("\n"):
        decoded = decoder.decode_line(raw)
        plain, line, done = decoded.plain, [], 0
        for start, end, style in decoded.spans:
            line += [
                span(plain[done:start]),
                span(plain[start:end], _calm(Style.parse(str(style)))),
            ]
            done = end
        if plain.strip():
            lines.append([*line, span(plain[done:])])
        elif lines and lines[-1]:
            lines.append([])
    return lines[:-1] if lines and not lines[-1] else lines


def _calm(style: Style) -> Style:
    return style.update_link(None) + Style(blink=False, blink2=False)

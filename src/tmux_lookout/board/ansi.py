"""Turns a captured screen into lines that keep its colours and nothing else."""

import re

from rich.ansi import AnsiDecoder
from rich.style import Style
from rich.text import Text

from tmux_lookout.system import text

# Links and other strings, control sequences that set no colour, and shifts of character set.
_NOT_COLOUR = re.compile(
    r"\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[(?![0-9;]*m)[0-?]*[ -/]*[@-~]|[\x0e\x0f\r]"
)


def to_lines(screen: str) -> list[Text]:
    """Empty lines are dropped at the ends and joined elsewhere, since the card is low."""
    decoder = AnsiDecoder()
    lines: list[Text] = []
    for raw in _NOT_COLOUR.sub("", screen).split("\n"):
        line = decoder.decode_line(raw)
        line.plain = text.printable(line.plain).rstrip()
        line.stylize(Style(blink=False, blink2=False))
        if line or (lines and lines[-1]):
            lines.append(line)
    return lines[:-1] if lines and not lines[-1] else lines

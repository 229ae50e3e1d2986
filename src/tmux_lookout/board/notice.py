"""What the board has to say about the last key or command."""

from typing import NamedTuple

from tmux_lookout.board.lines import SUCCESS, WARNING, Line, span, wrap
from tmux_lookout.system import text


class Notice(NamedTuple):
    message: str
    is_error: bool = False

    def laid_over(self, lines: list[Line], columns: int) -> list[Line]:
        """It covers the first of those lines, so that nothing moves when it comes and goes."""
        room = max(columns - 2, 1)
        said = wrap(self.message, room)[: len(lines) + 1]
        if len(said) > len(lines):
            said[-2:] = [text.cut("".join(said[-2:]), room)]
        style = WARNING if self.is_error else SUCCESS
        return [[span(text.pad(f" {line}", columns), style)] for line in said] + lines[len(said) :]

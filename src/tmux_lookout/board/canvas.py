"""One widget for the whole board, so that a thousand agents cost no more than a screenful."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tmux_lookout.board.lines import Line


class Canvas(Widget):
    """Shows lines that are ready to draw."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        """Repaints only the lines that differ."""
        before, self._lines = self._lines, lines
        changed = [y for y, line in enumerate(lines) if [line] != before[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, self.app.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else []
        return Strip(line).adjust_cell_length(self.size.width)

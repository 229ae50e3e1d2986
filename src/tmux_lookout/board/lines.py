"""Styled lines. Other people's text gets into one only through `span`, which keeps it text."""

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widgets import Static

from tmux_lookout.board import theme
from tmux_lookout.model.record import Group
from tmux_lookout.system import text

# The terminal's own text and background colours, and a grey that reads on light and on dark.
PLAIN = Style()
BOLD = Style(bold=True)
GREY = Style(color="color(244)")
SELECTED = Style(reverse=True)
CODE = Style(color="cyan")
WARNING = theme.DEFAULT.styles[Group.TROUBLE]
_CONSOLE = Console()


def span(value: str, style: Style = PLAIN) -> Text:
    return Text.assemble((text.printable(value.expandtabs(4)), style))


def cell(value: str, columns: int, style: Style = PLAIN) -> Text:
    return span(text.pad(text.cut(value, columns), columns), style)


def wrap(line: Text, columns: int, lead: Text | None = None, mark: str = "") -> list[Text]:
    """Drops nothing but spaces. `lead` starts the first line, and `mark` below it the others."""
    lead = lead or span("")
    first, *more = line.wrap(_CONSOLE, max(columns - lead.cell_len, 2), overflow="fold")
    return [lead + first, *(span(mark.ljust(lead.cell_len), GREY) + rest for rest in more)]


def paragraph(value: str, columns: int, style: Style = PLAIN) -> list[Text]:
    return wrap(span(value, style), columns) if value else []


def strip(line: Text) -> Strip:
    return Strip(line.render(_CONSOLE)).apply_style(PLAIN)


class Lines(Static):
    """Lines that are wrapped already. It is painted only if they differ."""

    _shown: list[Text] | None = None

    def show(self, lines: list[Text]) -> None:
        before, self._shown = self._shown, lines
        if lines != before:
            self.update(Text("\n").join(lines), layout=len(lines) != len(before or ()))

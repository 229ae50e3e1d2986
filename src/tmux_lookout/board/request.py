"""Draws what an agent asks or last said."""

from rich.style import Style
from rich.text import Text

from tmux_lookout.board import markdown
from tmux_lookout.board.lines import BOLD, CODE, GREY, PLAIN, WARNING, paragraph, span, wrap
from tmux_lookout.board.reading import Reading
from tmux_lookout.model.answers import Shown

LINE_BREAK = "⏎"
CANNOT_READ = "Cannot read all of it: Enter goes there"
_SIGN_STYLES = {"+": Style(color="green"), "-": Style(color="red"), "@": CODE}


def body(shown: Shown, columns: int) -> list[Text]:
    """All that has to be seen before it can be allowed."""
    hindrance = f"No {'answer' if shown.id else 'reply'} from here now, as {shown.why_not}"
    lines = paragraph(hindrance if shown.obstacle else "", columns, WARNING if shown.id else GREY)
    lines += paragraph("" if shown.whole else CANNOT_READ, columns, WARNING)
    if shown.kind in ("plan", "message"):
        return lines + markdown.draw(shown.text, columns)
    if shown.description:
        lines += paragraph(f"The agent says: {shown.description}", columns, GREY)
    *ended, last = shown.text.split("\n")
    # A real line break is marked, since to a shell it is not the same as a wrapped line.
    mark = span("" if shown.kind == "question" else LINE_BREAK, GREY)
    for line in (*(span(line, BOLD) + mark for line in ended), span(last, BOLD)):
        lines += wrap(line, columns)
    for row in change.split("\n") if (change := shown.diff or shown.change) else ():
        style = _SIGN_STYLES.get(row[:1], PLAIN)
        # The mark keeps the rest of a long line from passing for a line of its own.
        lines += wrap(span(row[1:], style), columns, span(row[:1] or " ", style), "↪")
    return lines


def choices(reading: Reading, columns: int) -> list[Text]:
    """Each has the key that proposes it. One that no key can pick from here is grey."""
    lines = [Text()] if reading.shown.options else []
    for option in reading.shown.options:
        if option.takes_text:
            continue
        box = "" if option.ticked is None else "[x] " if option.key in reading.ticks else "[ ] "
        lead = span(f"{option.key:<2} {box}", BOLD)
        lines += wrap(
            span(option.text, GREY if option.refusal and not box else PLAIN), columns, lead
        )
        if option.description:
            lines += wrap(span(option.description, GREY), columns, span(" " * lead.cell_len))
    return lines

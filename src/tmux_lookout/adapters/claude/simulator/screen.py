"""A simulated agent's screen, laid out as Claude Code's is, so that the real parser reads it."""

import textwrap
from typing import NamedTuple

PLAIN, BOLD, GREY = "", "1", "38;5;244"
ACCENT, ORANGE, GREEN, RED = "38;5;69", "38;5;173", "38;5;71", "38;5;167"


class Line(NamedTuple):
    text: str = ""
    style: str = PLAIN
    lead: str = ""
    """Comes before the text, which wraps to the right of it."""
    is_rule: bool = False
    """Whether the text is one character that fills the line, but for the lead at either end."""


Block = list[Line]
BLANK = Line()
RULE = Line("─", GREY, is_rule=True)


class Dialog(NamedTuple):
    """What is shown above the choices, and the choices. The last one refuses, or takes text."""

    top: Block
    labels: tuple[str, ...]
    margin: str = " "
    hints: tuple[str, ...] = ()

    def draw(self, cursor: int, typed: str = "") -> Block:
        """What is `typed` stands in place of the last label."""
        block = [BLANK, *self.top]
        for index, label in enumerate((*self.labels[:-1], typed or self.labels[-1])):
            mark, style = ("❯", ACCENT) if index == cursor else (" ", PLAIN)
            block.append(Line(label, style, f"{self.margin}{mark} {index + 1}. "))
            block += [Line(hint, GREY, self.margin + "     ") for hint in self.hints[index:][:1]]
        return [*block, BLANK, Line("simulated · esc to cancel", GREY, self.margin)]


def input_box(busy_for: float | None, typed: str = "") -> Block:
    first, *more = typed.split("\n")
    box = [RULE, Line(first, lead="❯ ") if first else Line("❯")]
    box += [*(Line(line, lead="  ") for line in more), RULE]
    if busy_for is None:
        return [BLANK, *box, Line("simulated · enter for more work", GREY, "  ")]
    minutes, seconds = divmod(int(busy_for), 60)
    spent = f"{minutes}m {seconds}s" if minutes else f"{seconds}s"
    spinner = Line(f"Working… ({spent})", ORANGE, "✶✻✽"[seconds % 3] + " ")
    return [BLANK, spinner, *box, Line("simulated · esc to interrupt", GREY, "  ")]


def frame(history: Block, bottom: Block, columns: int, rows: int) -> str:
    """The bytes that repaint a terminal of that size. In a low one, empty lines go first."""
    above, below = _laid_out(history, columns), _laid_out(bottom, columns)
    if len(below) > rows:
        below = list(filter(None, below))
    if len(above) + len(below) > rows:
        above = list(filter(None, above))
    lines = [*above, *below][-rows:]
    lines += [""] * (rows - len(lines))
    # No cursor, and pastes are to be marked.
    return "\x1b[?25l\x1b[?2004h" + "".join(
        f"\x1b[{y}H\x1b[K{line}" for y, line in enumerate(lines, 1)
    )


def _laid_out(block: Block, columns: int) -> list[str]:
    lines = []
    for item in block:
        if item.is_rule:
            texts = [item.lead + item.text * (columns - 2 * len(item.lead))]
        else:
            texts = textwrap.wrap(
                item.text,
                max(columns - 1, len(item.lead) + 1),
                initial_indent=item.lead,
                subsequent_indent=" " * len(item.lead),
                break_on_hyphens=False,
            )
        lines += [f"\x1b[{item.style}m{text}\x1b[m" for text in texts] or [""]
    return lines

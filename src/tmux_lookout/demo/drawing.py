"""A simulated agent's screen, laid out as Claude Code's is, so that the real parser reads it."""

import textwrap
from typing import NamedTuple

from tmux_lookout.demo.steps import Command, Edit, Plan, Question, Step

PLAIN, BOLD, GREY = "", "1", "38;5;244"
ACCENT, ORANGE, GREEN, RED = "38;5;69", "38;5;173", "38;5;71", "38;5;167"


class Line(NamedTuple):
    text: str = ""
    style: str = PLAIN
    lead: str = ""
    """Comes before the text, which wraps to the right of it."""


class Rule(NamedTuple):
    character: str
    style: str = GREY
    margin: int = 0


Block = list[Line | Rule]
BLANK = Line()


def choices(step: Step) -> tuple[str, ...]:
    """Empty for a step that asks nothing. The last one turns the step down."""
    match step:
        case Command(asks=str()):
            return "Yes", "Yes, and don’t ask again", "No"
        case Edit():
            return "Yes", "Yes, and switch to accept edits", "No"
        case Plan():
            yes = "Yes, and use auto mode", "Yes, manually approve edits"
            return *yes, "Tell Claude what to change"
        case Question():
            return *(label for label, _ in step.options), "Type something else"
    return ()


def dialog(step: Step, cursor: int) -> Block:
    dashes = Rule("╌")
    top: Block = [BLANK, Rule("─", ACCENT)]
    margin, hints = " ", []
    match step:
        case Command():
            top += [Line("Bash command", BOLD, " "), Line(step.asks or "", GREY, " "), BLANK]
            top += [dashes, Line(step.line, lead=" "), dashes, BLANK]
            top += [Line("Do you want to proceed?", lead=" ")]
        case Edit():
            name = step.path.rpartition("/")[2]
            top += [Line("Edit file", BOLD, " "), Line(step.path, GREY, " "), BLANK, dashes]
            top += [Line(step.old, RED, " 12 -"), Line(step.new, GREEN, " 12 +"), dashes, BLANK]
            top += [Line(f"Do you want to make this edit to {name}?", lead=" ")]
        case Plan():
            margin, dashes = "   ", Rule("╌", margin=2)
            top = [BLANK, Rule("▔", ACCENT), Line("Ready to code?", BOLD, margin)]
            top += [Line("Here is Claude's plan:", lead=margin), BLANK, dashes]
            top += [*(Line(line, lead=margin) for line in step.lines), dashes, BLANK]
            top += [Rule("─", margin=2), Line("Would you like to proceed?", lead=margin), BLANK]
        case Question():
            margin, hints = "  ", [hint for _, hint in step.options]
            top += [Line(f"Ask · {step.topic}", BOLD, margin), BLANK, Line(step.text, lead=margin)]
    for index, label in enumerate(choices(step)):
        mark, style = ("❯", ACCENT) if index == cursor else (" ", PLAIN)
        top.append(Line(label, style, f"{margin}{mark} {index + 1}. "))
        top += [Line(hint, GREY, margin + "     ") for hint in hints[index : index + 1]]
    return [*top, BLANK, Line("simulated · esc to cancel", GREY, margin)]


def input_box(busy_for: float | None) -> Block:
    box: Block = [Rule("─"), Line("❯"), Rule("─")]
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
    return "\x1b[?25l" + "".join(f"\x1b[{y}H\x1b[K{line}" for y, line in enumerate(lines, 1))


def _laid_out(block: Block, columns: int) -> list[str]:
    lines = []
    for item in block:
        if isinstance(item, Rule):
            texts = [" " * item.margin + item.character * (columns - 2 * item.margin)]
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

"""Finds the input box, a dialog and the end of the conversation on opencode's screen.

The box and the dialogs have a bar at their left, as much of the conversation has. They are told
from it by their place: one of them is always the last thing that has a bar.
"""

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from tmux_lookout.adapters.shared import colours
from tmux_lookout.system.text import printable, width

_BAR = re.compile(r" *┃")
_SIDEBAR_FOOT = re.compile(r"  • OpenCode \S+$")
_PLACEHOLDER = re.compile(r'(Ask anything|Run a command)(…|\.\.\.)\s"[^"]*"')
_MENU_WIDTHS = (60, 88, 116)
_BUSY = re.compile(r"[■⬝]{4}|\[⋯\]|\binterrupt\b")
_END_OF_STEP = re.compile(r" +▣ .*?(?: · (?:(interrupted)|([\d.]+m?s|\d+[mhd] \d+[smh])))?")
_RUNNING = re.compile(r" *┃ +[⠀-⣿] (.+)")


class Box(NamedTuple):
    text: str
    is_for_prompts: bool
    is_busy: bool


class Page(NamedTuple):
    """What is drawn, without the sidebar."""

    conversation: list[str]
    box: Box | None = None
    dialog: tuple[str, ...] = ()
    """The rows of whatever has taken the place of the box, without the bar and its margin."""
    has_menu: bool = False
    """One that the user opened lies over the rest, and gets the keys."""


class Ending(NamedTuple):
    """How the conversation ends."""

    took: str = ""
    """The time that a finished turn took."""
    words: str = ""
    error: str = ""
    command: str = ""
    """One that is running."""


def read_page(text: str, columns: int) -> Page:
    rows = [row.rstrip() for row in colours.plain(text).split("\n")]
    has_menu = any(_is_top_of_menu(row, columns) for row in rows if " esc" in row)
    rows = _without_sidebar(rows)
    end = next((i + 1 for i in reversed(range(len(rows))) if _BAR.match(rows[i])), 0)
    bar = rows[end - 1][: rows[end - 1].find("┃") + 1] if end else "┃"
    barred = takewhile(lambda row: row.startswith(bar), reversed(rows[:end]))
    block = [row[len(bar) + 2 :] for row in barred][::-1]
    above, below = rows[: end - len(block)], "\n".join(rows[end:]).strip()
    if not below:
        return Page(above, None, tuple(block), has_menu)
    # A theme with no background draws no edge under the box.
    if block[2:] and block[-1] and (below.startswith("╹") or " · " in block[-1]):
        # The list of completions stands on the box's first row, which is empty.
        typed = "\n".join(dropwhile(bool, block[:-1])).strip()
        typed = "" if _PLACEHOLDER.fullmatch(typed) else typed
        is_shell = block[-1].split()[0] == "Shell" and " · " not in block[-1]
        return Page(above, Box(typed, not is_shell, bool(_BUSY.search(below))), (), has_menu)
    return Page(rows, has_menu=has_menu)


def ending_of(page: Page) -> Ending:
    paragraphs = re.split(r"\n{2,}", "\n".join(page.conversation).strip("\n"))
    if not (paragraphs[1:] and (step := _END_OF_STEP.fullmatch(paragraphs[-1]))):
        return Ending()
    last = paragraphs[-2]
    if step[2]:
        return Ending(took=step[2], words="" if _BAR.match(last) else " ".join(last.split()))
    if running := _RUNNING.search(last):
        return Ending(command=running[1])
    words = " ".join(last.replace("┃", "").split())
    # A tool's output starts with a sign. An error, like a prompt, starts with its text.
    is_error = _BAR.match(last) and not step[1] and not words.startswith(("$ ", "# ", "← "))
    return Ending(error=words if is_error else "")


def highlighted(styled: str, labels: tuple[str, ...]) -> str | None:
    """Of the last row with these choices, the one on another background than the rest of it."""
    pattern = "┃( )" + "".join(f" +({each})" for each in labels)
    if not (rows := [*re.finditer(pattern, colours.plain(styled))]):
        return None
    cells = [*colours.cells(styled)]
    found = [cells[rows[-1].start(group + 1)].background for group in range(len(labels) + 1)]
    odd = [label for label, own in zip(labels, found[1:], strict=True) if found.count(own) == 1]
    return odd[0] if len(odd) == 1 else None


def _is_top_of_menu(row: str, columns: int) -> bool:
    """A menu is centred, and has `esc` at its top right."""
    edges = [(columns + min(each, columns - 2)) // 2 for each in _MENU_WIDTHS]
    ends = (_width(row[: found.end()]) for found in re.finditer(r"   esc(?=  |$)", row))
    return any(1 <= edge - end <= 5 for end in ends for edge in edges)


def _without_sidebar(rows: list[str]) -> list[str]:
    for row in [*filter(None, rows)][-3:]:
        if (foot := _SIDEBAR_FOOT.search(row)) and (columns := _width(row[: foot.start()])):
            return [_leading(each, columns).rstrip() for each in rows]
    return rows


def _leading(row: str, columns: int) -> str:
    row = row[:columns] if _width(row) == len(row) else row
    while (excess := _width(row) - columns) > 0:
        row = row[: -max(excess // 2, 1)]
    return row


def _width(text: str) -> int:
    return width(printable(re.sub("[┃╹▀▣]", " ", text)))

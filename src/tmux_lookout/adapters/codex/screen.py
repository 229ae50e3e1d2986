"""Reads Codex's screen: the conversation, and below it the input box or a menu.

Each block of the conversation starts with a sign in the first column. The rest of it is indented,
except in an error.
"""

import itertools
import re
from typing import NamedTuple

from tmux_lookout.adapters.codex import failures

_RULE = re.compile("─{8,}")
_INPUT = re.compile("[›!»]( |$)")
_CURSOR = re.compile(r"( {0,2}[›>] )\d+\. ")
_HINT = re.compile(r"\b(enter|esc|cancel|interrupt)\b")
_TIMER = re.compile(r"[•◦] [^(]{1,80}\((\d[\dhms ]* • esc to interrupt|\d+s\))")
_AFTERWORD = re.compile(r"\n+  (└ Tip: |Worked for \S|\d+ background terminals? running)[\s\S]*")
_NOTICE = re.compile(r"• (Context compacted|You ran |Model changed to |Permissions? \w+ |Conv)")


class Choice(NamedTuple):
    key: str
    rows: list[str]
    """With the number blanked out, so that columns are kept."""
    is_highlighted: bool


class Menu(NamedTuple):
    """A numbered list in the place of the input box."""

    above: list[str]
    """The indented rows above it. The first of them may belong to the conversation."""
    choices: list[Choice]
    below: list[str]


class Ending(NamedTuple):
    """How the conversation ends on the screen."""

    words: str = ""
    failure: str | None = None
    is_whole: bool = False
    is_interrupted: bool = False


class Layout:
    """The parts of one screen. A pane that Codex has split into two columns has none."""

    def __init__(self, text: str) -> None:
        rows = [row.rstrip() for row in text.rstrip().split("\n")]
        self.is_split = all("│" in row for row in rows)
        self.rows = [] if self.is_split else rows
        self.menu = _menu(self.rows)
        self.input_at = None if self.menu else _input_row(self.rows)
        self.footer = "\n".join(self.rows[self.input_at :][1:][-3:]) if self.has_input else ""

    @property
    def has_input(self) -> bool:
        return self.input_at is not None

    @property
    def hints(self) -> str:
        """The keys that a dialog names at its end."""
        return "" if self.has_input else " ".join(" ".join(self.rows[-2:]).split())

    @property
    def lists_threads(self) -> bool:
        """As `codex resume` does before it sets a title."""
        return "^c quit" in self.hints and not self.menu

    @property
    def is_known(self) -> bool:
        """False for a pager, and for a screen that is half drawn."""
        return bool(self.menu) or self.has_input or self.is_split or self.lists_threads

    @property
    def shows_thread(self) -> bool:
        """As it starts, it draws an input box with nothing but one hint below it."""
        return bool(self.menu) or "·" in self.footer or "to submit" in self.hints

    @property
    def blocks(self) -> list[str]:
        """Those of the conversation."""
        rows = (row for row in self.rows[: self.input_at] if not _RULE.fullmatch(row))
        return [block.rstrip() for block in re.split(r"\n(?=[^\w\s] )", "\n".join(rows))]

    @property
    def is_working(self) -> bool:
        has_timer = any(map(_TIMER.match, self.blocks[-3:]))
        return self.has_input and (has_timer or "esc to interrupt" in self.footer)

    @property
    def ending(self) -> Ending:
        block = _AFTERWORD.sub("", self.blocks[-1])
        if block.startswith("■ Conversation interrupted"):
            return Ending(is_interrupted=True)
        if block.startswith("■ "):
            return Ending(failure=failures.reason_in(block))
        rows = [row[2:] for row in block.split("\n")]
        if block.startswith("• ") and not _NOTICE.match(block):
            return Ending("\n".join(rows), is_whole=True)
        # A message that fills the pane has its prompt, in one row, pinned above it.
        fills_pane = block.startswith("› ") and len(self.blocks) == 1
        return Ending("\n".join(rows[1:]).strip() if fills_pane else "")


def _input_row(rows: list[str]) -> int | None:
    """Where the input box starts. It has rules if the terminal does not tell its colours."""
    if "to submit" in "".join(rows[-1:]):  # a form, above which may be the last prompt
        return None
    flush = (i for i in reversed(range(len(rows))) if rows[i][:1].strip())
    last = next((i for i in flush if not _RULE.fullmatch(rows[i])), None)
    return last if last is not None and _INPUT.match(rows[last]) else None


def _menu(rows: list[str]) -> Menu | None:
    """Its hints end the screen, which they do not once a shell has written below them."""
    cursors = [(i, found) for i, row in enumerate(rows) if (found := _CURSOR.match(row))]
    if not (cursors and rows[-1].startswith(" ") and _HINT.search(rows[-1])):
        return None
    if "clear notes" in "".join(rows[-2:]):  # their first row may look like a choice
        cursors = [each for each in cursors if each[1][0].startswith(" ")][:1] or cursors
    at, cursor = cursors[-1]
    margin = len(cursor[1])
    number = re.compile(rf"[ ›>]{{{margin}}}(\d+)\. ")

    def belongs(row: str) -> bool:
        return bool(number.match(row)) or row.startswith(" " * (margin + 3))

    start = at - len([*itertools.takewhile(belongs, reversed(rows[:at]))])
    end = at + len([*itertools.takewhile(belongs, rows[at:])])
    if any(row[:1] not in " ↓" for row in rows[end:]) or "for agents" in rows[-1]:
        return None  # it is a numbered list in a prompt
    choices: list[Choice] = []
    for i, row in enumerate(rows[start:end], start):
        if found := number.match(row):
            choices.append(Choice(found[1], [" " * found.end() + row[found.end() :]], i == at))
        elif choices:
            choices[-1].rows.append(row)
    above = itertools.takewhile(lambda row: row[:1] in " ↑", reversed(rows[:start]))
    return Menu([*above][::-1], choices, rows[end:])

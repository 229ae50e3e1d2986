"""The parts of Gemini CLI's screen: the input box, the box that replaces it, and what lies above."""

import re
from itertools import groupby, takewhile
from typing import NamedTuple

from tmux_lookout.adapters.answering import InputBox
from tmux_lookout.adapters.gemini.chat import Ending, failure_in, is_failure

_INPUT, _RULE, _BOTTOM = re.compile(r" [>!*](?: |$)"), re.compile("─+"), re.compile(" ?╰─+╯")
_PLACEHOLDERS = ("  Type your message", "  Type your shell command", "  Press 'Esc' for NORMAL")
_STATUS_ROWS, _ROWS_BELOW_BOX = 6, 3
_MODES = {"auto-accept edits": "auto_edit", "plan": "plan", "YOLO": "yolo", "": "default"}
_MODE = re.compile(r" (auto-accept edits|plan|YOLO|) ?(?:\S+ to (?:accept|plan|manual)|Ctrl\+Y)")
_GREETING = re.compile(r" [▝▜▄ ]+Gemini CLI v\d")
_TOOL_RESULT = re.compile(r"[✓xo⊶⊷-]  ")
_RUNNING_TOOL = re.compile(r"│ [⊶⊷]  (\S+)")
_SPINNER = re.compile(r" [⠀-⣿] |.*\(esc to cancel, ")
_ITEM = re.compile(r"[✦✕ℹ⚠╭╰│]| [>$] |  [✓x-]  ")


class Box(NamedTuple):
    """A dialog or a menu."""

    rows: list[str]
    """Without the frame."""
    has_top: bool
    columns: int

    @property
    def paragraphs(self) -> list[list[str]]:
        return [[*rows] for is_filled, rows in groupby(self.rows, bool) if is_filled]


class Layout:
    """Its `input` and its `box` are both None during a repaint, and once a shell has the pane."""

    def __init__(self, text: str, columns: int) -> None:
        self._rows = self._above = [row.rstrip() for row in text.rstrip().split("\n")]
        self._status: list[str] = []
        self.input = self._find_input(columns)
        self.box = None if self.input else self._find_box()
        # What lies above the greeting is of an earlier process.
        greetings = [i for i, row in enumerate(self._above) if _GREETING.match(row)]
        self._above = self._above[max(greetings, default=0) :]
        self.is_unused = bool(greetings) and not self.prompt

    @property
    def prompt(self) -> str:
        """The first row of the last prompt or command that is in sight."""
        return next((row[3:] for row in reversed(self._above) if row.startswith(" > ")), "")

    @property
    def mode(self) -> str | None:
        return next((_MODES[m[1]] for m in map(_MODE.match, self._status) if m), None)

    @property
    def is_busy(self) -> bool:
        return self.running_tool is not None or any(map(_SPINNER.match, self._status))

    @property
    def running_tool(self) -> str | None:
        return next((m[1] for m in map(_RUNNING_TOOL.match, self._last_box_rows()) if m), None)

    @property
    def has_quiet_command(self) -> bool:
        rows = (*self._status, *self._last_box_rows())
        return self.input is not None and any("(Tab to focus)" in row for row in rows)

    @property
    def has_choices_above(self) -> bool:
        """A setting keeps the input box below a dialog."""
        return any(row.startswith("│ ● ") for row in self._last_box_rows())

    def ending(self) -> Ending:
        """How the last turn ended, with no time."""
        items = [[""]]
        for row in self._above:
            items += [[]] * bool(_ITEM.match(row))
            items[-1] = [*items[-1], row]
        for mark, *rest in reversed(items):
            text = "\n".join(row[2:] for row in (mark, *rest) if row[:1] not in ("▄", "▀")).strip()
            if is_failure(text):
                return Ending(failure=failure_in(" ".join(text.split())))
            if any(row[:2].strip(" ▄▀") for row in rest):  # the program's greeting, or a shell
                break
            if mark[:1] in ("✦", ""):  # a long message has scrolled its mark away
                return Ending(words=text or None)
            if mark[0] not in "ℹ⚠" or "cancelled" in mark:
                break
        return Ending()

    def _last_box_rows(self) -> list[str]:
        filled = filter(None, reversed(self._above))
        return [*takewhile(lambda row: row[0] in "╰│", filled)] if self.input else []

    def _find_input(self, columns: int) -> InputBox | None:
        rows = self._rows
        start = max((i for i, row in enumerate(rows) if _INPUT.match(row)), default=None)
        if start is None or any(row[:1] not in " ▀─" for row in rows[start:]):
            return None
        near = range(max(start - _STATUS_ROWS, 0), start)
        rule = next((i for i in near if _RULE.fullmatch(rows[i])), None)
        is_empty = rows[start][3:].startswith(_PLACEHOLDERS)
        if rule is None and not is_empty:  # a prompt in the conversation looks the same
            return None
        # The row above the rule has the spinner, or else a hint at the right.
        top = max((start if rule is None else rule) - 1, 0)
        self._above, self._status = rows[:top], rows[top:start]
        typed = [rows[start], *takewhile(lambda row: not row[:3].strip(), rows[start + 1 :])]
        text = "" if is_empty else "\n".join(row[3:] for row in typed)
        return InputBox(text, rows[start][1] != "!", rule is None or len(rows[rule]) >= columns)

    def _find_box(self) -> Box | None:
        rows = self._rows
        end = max((i for i, row in enumerate(rows) if _BOTTOM.fullmatch(row)), default=None)
        below = [*filter(None, rows[(end or 0) + 1 :])]
        is_last = len(below) <= _ROWS_BELOW_BOX and all(
            r.startswith((" ", "Press ")) for r in below
        )
        if end is None or not is_last or "is restarting" in "".join(below):
            return None
        margin = rows[end].index("╰")
        inside = [*takewhile(lambda row: row[margin:].startswith("│"), reversed(rows[:end]))][::-1]
        inside = [row[margin + 2 :].removesuffix("│").rstrip() for row in inside]
        if not inside or _TOOL_RESULT.match(inside[0]):
            return None
        self._above = rows[: end - len(inside)]
        has_top = any(row[margin:].startswith("╭") for row in self._above[-1:])
        return Box(inside, has_top, len(rows[end]) + margin)

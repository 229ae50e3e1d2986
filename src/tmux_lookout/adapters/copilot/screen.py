"""What Copilot draws at the bottom of its pane: a box of choices, a form or its prompt."""

import re
from typing import NamedTuple

from tmux_lookout.adapters.shared.colours import plain
from tmux_lookout.system.text import width

_BESIDE_SIDEBAR = re.compile(r"[^│]{10,}│[╰─]─{3}")
_RULE = re.compile("─{10,}")
_CHOICE = re.compile(r" *(❯)? *(\d+)\. (.*)")
_FORM_KEYS = re.compile(r"enter accept|esc cancel")
_FOOTER_LINES = 3


class Layout(NamedTuple):
    """The pane's lines, without colours and without the sidebar."""

    lines: list[str]
    is_redrawn: bool
    is_sidebar_focused: bool


class Box(NamedTuple):
    """A dialog with numbered choices."""

    body: list[str]
    labels: list[str]
    cursor: int | None
    has_top: bool

    @property
    def quoted(self) -> str:
        """The text in the boxes within it, such as the command."""
        return "\n".join(line[1:-1].strip() for line in self.body if line.startswith("│"))


class Form(NamedTuple):
    """A question, which stands between two rules."""

    body: list[str]
    """The lines above its keys, without the text field."""
    typed: str | None
    """None unless the cursor is in a text field."""
    has_top: bool


class Prompt(NamedTuple):
    text: str
    is_shell: bool
    above: list[str]
    footer: str


def layout(text: str, columns: int) -> Layout:
    lines = [line.rstrip() for line in plain(text).rstrip().split("\n")]
    edges = (line for line in reversed(lines) if line.endswith(("╯", "─")))
    is_redrawn = width(next(edges, "")) == columns
    if not any(map(_BESIDE_SIDEBAR.match, lines[-_FOOTER_LINES - 1 :])):
        return Layout(lines, is_redrawn, False)
    is_focused = "↑/↓" in lines[-1].partition("│")[0]
    return Layout([line.partition("│")[2] for line in lines], is_redrawn, is_focused)


def box(lines: list[str]) -> Box | None:
    """Only a real dialog ends the screen: the conversation has the prompt under it."""
    if not lines[-1].startswith("╰─"):
        return None
    start = len(lines) - 1
    while start and lines[start - 1].startswith("│"):
        start -= 1
    inside = [line[2:].removesuffix("│").rstrip() for line in lines[start:-1]]
    gaps = [index for index, line in enumerate(inside) if not line]
    if len(gaps) < 2:
        return None
    labels: list[str] = []
    cursor = None
    for line in inside[gaps[-2] + 1 : gaps[-1]]:
        if (choice := _CHOICE.fullmatch(line)) and choice[2] == str(len(labels) + 1):
            cursor = len(labels) if choice[1] else cursor
            labels.append(choice[3])
        elif labels:  # a path is wrapped after a slash
            labels[-1] += " " * (not labels[-1].endswith("/")) + line.strip()
        else:
            return None
    has_top = start > 0 and lines[start - 1].startswith("╭─")
    return Box(inside[: gaps[-2]], labels, cursor, has_top) if labels else None


def form(lines: list[str]) -> Form | None:
    *before, last = _between_rules(lines)
    if last or not before:
        return None
    typed = None
    if len(before) > 2 and not before[-2]:  # the prompt's box takes the answer to "Other"
        typed, before = _typed(before[-1]), before[:-2]
    body = before[-1]
    gaps = [index for index, line in enumerate(body) if not line]
    if not gaps or not _FORM_KEYS.search(" ".join(" ".join(body[gaps[-1] :]).split())):
        return None
    body = body[: gaps[-1]]
    inner = [index for index, line in enumerate(body) if _RULE.fullmatch(line[1:])]
    if inner[1:] and inner[-1] == len(body) - 1:
        typed, body = _typed([line[1:] for line in body[inner[-2] + 1 : -1]]), body[: inner[-2]]
    return Form(body, typed, len(before) > 1)


def prompt(lines: list[str]) -> Prompt | None:
    parts = _between_rules(lines)
    if len(parts) < 3 or not 0 < len(parts[-1]) <= _FOOTER_LINES:
        return None
    above, typed, footer = parts[-3:]
    # A shell's prompt under what a killed Copilot has left is not indented.
    if not typed or typed[0][:2] not in ("❯", "❯ ", "!", "! ") or footer[-1][:1] != " ":
        return None
    return Prompt(_typed(typed), typed[0].startswith("!"), above, " ".join(footer))


def _between_rules(lines: list[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for line in lines:
        if _RULE.fullmatch(line):
            parts.append([])
        else:
            parts[-1].append(line)
    return parts


def _typed(lines: list[str]) -> str:
    text = "\n".join(line[2:] for line in lines)
    return "" if text == "Type your answer..." else text

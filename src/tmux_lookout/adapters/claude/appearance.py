"""What a pane's text alone says that Claude Code is doing, in the words of its pid file."""

import re
from typing import NamedTuple

from tmux_lookout.adapters.claude import failures
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.failures import Failure
from tmux_lookout.adapters.claude.history import MENU, TRUST
from tmux_lookout.model.record import State

_RULE = re.compile("[─▔╌╰]{2}.*[─▔╌╯]")
_INPUT = re.compile("[❯>!](?:\\s|$)")
_SPINNER = re.compile("[·✢✳✶✻✽*] ")
_TURN_ENDED = re.compile(r". \w+ for \d+[hms]")
_NOTICE = re.compile(r"(?:∷ |  ⎿\s+|[●⏺] (?=API Error))(.*)")
_KEY_HINT = re.compile(r"(?:enter|esc) to \w|enter y/n", re.IGNORECASE)
_TRUST = re.compile(
    r"Yes, I trust this (?:folder|repository)|Trust this folder\?|Accessing workspace:"
)
# Of a question in 2.1.314, and of any dialog in screen-reader mode.
_UNINDENTED_END = re.compile(
    r"(?:Esc(?:ape)? to cancel|Enter y/n)(?::[\d, ]*(?:[\w+ ·-]* to \w+)?)?$"
)
_SHELLS = re.compile(r"· (\d{1,4}) shells?\b")
_AT_START = re.compile(r"Claude Code|[Nn]ew MCP server|Fix with Claude|CLAUDE\.md|custom API key")
_LIMIT_MENU = re.compile("wait for limit to reset")
_CURSOR = re.compile(r" {1,6}❯ \S")
_LINES_READ, _SPOKEN_MENU_LINES, _COMPARED_CHARS = 200, 20, 24


class Appearance(NamedTuple):
    status: str | None
    """None for a screen that is not understood, such as the view of the transcript."""
    waiting_for: str | None = None
    has_finished: bool = False
    """The conversation ends with the line that closes a turn."""
    failure: Failure | None = None
    shells: int = 0
    ending: tuple[str, ...] = ()
    """How the conversation's last entries start, which tells one turn's end from the next."""
    is_command_menu: bool = False
    """It is drawn as those are that the user asks for."""
    names_itself: bool = False
    """The menu has words that only Claude Code shows as it starts."""
    is_held: bool = False
    """A teammate waits for an answer that its lead is asking for."""


def read_appearance(text: str, columns: int) -> Appearance | None:
    """None if the pane does not end with Claude Code, which indents all below its last rule."""
    lines = [line.rstrip() for line in text.split("\n")[-_LINES_READ:] if line.strip()]
    margin = [index for index, line in enumerate(lines) if not line.startswith(" ")]
    is_indented = not margin or _RULE.fullmatch(lines[margin[-1]])
    if not (lines and (is_indented or _UNINDENTED_END.search(" ".join(lines[-3:])))):
        return None
    if dialog := read_screen(text, columns):
        is_question = dialog.state is State.AWAITING_USER_QUESTION
        return Appearance("waiting", "input needed" if is_question else "permission prompt")
    if not is_indented:
        return _menu(lines[-_SPOKEN_MENU_LINES:], None)
    if len(margin) >= 3 and _RULE.fullmatch(lines[margin[-3]]) and _INPUT.match(lines[margin[-2]]):
        return _at_input_box(lines[: margin[-3]], lines[margin[-1] + 1 :])
    return _menu(lines, margin[-1] if margin else None)


def _at_input_box(above: list[str], footer: list[str]) -> Appearance:
    starts = [index for index, line in enumerate(above) if not line.startswith(" ")]
    head = above[starts[-1]] if starts else ""
    is_closed = bool(_SPINNER.match(head) and _TURN_ENDED.match(head))
    if not is_closed and (_SPINNER.match(head) or "esc to interrupt" in " ".join(footer)):
        return Appearance("busy", is_held=any("for team lead approval" in line for line in above))
    # An error may be followed by the line that closes a turn.
    last = above[starts[-2 if is_closed and len(starts) > 1 else -1] :][:2] if starts else []
    found = (failures.from_words(notice[1]) for notice in map(_NOTICE.match, last) if notice)
    failure, shells = next(filter(None, found), None), _SHELLS.search(" ".join([*footer, head]))
    return Appearance(
        "shell" if shells else "idle",
        has_finished=is_closed and not failure,
        failure=failure,
        shells=int(shells[1]) if shells else 0,
        ending=tuple(above[index][:_COMPARED_CHARS] for index in starts[-2:]),
    )


def _menu(lines: list[str], edge: int | None) -> Appearance:
    body = lines if edge is None else lines[edge + 1 :]
    words = " ".join(" ".join(body).split())
    has_cursor = any(map(_CURSOR.match, body))
    if _TRUST.search(words):
        return Appearance("waiting", TRUST, names_itself=True)
    if "dialog waiting" in " ".join(body[-2:]):  # behind the view of the transcript
        return Appearance("waiting", "dialog waiting")
    if not (has_cursor or _KEY_HINT.search(" ".join(body[-3:]))):
        return Appearance(None)
    # The classic renderer has no special edge, but shows the command above it.
    is_command_menu = edge is not None and (lines[edge][0] == "▔" or lines[edge - 1][:3] == "❯ /")
    is_command_menu |= words.startswith("Resume session")  # as `claude --resume` opens it
    if _LIMIT_MENU.search(words):
        return Appearance("waiting", MENU, failure=Failure("rate_limit"))
    names_itself = _AT_START.search(words) is not None
    return Appearance("waiting", MENU, is_command_menu=is_command_menu, names_itself=names_itself)

"""Reads a dialog in Claude Code's screen-reader mode, which has no rules, no indent and no cursor."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from tmux_lookout.adapters.claude.permission import read_call
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL, WRITING_TOOLS, describe
from tmux_lookout.adapters.claude.wrapping import as_prose, mend, was_wrapped
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import State

_SELECT = re.compile(
    r"Select with numbers \[1-(\d)\]( \(comma.*?\))?\. Then Enter to \w+ or Escape to cancel:"
    r" ?([\d, ]*?) ?(?:(?:tab|esc|ctrl)\b[\w +·-]*)?",
    re.IGNORECASE,
)
_TITLE = re.compile(r"Permission Required: (.+)|Questions?: .+")
_PLAN_QUESTION = re.compile(r"(?:Claude has written up|Would you like to proceed)")
_QUESTION = re.compile(r"(?:Do you want|Would you like) ")
_NOT_ABOUT_A_FILE = re.compile(r"Do you want to (?:proceed\?$|allow )")
_HEADING = re.compile(r"(?m)^heading level \d: ")
_SIGNED = re.compile(r"^( *\d+ [-+ ]) ")
_NEEDS_APPROVAL = "This command requires approval"
_MAX_FOOTER_LINES = 8


class Spoken(NamedTuple):
    """Such a dialog. Each choice is a label and its description."""

    state: State
    call: Call
    lines: list[str]
    choices: list[tuple[str, str]]
    takes_several: bool
    typed: str


def read(lines: list[str], columns: int) -> Spoken | None:
    """None unless the lines end in a dialog. Its own text may hold anything, so it is read upwards."""
    ends = range(max(len(lines) - _MAX_FOOTER_LINES, 0), len(lines))
    end = next((i for i in reversed(ends) if lines[i].startswith("Select with numbers")), None)
    if end is None or not (select := _SELECT.fullmatch(as_prose(lines[end:]))):
        return None
    items: list[str] = []
    for number in range(int(select[1]), 0, -1):
        starts = [i for i in range(end) if lines[i].startswith(f"{number}. ")]
        if not starts:
            return None
        items.insert(0, as_prose(mend(lines[starts[-1] : end], columns)).partition(" ")[2])
        end = starts[-1]
    titles = [i for i in range(end) if _TITLE.fullmatch(lines[i])]
    if not (titles and items):
        return None
    title, *body = lines[titles[-1] : end]
    if title.startswith("Question"):
        state = State.AWAITING_USER_QUESTION
        call = describe(QUESTION_TOOL, as_prose(mend(_unquoted(body), columns - 2)))
        choices = [item.partition(" — ")[::2] for item in items]
    else:
        state, call = _call(title.partition(": ")[2], body, columns)
        # Nothing sets the conversation off, so a dialog's own text could pose as its top.
        call = replace(call, whole=call.whole and len(titles) == 1)
        choices = [(item.replace(" — ·", " ·").partition(" — ")[0], "") for item in items]
    return Spoken(state, call, [title, *body], choices, bool(select[2]), select[3])


def _call(title: str, body: list[str], columns: int) -> tuple[State, Call]:
    is_plan = title == "Ready to code?"
    question = _PLAN_QUESTION if is_plan else _QUESTION
    end = max((i for i, line in enumerate(body) if question.match(line)), default=len(body))
    body, asked = body[:end], as_prose(body[end:])
    if is_plan:
        text = _HEADING.sub("", "\n".join(mend(body[1:], columns)))
        return State.AWAITING_PLAN_APPROVAL, describe(PLAN_TOOL, text, whole=bool(asked))
    if _NOT_ABOUT_A_FILE.match(asked):
        quoted = _unquoted([line for line in body if line.startswith(">")])
        return State.AWAITING_PERMISSION, _quoted_call(title, quoted, columns)
    # A file's lines are not quoted, so they could pose as the dialog's top.
    rows = [_SIGNED.sub(r"\1", row) if title == "Edit file" else row for row in body[1:]]
    call, _ = read_call(title, body[:1], rows, "", columns)
    is_file = call.tool in WRITING_TOOLS
    return State.AWAITING_PERMISSION, replace(call, whole=False) if is_file else Call(None)


def _quoted_call(title: str, quoted: list[str], columns: int) -> Call:
    """A description comes first, and notes may follow, all quoted like the argument itself."""
    if not title.endswith(("command", "Monitor", "Fetch")):
        return replace(read_call(title, [], quoted, "", columns)[0], whole=False)
    wraps = takewhile(lambda pair: was_wrapped(*pair, columns - 2), pairwise(quoted[:-1]))
    start = 1 + len([*wraps])
    heading, boxed = quoted[:start], quoted[start:]
    is_certain = start == 1 and (len(boxed) == 1 or title == "Fetch")
    if boxed[1:] and boxed[-1] == _NEEDS_APPROVAL:
        boxed.pop()
    if title != "Fetch":
        boxed = [f"│ {row}" for row in boxed]  # as it is drawn where any line may end in a break
    call, _ = read_call(title, heading, boxed, "", columns)
    return replace(call, whole=call.whole and is_certain)


def _unquoted(lines: list[str]) -> list[str]:
    return [line.removeprefix(">").removeprefix(" ") for line in lines]

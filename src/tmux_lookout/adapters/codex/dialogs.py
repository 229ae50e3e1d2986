"""Tells what a dialog asks. The screen says which call it is, and the rollout what it holds exactly."""

import itertools
import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tmux_lookout.adapters.codex.calls import COMMAND, PATCH, QUESTION, OpenCall
from tmux_lookout.adapters.codex.rollout import Question, Turn
from tmux_lookout.adapters.codex.screen import Choice, Layout, Menu
from tmux_lookout.adapters.codex.wrapping import Wrapped
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.answers import Option
from tmux_lookout.model.call import MAX_TEXT_CHARS, Call, ink, make_call
from tmux_lookout.model.record import State
from tmux_lookout.system.text import CUT, width

SKIP = Option("Skip", "Skip", "C-]")
"""Denies a question that the model asks while it goes on working."""
_MARGIN, _PROMPT = 2, "$ "
_APPROVAL = re.compile(r"  (Would you like to |Do you want to approve )")
_NUMBERED = re.compile(r"  (Question|Field) \d+/\d+")
_CLIPPED = re.compile(r"  \[… \d+ lines?\]")
_SHORTCUT = re.compile(r" \((\w|esc)\)$")
_QUEUED = re.compile(r"• Queued follow-up inputs\n(?:.*\n)*?  \? (\d+) question")
_MCP_CALL = re.compile(r'Allow the (\S+) MCP server to run tool "(.+?)"\?')
_ONCE = ("Yes, proceed", "Yes, just this once", "Yes, implement this plan", "Allow")
_REFUSES = re.compile(r"(No|Cancel|Deny)\b")
_HALF_ANSWERED = ("an answer is being typed in its dialog", "finish that in its pane")
_UNREAD = Drawn(kind="other", call=Call(None), fits=False)


class Wait(NamedTuple):
    state: State
    drawn: Drawn | None = None
    reason: str | None = None


def at_start(layout: Layout, *, has_started: bool) -> Wait | None:
    """What keeps it from starting. Until then the title is not its own."""
    text, hints = " ".join(" ".join(layout.rows).split()), layout.hints
    if layout.menu and ("^c quit" in hints or not (has_started or read(layout, 0, Turn(), ""))):
        if "Trust this folder?" in text:
            return Wait(State.AWAITING_TRUST)
        return Wait(State.AWAITING_DIALOG, reason="start-up")
    if "r retry" in hints and "open in another app" in text:
        return Wait(State.AWAITING_DIALOG, reason="start-up")
    return None


def read(layout: Layout, columns: int, turn: Turn, cwd: str) -> Wait | None:
    """None for a menu that the user opened."""
    if (menu := layout.menu) is None:
        if layout.has_input:
            return _queued_question(layout, turn)
        return Wait(State.AWAITING_USER_QUESTION) if "to submit" in layout.hints else None
    hints, paragraphs = " ".join(" ".join(menu.below).split()), _paragraphs(menu.above)
    if any(map(_APPROVAL.match, menu.above)) and "to confirm" in hints:
        return Wait(State.AWAITING_PERMISSION, _approval(menu, columns, turn, cwd))
    if "to submit" in hints:
        return _form(menu, columns, turn)
    if "enter submit" in hints and paragraphs:
        choices = _options(menu, gives_permission=False)[:-1]
        obstacle = _HALF_ANSWERED if menu.choices[-1].is_highlighted else ()
        question = Question(paragraphs[-1], tuple(each.text for each in choices))
        return _asked_in_passing(question, turn, obstacle)
    # The screen may be older than the rollout.
    has_gone_on = turn.follows_plan and not (turn.plan and turn.ended_at)
    if paragraphs[-1:] == ["Implement this plan?"] and not has_gone_on:
        call = make_call(None, turn.plan.strip(), whole=bool(turn.plan), has_title=True)
        identity = str(turn.ended_at)
        drawn = Drawn(kind="plan", call=call, options=_options(menu), identity=identity)
        return Wait(State.AWAITING_PLAN_APPROVAL, drawn)
    if any(each.startswith("Approaching rate limits") for each in paragraphs[-2:]):
        return Wait(State.AWAITING_DIALOG, reason="rate_limit")
    return None


def _approval(menu: Menu, columns: int, turn: Turn, cwd: str) -> Drawn:
    # The conversation, or the command, may quote the heading. From the first, nothing is left out.
    first, *others = (i for i, row in enumerate(menu.above) if _APPROVAL.match(row))
    rows = [row for row in menu.above[first:] if not _CLIPPED.match(row)]
    is_clipped = len(rows) < len(menu.above[first:])
    command_at = next(
        (i for i, row in enumerate(rows) if row[_MARGIN:].startswith(_PROMPT)), len(rows)
    )
    heading, *fields = _fields(rows[:command_at])
    is_subagents = any(each.startswith("Thread: ") for each in fields)
    calls = [] if is_subagents else [*turn.calls.values()]
    paths = [each.partition(": ")[2] for each in fields if each.startswith("Destination: ")]
    unsaid = ("Environment: local", "Description: Apply proposed file edits", "Destination: ")
    said = "; ".join(
        each.removeprefix("Reason: ") for each in fields if not each.startswith(unsaid)
    )
    if rows[command_at:]:
        lines = "\n".join(row[_MARGIN:] for row in rows[command_at:]).rstrip().split("\n")
        wrapped = Wrapped(lines, max(map(width, rows)) - _MARGIN)
        drawn = _command(wrapped, columns, calls, is_clipped=is_clipped)
    elif paths:
        drawn = _edit(paths, calls, cwd)
    else:
        drawn, said = Drawn(kind="other", call=make_call(None, "\n".join([heading, *fields]))), ""
    call = replace(drawn.call, raw_description=said, whole=drawn.call.whole and not is_clipped)
    options = _options(menu)
    has_all = _SHORTCUT.search(menu.choices[-1].rows[-1]) and _REFUSES.match(options[-1].text)
    fits = drawn.fits and bool(has_all) and options[0].key == "1" and not is_clipped
    if others or (is_clipped and drawn.kind == "other") or _are_cropped(rows, columns):
        return replace(_UNREAD, options=options, fits=fits)
    return replace(drawn, call=call, options=options, fits=fits)


def _command(drawn: Wrapped, columns: int, calls: list[OpenCall], *, is_clipped: bool) -> Drawn:
    fitting = {
        command: each.id
        for each in calls
        for command in each.commands
        if drawn.may_be(_PROMPT + command, is_clipped=is_clipped)
    }
    if len(fitting) == 1:
        ((text, call_id),) = fitting.items()
        return Drawn(kind="command", call=make_call(COMMAND, text), identity=call_id + ink(text))
    commands = (command for each in calls for command in each.commands)
    if is_clipped or any(drawn.starts_like(_PROMPT + command) for command in commands):
        return _UNREAD  # only part of it is drawn, or it is one of several
    text = drawn.text(columns - 2 * _MARGIN).removeprefix(_PROMPT)
    call = make_call(COMMAND, text, whole=drawn.is_exact)
    return Drawn(kind="command", call=call, fits=drawn.is_exact)


def _edit(paths: list[str], calls: list[OpenCall], cwd: str) -> Drawn:
    """The dialog has only the paths, and the conversation only the start of the change."""
    wanted = set(map(ink, paths))
    fitting = [
        each
        for each in calls
        if {ink(os.path.normpath(os.path.join(cwd, path))) for path in each.paths} == wanted
    ]
    if len(fitting) != 1:
        return Drawn(kind="edit", call=make_call(PATCH, "\n".join(paths), whole=False))
    (found,) = fitting
    rows = found.patch.strip().split("\n")
    change = "\n".join(row for row in rows if row not in ("*** Begin Patch", "*** End Patch"))
    text = "\n".join(os.path.normpath(os.path.join(cwd, path)) for path in found.paths)
    is_only_patch = not any(each.tool in ("exec", PATCH) and not each.patch for each in calls)
    is_whole = found.is_plain and is_only_patch and len(change) <= MAX_TEXT_CHARS
    change = change[:MAX_TEXT_CHARS]
    call = replace(make_call(PATCH, text, whole=is_whole), raw_change=change, has_signs=True)
    diff = re.sub(r"(?m)^\*\*\* ", r"\\ ", change)
    return Drawn(kind="edit", call=call, diff=diff, identity=found.id)


def _form(menu: Menu, columns: int, turn: Turn) -> Wait:
    """A question that holds up the turn, or an MCP server's form, as for running one of its tools."""
    counter = max((i for i, row in enumerate(menu.above) if _NUMBERED.match(row)), default=-1)
    text = "\n".join(_paragraphs(menu.above[counter + 1 :]))
    is_cut = re.search(r"option \d+/", "".join(menu.below))
    is_all = counter >= 0 and not (is_cut or _are_cropped(menu.above[counter:], columns))
    asking = [each.id for each in turn.calls.values() if each.tool.startswith((QUESTION, "mcp__"))]
    identity = repr((asking, "".join(menu.above[counter:][:1]).split()[:2], ink(text)))
    is_question = counter < 0 or "Question" in menu.above[counter]
    if not is_question and (asked := _MCP_CALL.match(text)):
        # It cuts long arguments, and lists only the first few.
        is_whole = is_all and text.count(": ") < 3 and not re.search(rf"\.\.\.|{CUT}", text)
        call = make_call(f"{asked[1]}.{asked[2]}", text[asked.end() :].strip(), whole=is_whole)
        drawn = Drawn(kind="other", call=call, options=_options(menu), identity=identity)
        return Wait(State.AWAITING_PERMISSION, replace(drawn, fits=is_all))
    options = _options(menu, gives_permission=not is_question)
    if is_question and options[-1].text == "None of the above":
        options = (*options[:-1], replace(options[-1], takes_text=True, description=""))
    drawn = Drawn(
        kind="question",
        call=make_call(QUESTION if is_question else None, text, whole=is_all),
        options=options,
        identity=identity,
        fits=is_all,
        obstacle=_HALF_ANSWERED if "clear notes" in "".join(menu.below) else (),
    )
    return Wait(State.AWAITING_USER_QUESTION, drawn)


def _queued_question(layout: Layout, turn: Turn) -> Wait | None:
    """It stays folded up above the input box until it is asked for."""
    if not (queued := _QUEUED.match(layout.blocks[-1])):
        return None
    on_screen = (block[2:].split("\n  • ") for block in layout.blocks if block.startswith("? "))
    questions = turn.questions or [
        Question(
            " ".join(text.split()), tuple(_paragraphs(each.split("\n"))[0] for each in options)
        )
        for text, *options in on_screen
    ]
    if len(questions) < (count := max(int(queued[1]), 1)):
        return Wait(State.AWAITING_USER_QUESTION)
    return _asked_in_passing(questions[-count], turn)


def _asked_in_passing(question: Question, turn: Turn, obstacle: tuple[str, ...] = ()) -> Wait:
    """It reads the same whether it is folded up or open."""
    question = next((q for q in turn.questions if ink(q.text) == ink(question.text)), question)
    options = [Option(text, text, str(key)) for key, text in enumerate(question.options, 1)]
    other = Option("Other", "Other", str(len(options) + 1), takes_text=True)
    drawn = Drawn(
        kind="question",
        call=make_call(QUESTION, question.text),
        options=(*options, replace(other, refusal="that choice takes a text")),
        deny=SKIP,
        obstacle=obstacle if options else ("its question has no choices", "answer in its pane"),
    )
    return Wait(State.AWAITING_USER_QUESTION, drawn)


def _options(menu: Menu, *, gives_permission: bool = True) -> tuple[Option, ...]:
    return tuple(_option(each, gives_permission) for each in menu.choices)


def _option(choice: Choice, gives_permission: bool) -> Option:
    margin = len(choice.rows[0]) - len(choice.rows[0].lstrip())
    # A description is in a second column. A label that quotes a command may have any spaces.
    is_one_column = "`" in " ".join(choice.rows) and gives_permission
    columns = [
        (row, "", "") if is_one_column else row[margin:].partition("  ") for row in choice.rows
    ]
    label, description = (" ".join(" ".join(c[i] for c in columns).split()) for i in (0, 2))
    allows: Literal["once", "lasting"] | None = None
    if gives_permission:
        label = _SHORTCUT.sub("", label)
        allows = None if _REFUSES.match(label) else "once" if label in _ONCE else "lasting"
    refusal = "no key picks that choice" if choice.key[1:] else None
    return Option(label, label, choice.key, allows, refusal, description)


def _are_cropped(rows: Sequence[str], columns: int) -> bool:
    """They are while a pane that has been made narrower is not yet redrawn."""
    return any(width(row) > columns - _MARGIN for row in rows)


def _fields(rows: Sequence[str]) -> list[str]:
    """The paragraphs, of which each path is one."""
    return _paragraphs(re.sub(r"\n(?=  Destination: )", "\n\n", "\n".join(rows)).split("\n"))


def _paragraphs(rows: Sequence[str]) -> list[str]:
    groups = itertools.groupby(rows, lambda row: bool(row.strip(" ↑")))
    return [" ".join(" ".join(group).split()) for is_filled, group in groups if is_filled]

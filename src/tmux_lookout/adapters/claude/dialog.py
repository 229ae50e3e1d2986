"""Reads the dialog that Claude Code has drawn at the bottom of its pane."""

import re
from hashlib import blake2b
from itertools import pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.adapters.claude import screen_reader
from tmux_lookout.adapters.claude.permission import read_call
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL, describe
from tmux_lookout.adapters.claude.wrapping import as_prose, mend, was_wrapped
from tmux_lookout.model.call import Call, ink
from tmux_lookout.model.record import State
from tmux_lookout.system.text import CUT

REVIEW = ("Submit answers", "Cancel")
# The conversation above a dialog is indented, so nothing in it can draw a rule from column 0.
_EDGE = re.compile("─{8,}")
_DASHES = re.compile("╌{8,}")
_PLAN_EDGE = re.compile(" {0,2}[─▔]{8,}.*")
_PLAN_DASHES = re.compile(" {0,2}╌{8,}")
_FIRST_CHOICE = re.compile(r"( {0,3}❯ | {2,5})1\. ")
_CHECKBOX = re.compile(r"\[.\] ")
_MORE_CHOICES = re.compile(r" {0,3}(?:↓ \d|(?:↑ .* · )?\+\d+ more option)")
_QUEUE_PLACE = re.compile(r"\s+(\d{1,4}) of \d{1,4}$")
_QUESTION_TABS = re.compile(r" {0,2}(?:Ask(?: ·|  |$)|←|[☐☒] )")
_MCP_FORM = re.compile(r" {1,2}MCP server\s+[^\n]{1,200}\s+requests\s+your\s+input")
_FILE_QUESTION = re.compile(r"Do you want to (create|overwrite|make this edit to) (.+)\?")
_TYPING_HINT = "Send or clear your message"
# The most columns that a version leaves free beside a question or a plan.
_PROSE_MARGIN = 10
_MAX_FOOTER_LINES = 12
_MAX_LINES = 1000


class Choices(Struct, frozen=True):
    """A dialog's numbered choices."""

    labels: tuple[str, ...] = ()
    """In the order of their numbers, from 1. Unmasked."""
    cursor: int | None = None
    ticks: tuple[bool, ...] = ()
    """Empty unless they are checkboxes."""
    descriptions: tuple[str, ...] = ()
    """Empty unless they answer a question."""
    is_cut: bool = False
    """Some of them are out of sight."""
    is_cramped: bool = False
    """A label may have been taken for its description, or the reverse."""


class Screen(Struct, frozen=True, kw_only=True):
    """The dialog at the bottom of a pane."""

    state: State
    call: Call
    """What the dialog itself tells. An MCP tool has the name that is drawn."""
    identity: str
    """A digest of its text and its place in the queue, the same however it is wrapped."""
    choices: Choices = Choices()
    visible_end: str | None = None
    """If the start of the argument is out of sight, the ink of what shows of it."""
    is_blocked: bool = False
    """Text in the input box takes the keys."""
    columns: int | None = None
    """The width that it was drawn for, if a rule shows that."""
    only_confirms: bool = False
    """It asks whether to submit the answer to a lone question."""
    typed_number: str | None = None
    """In screen-reader mode, where a choice's number is typed and then sent, what has been typed."""


def read_screen(text: str, columns: int) -> Screen | None:
    """`text` is `capture-pane -p` of a pane of that width. None unless it ends in a dialog."""
    lines = [
        line.replace("\t", " ").rstrip(" ") for line in text.rstrip().split("\n")[-_MAX_LINES:]
    ]
    hint = _last(lines, re.compile(f" {{1,2}}{_TYPING_HINT}.*"))
    is_blocked = hint is not None and not any(map(_FIRST_CHOICE.match, lines[hint:]))
    if is_blocked:
        lines = lines[:hint]
    screen = (
        _read_spoken(lines, columns)
        or _read_form(lines, columns)
        or _read_menu(lines, columns, needs_cursor=not is_blocked)
    )
    return screen and replace(screen, is_blocked=is_blocked)


def dialog_id(process: str, waiting_since: float | None, screen: Screen) -> str:
    made_of = f"{process}\n{waiting_since}\n{screen.identity}"
    return blake2b(made_of.encode(), digest_size=6).hexdigest()


def _read_menu(lines: list[str], columns: int, *, needs_cursor: bool) -> Screen | None:
    """A dialog with numbered choices, and below them nothing but its footer."""
    for first in reversed(range(len(lines))):
        if not (match := _FIRST_CHOICE.match(lines[first])):
            continue
        indent = len(match[1])
        items, cursor, footer = _split_choices(lines[first:], indent)
        if len(items) < 2 and cursor is None:
            continue
        if not _is_footer(footer) or (needs_cursor and cursor is None):
            return None
        above = _trimmed(lines[:first])
        edge = _last(above, _EDGE)
        body = above if edge is None else above[edge + 1 :]
        if edge is not None:
            columns = len(above[edge])  # the pane may have changed its size since
        if body and _QUESTION_TABS.match(body[0]):
            is_cut = len(items) < 2 or any(map(_MORE_CHOICES.match, lines[first:]))
            return _read_question(body, items, cursor, columns, is_cut=is_cut)
        labels = tuple(_label(item, columns - indent - 5) for item in items)
        if not any(label.startswith("Yes") for label in labels):
            return None
        choices = Choices(labels, cursor, is_cut=all(label.startswith("Yes") for label in labels))
        return _read_plan(above, choices, columns) or _read_permission(body, choices, columns, edge)
    return None


def _split_choices(lines: list[str], indent: int) -> tuple[list[list[str]], int | None, list[str]]:
    """Each choice's lines, the choice under the cursor, and the lines that follow."""
    items: list[list[str]] = []
    cursor = None
    for index, (line, below) in enumerate(pairwise([*lines, ""])):
        margin, rest = line[:indent].strip(), line[indent:]
        number = f"{len(items) + 1}. "
        if _EDGE.fullmatch(line) and below[indent:].startswith(number):
            continue
        if margin in ("", "❯", "↓") and rest.startswith(number):
            items.append([rest.removeprefix(number).strip()])
        elif items and margin in ("", "❯") and rest.startswith("  "):
            items[-1].append(rest.strip())
        else:
            return items, cursor, lines[index:]
        if margin == "❯":
            cursor = len(items) - 1
    return items, cursor, []


def _is_footer(lines: list[str]) -> bool:
    """False if the conversation, the input box or another dialog follows."""
    filled = [line for line in lines if line]
    if filled and filled[-1].startswith("─"):  # an attached job's title
        filled.pop()
    is_more = any(line.startswith(tuple("─▔╌╭❯●⏺✻>$")) for line in filled)
    return len(filled) <= _MAX_FOOTER_LINES and not is_more


def _label(item: list[str], columns: int) -> str:
    """A line under a choice is more of its label, or a hint."""
    wrapped = takewhile(lambda pair: was_wrapped(*pair, columns), pairwise(item))
    return as_prose(mend([item[0], *(below for _, below in wrapped)], columns))


def _read_question(
    body: list[str], items: list[list[str]], cursor: int | None, columns: int, *, is_cut: bool
) -> Screen:
    are_checkboxes = _CHECKBOX.match(items[0][0]) is not None
    ticks = tuple(bool(re.match(r"\[\S\] ", item[0])) for item in items) if are_checkboxes else ()
    # A choice's last line is its description, if it has more than one.
    labels = tuple(_label(item[:-1] or item, columns - _PROSE_MARGIN) for item in items)
    descriptions = tuple(
        as_prose(mend(item, columns - _PROSE_MARGIN)).removeprefix(label).strip()
        for item, label in zip(items, labels, strict=True)
    )
    is_cramped = any(
        item[-1].endswith(CUT)
        or (item[1:] and was_wrapped(item[0], item[1], columns - _PROSE_MARGIN))
        for item in items
    )
    labels = tuple(_CHECKBOX.sub("", label, count=1) for label in labels)
    asked = body[body.index("") :] if "" in body else body[1:]
    question = as_prose(mend(asked, columns - _PROSE_MARGIN))
    return Screen(
        state=State.AWAITING_USER_QUESTION,
        call=describe(QUESTION_TOOL, question),
        identity=_identity([*body, *(line for item in items for line in item)]),
        choices=Choices(labels, cursor, ticks, descriptions, is_cut, is_cramped),
        columns=columns,
        only_confirms=labels == REVIEW and len(re.findall("[☐☒]", body[0])) == 1,
    )


def _read_spoken(lines: list[str], columns: int) -> Screen | None:
    """A dialog in screen-reader mode."""
    if (spoken := screen_reader.read(lines, columns)) is None:
        return None
    labels, descriptions = zip(*spoken.choices, strict=True)
    ticks = (False,) * len(labels) if spoken.takes_several else ()
    return Screen(
        state=spoken.state,
        call=spoken.call,
        identity=_identity(spoken.lines),
        choices=Choices(labels, 0, ticks, descriptions),
        typed_number=spoken.typed,
    )


def _read_form(lines: list[str], columns: int) -> Screen | None:
    """An MCP server's request for input, which has fields and no numbered choices."""
    edge = _last(lines, _EDGE)
    if edge is None:
        return None
    body = "\n".join(lines[edge + 1 :]).strip("\n")
    form = _MCP_FORM.match(body)
    if form is None:
        return None
    message = body[form.end() :].strip().partition("\n\n")[0].split("\n")
    call = describe(None, as_prose(mend(message, columns - _PROSE_MARGIN)), whole=False)
    identity = _identity([form[0], *message])
    return Screen(state=State.AWAITING_USER_QUESTION, call=call, identity=identity)


def _read_plan(above: list[str], choices: Choices, columns: int) -> Screen | None:
    edge = _last(above, _PLAN_EDGE)
    if not as_prose(above[edge or 0 :]).endswith("Would you like to proceed?"):
        return None
    drawn_for = None if edge is None else len(above[edge]) + above[edge].startswith("  ") * 2
    above = _trimmed(above[: edge or 0])
    is_closed = bool(above) and _PLAN_DASHES.fullmatch(above[-1]) is not None
    top = _last(above[:-1], _PLAN_DASHES)
    if top is None or not as_prose(above[:top]).endswith("plan:"):
        call, shown = Call(PLAN_TOOL), above
    else:
        margin = above[top].index("╌") + 1
        shown = above[top + 1 : -1 if is_closed else None]
        rows = [line[margin:].removesuffix("↓").rstrip() for line in shown]
        text = "\n".join(mend(rows, columns - _PROSE_MARGIN))
        call = describe(PLAN_TOOL, text if is_closed else f"{text}\n{CUT}", whole=is_closed)
    return Screen(
        state=State.AWAITING_PLAN_APPROVAL,
        call=call,
        identity=_identity(shown),
        choices=choices,
        columns=drawn_for,
    )


def _read_permission(
    body: list[str], choices: Choices, columns: int, edge: int | None
) -> Screen | None:
    asking = _last(body, re.compile(r" (?:Do you want|Would you like) .*"))
    if asking is None:
        asking = len(body) - 1
    if not body or not body[-1].endswith("?") or not re.match(r" \S", body[asking]):
        return None
    rules = [index for index, line in enumerate(body) if _DASHES.fullmatch(line)]
    inner = [line[1:] for line in body]
    if edge is None:
        return _read_topless(inner, rules, as_prose(body[asking:]), choices)
    place = _QUEUE_PLACE.search(body[0])
    title = _QUEUE_PLACE.sub("", inner[0])
    heading = _trimmed(inner[1 : rules[0] if rules else asking])
    boxed = inner[rules[0] + 1 : rules[-1]] if len(rules) > 1 else []
    notes = inner[rules[-1] + 1 : asking] if rules else []
    call, is_withheld = read_call(title, heading, boxed, as_prose(notes), columns - 2)
    # In a pane that has just grown, the top may be an earlier picture's, from tmux's history.
    if rules and len(body[rules[-1]]) != columns:
        call, columns = Call(None), len(body[rules[-1]])
    return Screen(
        state=State.AWAITING_PERMISSION,
        call=call,
        visible_end="" if is_withheld else None,
        identity=_identity([place[1] if place else "1", title, *heading, *boxed]),
        choices=choices,
        columns=columns,
    )


def _read_topless(inner: list[str], rules: list[int], question: str, choices: Choices) -> Screen:
    call, shown = Call(None), []
    if about_file := _FILE_QUESTION.fullmatch(question):
        verb, name = about_file.groups()
        tool = "NotebookEdit" if name.endswith(".ipynb") else "Edit"
        call = describe("Write" if verb in ("create", "overwrite") else tool, name, whole=False)
        shown = [name]
    elif rules:
        shown = inner[rules[-2] + 1 if len(rules) > 1 else 0 : rules[-1]]
    return Screen(
        state=State.AWAITING_PERMISSION,
        call=call,
        identity=_identity([*inner, *choices.labels]),
        choices=choices,
        visible_end=ink(as_prose(shown)),
        columns=len(inner[rules[-1]]) + 1 if rules else None,
    )


def _identity(lines: list[str]) -> str:
    return blake2b(ink(as_prose(lines)).encode(), digest_size=16).hexdigest()


def _last(lines: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((i for i in reversed(range(len(lines))) if pattern.fullmatch(lines[i])), None)


def _trimmed(lines: list[str]) -> list[str]:
    """Without the empty lines at its end."""
    return lines[: max((i + 1 for i, line in enumerate(lines) if line), default=0)]

"""Reads a box as a dialog. The chat file, if there is one, completes what the box shows."""

import json
import os
import re
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace

from tmux_lookout.adapters.gemini.chat import PLAN, QUESTION, SHELL, SUBAGENT, ToolCall
from tmux_lookout.adapters.gemini.screen import Box
from tmux_lookout.adapters.shared.diffs import LINE_NUMBER, unified_diff
from tmux_lookout.adapters.shared.drawn import ESCAPE, Drawn
from tmux_lookout.model.answers import Option
from tmux_lookout.model.call import Call, ink, make_call
from tmux_lookout.system.text import width

TOOLS = {"Shell": SHELL, "WriteFile": "write_file", "Edit": "replace", "WebFetch": "web_fetch"}
"""By the names under which they are drawn."""
ALL = "Select all options"
"""The description of the box that ticks all the others."""
_CHOICE = re.compile(r" *(●)? +(?:(\d+)\. +(?:\[([ x])\] ?)?(.*)|(Done))")
_HIDDEN = re.compile(r"\.\.\. .*\d+ (?:lines? )?hidden")
_POSITION = re.compile(r" +\d+ of \d+$")
_PATH = re.compile(r"\? (\w+) +(?:(?:Writing to|Create|No file changes to) (.+)|(.+?): .*)")
_ONCE = ("Allow once", "Yes, manually accept edits")
_GIVES_NOTHING = ("No, ", "Modify with", "Keep ", "Stop", "Switch to", "Upgrade")
_PLACEHOLDERS = ("Enter a custom value", "Enter your response", "Type your feedback...")
_SHOWN_AT_ONCE = 3
"""A question's list scrolls past this many choices, however large the pane is."""


class Item(NamedTuple):
    """One choice as it is drawn."""

    number: int | None
    label: str
    has_cursor: bool
    ticked: bool | None
    below: str
    """Its description, or the further rows of a text field."""


def items_in(box: Box) -> list[Item]:
    """The list that has the cursor. A question with no list has its field as number 0."""
    rows = box.rows
    cursor = max((i for i, row in enumerate(rows) if row.lstrip()[:2] == "● "), default=None)
    if cursor is None:
        field = max((i for i, row in enumerate(rows) if row.startswith(">")), default=len(rows))
        typed = [row[2:] for row in rows[field:] if row[:2] in ("> ", "  ")]
        return [Item(0, typed[0], True, None, " ".join(typed[1:]))] if typed else []
    items: list[Item] = []
    margin = rows[cursor].index("●")
    for row in rows[max((i for i in range(cursor) if not rows[i]), default=-1) + 1 :]:
        if (found := _CHOICE.fullmatch(row)) and row[margin : margin + 4].strip():
            number = int(found[2][:9]) if found[2] else None
            ticked = found[3] == "x" if found[3] else None
            items.append(Item(number, found[4] or found[5] or "", bool(found[1]), ticked, ""))
        elif items and row.startswith(" " * (margin + 3)):
            items[-1] = items[-1]._replace(below=f"{items[-1].below} {row.strip()}".strip())
    return items


def of_tool(box: Box, calls: Sequence[ToolCall]) -> Drawn | None:
    """A permission, a question or a plan. `calls` are those that the chat file has open."""
    items, footer = items_in(box), ink("".join(box.rows[-3:]))
    # A subagent's dialog is for a call that is not among them.
    calls = () if any(each.name == SUBAGENT for each in calls) else calls
    if footer.endswith("Esctocancel") and "Entertos" in footer:
        return _plan(box, items, calls) if "toeditplan" in footer else _question(box, items, calls)
    if not (items and items[0].label == _ONCE[0]):
        return None
    rows = box.rows[: len(box.rows) - len(items)]
    top = next((i for i, row in enumerate(rows) if row.startswith("╭")), None)
    end = max((i for i, row in enumerate(rows) if row.startswith("╰")), default=-1)
    heading, asked = _POSITION.sub("", "".join(rows[:1])), ink("".join(rows[end + 1 :]))
    inner = [row[2:].removesuffix("│").rstrip() for row in rows[:end] if row.startswith("│")]
    fits = box.has_top and not any(map(_HIDDEN.search, rows))
    has_frame = top is not None and end > top
    is_whole = fits and has_frame and heading.startswith("? ")
    if heading.startswith("Action Required") or (end < 0 and "Allowexecutionof[" not in asked):
        drawn = _other(rows, calls, fits)
    elif "Applythischange?" in asked:
        drawn = _edit(heading if box.has_top else "", inner, calls, is_whole)
    else:
        # A dialog that widens the sandbox grants more than the command.
        is_plain = "Allowexecutionof[" in asked
        drawn = _command(inner, box.columns - 8, calls, is_whole)
        drawn = replace(drawn, call=replace(drawn.call, whole=drawn.call.whole and is_plain))
    if [each.id for each in calls].count(drawn.identity or "") != 1:
        position = "".join(_POSITION.findall("".join(rows[:1]))).strip()
        drawn = replace(drawn, identity=f"{drawn.identity} {position}")
    return replace(drawn, options=_options(items))


def of_notice(box: Box) -> Drawn:
    """A dialog that is about no call, such as the one for a model that cannot be reached."""
    options = _options(items_in(box))
    said = [rows for rows in box.paragraphs if not any(map(_CHOICE.fullmatch, rows))]
    text = " ".join(row.strip(" ?") for rows in said for row in rows)
    deny = next((each for each in options if each.text == "Stop"), ESCAPE)
    call = make_call(None, text, whole=box.has_top)
    return Drawn(kind="other", call=call, options=options, deny=deny, fits=box.has_top)


def _options(items: Sequence[Item]) -> tuple[Option, ...]:
    def option(item: Item) -> Option:
        label = item.label
        refusal = f'"{label}" needs you in its pane' if label.startswith(("Mod", "Upg")) else None
        option = Option(label, label, str(item.number), refusal=refusal, description=item.below)
        if label.startswith(_GIVES_NOTHING):
            return option
        return replace(option, allows="once" if label in _ONCE else "lasting")

    return tuple(option(item) for item in items if item.number)


def _command(rows: list[str], columns: int, calls: Sequence[ToolCall], is_whole: bool) -> Drawn:
    rows = [row for row in rows if is_whole or not _HIDDEN.search(row)]
    seen, commands = ink("".join(rows)), [each for each in calls if each.name == SHELL]
    same = [
        each
        for each in commands
        if (each.call.ink == seen if is_whole else each.call.ink.endswith(seen))
    ]
    if len({each.call for each in same}) == 1:
        call = replace(same[0].call, whole=same[0].call.whole and is_whole)
        return Drawn(
            kind="command", call=call, identity=" ".join(e.id for e in same), fits=is_whole
        )
    text, is_wrapped = "".join(rows[:1]), False
    for row, following in pairwise(rows):
        # A row that was wrapped looks just like a line that ends there.
        may_go_on = width(f"{row} {''.join(following.split()[:1])}") >= columns
        is_split_word = width(row) >= columns and " " not in row.strip()
        text += ("" if is_split_word else " " if may_go_on else "\n") + following
        is_wrapped |= may_go_on
    fits = is_whole and not is_wrapped
    call = make_call(SHELL, text if is_whole else text and f"… {text}", whole=fits and not commands)
    return Drawn(kind="command", call=call, identity=seen, fits=fits)


def _edit(heading: str, rows: list[str], calls: Sequence[ToolCall], is_whole: bool) -> Drawn:
    named = _PATH.fullmatch(heading)
    tool, path = (TOOLS.get(named[1], named[1]), named[2] or named[3]) if named else (None, "")
    name = os.path.basename(path)
    same = [
        each
        for each in calls
        if each.text("file_path")
        and each.name in (("write_file", "replace") if not tool else (tool,))
        if os.path.basename(each.text("file_path")) == name or not path
    ]
    is_cut = not path or "..." in path or path.endswith("…")
    if len({each.call for each in same}) == 1:
        tool, path, is_cut = same[0].name, same[0].text("file_path"), False
    call = make_call(tool, path, whole=is_whole and not is_cut)
    call = replace(call, raw_change="\n".join(rows))
    contents = [each.text("content") or each.text("new_string") for each in same]
    identity = same[0].id if len(same) == 1 else ink(path + "".join(rows))
    fits = is_whole and not (is_cut and heading.endswith("…"))
    diff = _diff(rows, contents) if is_whole else ""
    return Drawn(kind="edit", call=call, diff=diff, identity=identity, fits=fits)


def _diff(rows: list[str], contents: list[str]) -> str:
    """A new file is drawn with no signs, so a list in it can look like lines that are removed."""
    if not (first := LINE_NUMBER.match("".join(rows[:1]))):
        return ""
    digits, lines = first.end(), rows[:1]
    for row in rows[1:]:
        if row[:digits].strip():
            lines.append(row if row.strip("═") else "")
        else:
            lines[-1] += f" {row.strip()}"
    bodies = [line[digits + 1 :] for line in lines]
    has_signs = {body[:2].ljust(2) for body in bodies} <= {"+ ", "- ", "  "}
    if has_signs and all(line[:digits].strip() == str(n) for n, line in enumerate(lines, 1)):
        if not contents:
            return ""
        has_signs = ink("".join(bodies)) not in map(ink, contents)
    if has_signs:
        lines = [line[: digits + 2] + line[digits + 3 :] for line in lines]
    return unified_diff(Call(None, raw_change="\n".join(lines), has_signs=has_signs))


def _other(rows: list[str], calls: Sequence[ToolCall], fits: bool) -> Drawn:
    """The dialog leaves out the arguments of an MCP tool, so only the chat file has them all."""
    heading = next((row[3:] for row in rows if row.startswith("?  ")), "")
    same = [each for each in calls if heading.startswith(f"{each.drawn_name} ")]
    if len(same) != 1:
        name, _, about = heading.partition(" ")
        call = make_call(TOOLS.get(name, name) or None, about, whole=False)
        return Drawn(kind="other", call=call, identity=name, fits=fits)
    arguments, text = same[0].arguments, same[0].call.raw_text
    if len(arguments) > bool(text):
        text = json.dumps(arguments, ensure_ascii=False)
    return Drawn(kind="other", call=make_call(same[0].name, text), identity=same[0].id)


def _asked(box: Box, items: Sequence[Item]) -> tuple[str, bool]:
    """The text between the heading and the choices, and whether that is all of it."""
    paragraphs = box.paragraphs[box.has_top : -1]
    paragraphs = [rows for rows in paragraphs if not rows[0].startswith("← ")]
    marks = ("● ", "> ") if items else ()
    end = max((i for i, p in enumerate(paragraphs) if any(r[:2] in marks for r in p)), default=None)
    text = "\n\n".join("\n".join(rows) for rows in paragraphs[:end])
    text = text.removesuffix("\n(Select all that apply)")
    return textwrap.dedent(text), box.has_top and not _HIDDEN.search(text)


def _field(item: Item, placeholder: object = None) -> Option:
    """It takes text only while it is empty, or what someone has left in it would go along."""
    is_empty = item.label in (*_PLACEHOLDERS, placeholder)
    refusal = f'"{item.label}" asks for text'
    return Option(item.label, item.label, str(item.number), refusal=refusal, takes_text=is_empty)


def _obstacle(items: Sequence[Item], field: Option | None) -> tuple[str, ...]:
    """In the field, the digit of a choice would be typed."""
    is_in_field = field and any(i.has_cursor and str(i.number) == field.key for i in items)
    is_written = field and is_in_field and (field.key != "0" or not field.takes_text)
    return ("someone is writing an answer in its dialog",) if is_written else ()


def _plan(box: Box, items: list[Item], calls: Sequence[ToolCall]) -> Drawn:
    text, is_whole = _asked(box, items)
    field = next((_field(item) for item in items if item.number == _SHOWN_AT_ONCE), None)
    choices = _options([item for item in items if item.number != _SHOWN_AT_ONCE])
    return Drawn(
        kind="plan",
        call=make_call(PLAN, text, whole=is_whole, has_title=True),
        options=(*choices, *filter(None, [field])),
        identity=next((each.id for each in calls if each.name == PLAN), None),
        fits=is_whole and field is not None,
        has_reason_field=bool(field and field.takes_text),
        obstacle=_obstacle(items, field),
    )


def _question(box: Box, items: list[Item], calls: Sequence[ToolCall]) -> Drawn:
    is_review = "Review your answers:" in box.rows and "edit answers" in " ".join(box.rows[-3:])
    text, is_whole = _asked(box, [] if is_review else items)
    if is_review:
        call, submit = (
            make_call(QUESTION, text, whole=is_whole),
            Option("Submit", "Submit", "Enter"),
        )
        return Drawn(kind="question", call=call, options=(submit,), fits=is_whole)
    scrolls, asked = "▼" in box.rows, _written(text, items, calls)
    items = [item for item in items if item.number is not None]
    fits = is_whole and not (scrolls and len(items) < _SHOWN_AT_ONCE - 1)
    if asked and items and items[0].number:
        text, items = str(asked.get("question")), _all_items(asked, items)
        scrolls = False
    placeholder = asked and asked.get("placeholder")
    is_field = bool(items) and (not scrolls or items[-1].label in _PLACEHOLDERS)
    field = _field(items[-1], placeholder) if is_field else None
    options = [
        Option(
            *(item.label, item.label, str(item.number)),
            refusal=None if item.ticked is None else "its question takes several answers",
            description=item.below,
            ticked=item.ticked,
        )
        for item in items[: -1 if field else None]
        if item.below != ALL
    ]
    return Drawn(
        kind="question",
        call=Call(QUESTION, make_call(QUESTION, text).raw_text, is_whole),
        options=(*options, *filter(None, [field])),
        fits=fits,
        obstacle=_obstacle(items, field),
    )


def _written(text: str, items: list[Item], calls: Sequence[ToolCall]) -> dict[str, Any] | None:
    """The one question of the chat file that is drawn so. Drawing takes away its Markdown."""
    start = _letters(_HIDDEN.split(text)[0])
    same = [
        question
        for each in calls
        for question in each.questions
        if start and _letters(str(question.get("question"))).startswith(start)
        if isinstance(question.get("options"), list) == (question.get("type") != "yesno")
    ]
    return same[0] if len(same) == 1 and items else None


def _all_items(question: dict[str, Any], drawn: list[Item]) -> list[Item]:
    """With those that are out of sight. Nobody is taken to have ticked them."""
    written = question.get("options") or [{"label": "Yes"}, {"label": "No"}]
    choices = [each if isinstance(each, dict) else {} for each in written]
    unticked = None if drawn[0].ticked is None else False
    seen = {item.number: item for item in drawn}
    items = [
        seen.get(number, Item(number, "", False, unticked, ""))._replace(
            label=str(each.get("label")), below=str(each.get("description", ""))
        )
        for number, each in enumerate(choices, 1)
    ]
    last = len(items) + 1 + (unticked is not None and len(items) > 1)  # after "All of the above"
    label = str(question.get("placeholder") or _PLACEHOLDERS[0])
    return [*items, seen.get(last, Item(last, label, False, unticked, ""))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))

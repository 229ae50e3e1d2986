"""Reads the dialog that asks for a permission, and finds the call that it is about."""

import os
import re
from collections.abc import Sequence

from msgspec.structs import replace

from tmux_lookout.adapters.opencode import calls
from tmux_lookout.adapters.opencode.screen import Page
from tmux_lookout.adapters.opencode.turn import OpenCall
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.answers import Option, ShownKind
from tmux_lookout.model.call import Call, legible, make_call

ONCE, ALWAYS, REJECT = CHOICES = ("Allow once", "Allow always", "Reject")
_OPTIONS = (
    Option(ONCE, ONCE, "1", allows="once"),
    Option(ALWAYS, ALWAYS, "2", "lasting", description="Also calls like it, until opencode ends"),
    Option(REJECT, REJECT, "3"),
)
_CHOICE_ROW = re.compile(r" +".join(("", *CHOICES)))
_HEADINGS = {
    "bash": r"Shell command()",
    "edit": r"Edit (.*)",
    "read": r"Read (.*)",
    "glob": r'Glob "(.*)"',
    "grep": r'Grep "(.*)"',
    "webfetch": r"WebFetch (.*)",
    "task": r"\S+ Task()",
}
_MOST_ROWS, _ROWS_TO_SPARE = 15, 2
_OUTSIDE = "Access external directory"
_READING_TOOLS = ("read", "glob", "grep", "list")
_SUBAGENT_AT_WORK = re.compile(r" +[⠀-⣿] .* Task — ")


def read(page: Page, open_calls: Sequence[OpenCall]) -> tuple[Drawn, OpenCall | None] | None:
    rows = page.dialog
    end = next((i for i in reversed(range(len(rows))) if _CHOICE_ROW.match(rows[i])), 0)
    top, _, body = "\n".join(rows[:end]).strip("\n").partition("\n\n")
    title, _, heading = top.partition("\n")
    if title != "△ Permission required" or not heading:
        return None
    heading = " ".join(heading.split()[1:])
    tool, text = _drawn_call(heading, body)
    may_be_cut = len(rows) >= _MOST_ROWS or len(page.conversation) < _ROWS_TO_SPARE
    fitting = [each for each in open_calls if _fits(each, tool, text, may_be_cut)]
    # Of calls that are alike, the first is asked about first.
    asks = [each.part.state.input | {"description": ""} for each in fitting]
    asking = fitting[0] if fitting and asks.count(asks[0]) == len(asks) else None
    if asking:
        call, is_subagents = _known_call(asking, None if tool else heading), asking.is_subagents
    else:
        # A second row may be a line of its own, or the rest of the first.
        is_one_row = tool == "bash" and "\n" not in body and not open_calls
        only_reads = bool(fitting) and all(each.part.tool in _READING_TOOLS for each in fitting)
        is_whole = not may_be_cut and (is_one_row or (only_reads and heading.startswith(_OUTSIDE)))
        call = make_call(tool, text, whole=is_whole)
        call = replace(call, raw_change=body) if tool == "edit" else call
        is_subagents = any(map(_SUBAGENT_AT_WORK.match, page.conversation))
    kind: ShownKind = "edit" if call.raw_change else "command" if call.tool == "bash" else "other"
    drawn = Drawn(
        kind=kind,
        call=call,
        options=_OPTIONS,
        identity=f"{asking.part.call_id} {asking.began_at} {tool}" if asking else None,
        diff=call.raw_change if asking else "",
        fits=bool(asking) or len(page.conversation) >= _ROWS_TO_SPARE,
        has_reason_field=is_subagents,
    )
    return drawn, asking


def is_second_step(page: Page) -> bool:
    """Whether the user is confirming a lasting permission, or giving the reason for a denial."""
    return page.dialog[1:2] in (("△ Always allow",), ("△ Reject permission",))


def _drawn_call(heading: str, body: str) -> tuple[str | None, str]:
    """The tool, if the dialog is about one, and as much of the main argument as is drawn."""
    for tool, pattern in _HEADINGS.items():
        if found := re.fullmatch(pattern, heading):
            return tool, found[1] or body[2:]
    if heading.startswith("Call tool "):
        return heading.removeprefix("Call tool "), heading
    return None, heading


def _fits(call: OpenCall, tool: str | None, text: str, may_be_cut: bool) -> bool:
    name = call.part.tool
    if tool is None and text.startswith(_OUTSIDE):
        return name in ("bash", *_READING_TOOLS, *calls.WRITING_TOOLS)
    if tool is None:
        return name not in ("question", "task")
    if tool != ("edit" if name in calls.WRITING_TOOLS else name):
        return False
    known, drawn = legible(calls.describe(call.part).raw_text), legible(text)
    if name == "apply_patch":
        return all(any(_is_same_file(k, d) for k in known.split(",")) for d in drawn.split(","))
    if tool in ("edit", "read"):
        return _is_same_file(known, drawn)
    if tool in ("bash", "task"):
        return known.startswith(drawn) if may_be_cut else known == drawn
    return tool not in _HEADINGS or drawn in known


def _is_same_file(*paths: str) -> bool:
    """The dialog shortens a path, and the call may have done so."""
    one, other = (
        [part for part in os.path.normpath(path).split("/") if part not in ("", "~", "..")]
        for path in paths
    )
    shared = min(len(one), len(other))
    return bool(shared) and one[-shared:] == other[-shared:]


def _known_call(asking: OpenCall, heading: str | None) -> Call:
    call = calls.describe(asking.part)
    if heading:  # allowing that may let the call itself run unasked
        call = replace(
            call, raw_description=". ".join(filter(None, (heading, call.raw_description)))
        )
    return calls.with_change(call, asking.part) if call.tool in calls.WRITING_TOOLS else call

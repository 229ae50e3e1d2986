"""Which call a waiting agent waits on. The dialog on the screen wins over the transcript."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from tmux_lookout.adapters.claude.conversation import Standing, Turn
from tmux_lookout.adapters.claude.dialog import Screen
from tmux_lookout.adapters.claude.summary import (
    PLAN_TOOL,
    QUESTION_TOOL,
    SUBAGENT_TOOLS,
    WRITING_TOOLS,
    describe,
    is_mcp,
)
from tmux_lookout.adapters.claude.transcript import Activity
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import State

# Rows reach the file about 100 ms late, so until then a call that looks open may have finished.
_WRITE_DELAY = 0.2
# Of several open calls the first may just be running. Give the dialog time to be drawn.
_DRAW_DELAY = 0.7
_FILE_TOOLS = ("Read", *WRITING_TOOLS)
_APPROVAL = re.compile(r"approve ([\w.-]+)(?:: (.*))?", re.DOTALL)


def reliable_from(activity: Activity | None, waiting_since: float) -> float:
    """From when the transcript alone can be believed about this wait."""
    with_calls = [standing for standing in _standings(activity) if standing.calls]
    if sum(len(standing.calls) for standing in with_calls) > 1:
        return waiting_since + _DRAW_DELAY
    if with_calls and with_calls[0].written_at >= waiting_since:
        return 0.0
    return waiting_since + _WRITE_DELAY


def from_transcript(activity: Activity | None) -> Call | None:
    """The call that is next in line, if only one conversation can be asking."""
    if activity is None:
        return None
    firsts = [calls[0] for standing in _standings(activity) if (calls := _unstarted(standing))]
    # The agent's own call is often not written yet, while a subagent's always is.
    may_hide_one = activity.main.turn is Turn.OPEN and not activity.main.calls
    return firsts[0] if len(firsts) == 1 and not may_hide_one else None


@lru_cache(maxsize=256)
def from_needs(needs: str | None) -> Call | None:
    """From words such as `approve Bash: git push origin main`."""
    match = _APPROVAL.fullmatch(needs or "")
    if match and match[1] == "plan":
        return Call(PLAN_TOOL)
    return describe(match[1], match[2] or "", whole=False) if match else None


def from_screen(screen: Screen, activity: Activity | None, next_in_line: Call | None) -> Call:
    """What is drawn, made exact by the transcript where that holds the same call."""
    drawn = screen.call
    open_calls = [call for standing in _standings(activity) for call in _unstarted(standing)]
    if screen.visible_end == "":
        if next_in_line and drawn.tool in (None, next_in_line.tool):
            return replace(next_in_line, whole=False)
        return drawn
    if screen.visible_end is not None:
        same = _only(
            call
            for call in open_calls
            if call.ink.endswith(screen.visible_end) and drawn.tool in (None, call.tool)
        )
        # A hook may have changed the part that we cannot see.
        return replace(same, whole=False) if same else drawn
    if same := _only(call for call in open_calls if _is_drawn_as(call, drawn)):
        # Only the screen has the change, so only the screen can say whether that is all there.
        is_whole = same.whole and (drawn.whole or same.tool not in WRITING_TOOLS)
        said = drawn.raw_description or same.raw_description
        same = replace(same, raw_change=drawn.raw_change, has_signs=drawn.has_signs)
        return replace(same, whole=is_whole, raw_description=said)
    if drawn.tool is None:
        is_form = screen.state is State.AWAITING_USER_QUESTION
        running = (each.call.tool for standing in _standings(activity) for each in standing.calls)
        askers = {tool for tool in running if is_form and is_mcp(tool)}
        return replace(drawn, tool=askers.pop()) if len(askers) == 1 else drawn
    named = [name for name in activity.mcp_tools if _is_named(name, drawn.tool)] if activity else []
    return replace(drawn, tool=named[0]) if len(named) == 1 else drawn


def _only(calls: Iterable[Call]) -> Call | None:
    """One of them, if they all ask the same."""
    different = {(call.tool, call.raw_text, call.whole): call for call in calls}
    return different.popitem()[1] if len(different) == 1 else None


def _standings(activity: Activity | None) -> list[Standing]:
    return [activity.main, *(s.standing for s in activity.subagents)] if activity else []


def _unstarted(standing: Standing) -> list[Call]:
    return [c.call for c in standing.calls if not c.started and c.call.tool not in SUBAGENT_TOOLS]


def _is_drawn_as(call: Call, drawn: Call) -> bool:
    if drawn.tool is None:
        return bool(call.ink) and call.ink == drawn.ink
    if not _is_named(call.tool, drawn.tool):
        return False
    if call.tool in _FILE_TOOLS and not drawn.ink.startswith("/"):
        return bool(drawn.ink) and f"/{call.ink}".endswith("/" + drawn.ink.lstrip("./~"))
    if call.tool == PLAN_TOOL:
        # The dialog renders the Markdown, so only the title can be compared.
        return bool(call.ink) and _letters(call.summary).startswith(_letters(drawn.summary))
    if call.tool == QUESTION_TOOL or is_mcp(call.tool):
        return _letters(call.ink) == _letters(drawn.ink)
    return call.ink == drawn.ink


def _is_named(tool: str | None, drawn: str) -> bool:
    """`mcp__ship__deploy` is drawn as `ship — Deploy`."""
    return tool == drawn or (is_mcp(tool) and _letters(tool) == "mcp" + _letters(drawn))


@lru_cache(maxsize=256)
def _letters(text: str | None) -> str:
    return "".join(filter(str.isalnum, text or "")).casefold()

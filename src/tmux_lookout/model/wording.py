"""An agent in plain words, the same wherever it is shown."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tmux_lookout.model.record import QUESTION, Agent, Entry, Group, State
from tmux_lookout.system import text


class Style(NamedTuple):
    """Colours by their names in the terminal's palette. None is the terminal's own."""

    fg: str | None = None
    bg: str | None = None
    reverse: bool = False

    def for_tmux(self) -> str:
        if self == Style():
            return "default"
        return f"fg={self.fg},bg={self.bg or 'terminal'}{',reverse' if self.reverse else ''}"


ICONS = {
    Group.WAITING: "◆",
    Group.TROUBLE: "▲",
    Group.DONE: "✓",
    Group.WORKING: "●",
    Group.IDLE: "○",
}
# A palette's red and cyan are chosen to be read on its background, so reversed they are legible on
# dark and light terminals alike. Yellow is light in both kinds, so it takes black.
STYLES = dict.fromkeys(Group, Style()) | {
    Group.WAITING: Style("black", "yellow"),
    Group.TROUBLE: Style("red", reverse=True),
    Group.DONE: Style("cyan", reverse=True),
}

_LONG_COMMAND = 80
_LEAST_CALL, _LEAST_WITH_TOOL = 14, 24
_ENOUGH_DETAIL, _LONGEST_BRANCH = 40, 28
_LONGEST_LAST_WORDS = 160
_LONGEST_PROGRAM, _LEAST_BESIDE_PROGRAM = 10, 28
_SENTENCE_START = re.compile(r"^|(?<=[.!?:]) ")
_NEAR = 18 * 3600
_WITH_TIME = {
    "rate_limit": "limit resets {}",
    "limit_reset": "limit reset {}, not resumed",
    "scheduled": "wakes {}",
}
_REASONS = {
    "rate_limit": "rate limit",
    "too_long": "prompt too long",
    "cut_short": "turn cut short",
    "editor": "held by the editor",
}
_WORDS = {
    State.AWAITING_PERMISSION: "permission",
    State.AWAITING_PLAN_APPROVAL: "plan",
    State.AWAITING_USER_QUESTION: "question",
    State.AWAITING_TRUST: "trust",
    State.AWAITING_DIALOG: "dialog",
    State.IDLE_REPL: "idle",
    State.GENERATING: "working",
    State.EXECUTING_TOOL: "running",
    State.BACKGROUND_SHELL: "shell",
}


def state(agent: Agent) -> str:
    if agent.group is Group.DONE:
        return "asks" if agent.reason == QUESTION else "done"
    if agent.state is State.AWAITING_DIALOG and agent.group is Group.IDLE:
        return "menu"
    return _WORDS.get(agent.state, agent.state.value)


def badge(agent: Agent, icons: Mapping[Group, str] = ICONS, *, snoozed: bool = False) -> str:
    """The icon and the state, such as `◆ permission`."""
    return f"{icons[agent.group]} {state(agent)}{' (snoozed)' if snoozed else ''}"


def style_group(entry: Entry) -> Group:
    """The group whose style an agent is drawn in. A snoozed one is drawn as if idle."""
    return Group.IDLE if entry.snoozed else entry.agent.group


def counts(entries: Iterable[Entry]) -> Counter[Group]:
    """How many agents each group has. A snoozed agent still counts in its own."""
    return Counter(entry.agent.group for entry in entries)


def name(agent: Agent) -> str:
    return agent.name or f"pid {agent.pid}"


def are_mixed(programs: Iterable[str | None]) -> bool:
    """Whether there are several kinds of agent, so that each should be shown with its program."""
    return len({*programs} - {None}) > 1


def program_mark(agent: Agent, is_mixed: bool) -> str:
    """What goes before its name, such as `[codex] `."""
    return f"[{text.cut(agent.program, _LONGEST_PROGRAM)}] " if is_mixed and agent.program else ""


def place(agent: Agent) -> str:
    """Its tmux target or, with none, how it runs; after the host for a far one."""
    here = agent.target or {"background": "job", "headless": "headless"}.get(agent.kind or "", "")
    return ":".join(filter(None, (agent.host, here)))


def folder(agent: Agent, columns: int = 10_000) -> str:
    """Its folder, with `~` for this machine's home. Cut to fit, it keeps its last part."""
    path, home = agent.cwd or "", os.path.expanduser("~")
    if not agent.host and f"{path}/".startswith(f"{home}/"):
        path = "~" + path.removeprefix(home)
    return text.cut_path(path, columns)


def origin(agent: Agent) -> str:
    """Its repository and branch, such as `shop · fix-login`. May be empty."""
    repo, branch = agent.repo or "", agent.branch or ""
    return text.printable(f"{repo} · {branch}" if repo and branch else repo or branch)


def detail(agent: Agent, columns: int = 10_000) -> str:
    """The call or the last words, and the reason: `Bash: git push`, `overloaded`. May be empty."""
    reason = _reason(agent)
    room = max(columns - text.width(reason) - 3, _LEAST_CALL) if reason else columns
    what = _last_words(agent, room) if agent.group is Group.DONE else _call(agent, room)
    # The reason comes last so that the age, which follows, reads as "quiet 12m".
    return text.cut(" · ".join(filter(None, (what, reason))), columns, keep_end=True)


def describe(agent: Agent, columns: int, *, is_mixed: bool = False) -> str:
    """The name, the branch and the detail, cut to fit. What would be cut to a stub is left out."""
    if mark := program_mark(agent, is_mixed):
        room = columns - text.width(mark)
        rest = describe(agent, room)
        if room >= _LEAST_BESIDE_PROGRAM or rest == describe(agent, columns):
            return mark + rest
    whole = detail(agent)
    who = text.cut(name(agent), min(columns, max(16, columns // 3, columns - len(whole) - 3)))
    left_for_detail = min(text.width(whole), _ENOUGH_DETAIL) + 3 if whole else 0
    branch_room = min(columns - text.width(who) - 3 - left_for_detail, _LONGEST_BRANCH)
    branch = agent.branch if agent.branch != agent.name else None
    if branch and branch_room >= min(text.width(branch), _LEAST_CALL):
        who += f" ({text.cut(branch, branch_room, keep_end=True)})"
    room = columns - text.width(who) - 3
    if whole and room >= min(_LEAST_CALL, text.width(whole)):
        return f"{who} · {detail(agent, room)}"
    return text.cut(name(agent), columns) if whole else who


def _reason(agent: Agent) -> str:
    if agent.until and agent.reason in _WITH_TIME:
        moment = agent.until.timestamp()
        # These words stay on the screen, so they must not depend on which day is today.
        is_near = abs(moment - time.time()) < _NEAR
        at = time.strftime("%H:%M" if is_near else "%b %-d %H:%M", time.localtime(moment))
        return _WITH_TIME[agent.reason].format(at)
    return "" if agent.reason in (None, QUESTION) else _REASONS.get(agent.reason, agent.reason)


def _last_words(agent: Agent, columns: int) -> str:
    """The end of its last message, on one line: from the start of a sentence, if one fits."""
    line = " ".join(text.printable(agent.last_message or "").replace("**", "").split())
    columns = min(columns, _LONGEST_LAST_WORDS)
    for start in _SENTENCE_START.finditer(line):
        if text.width(line[start.end() :]) <= columns:
            return line[start.end() :]
    return text.cut(_SENTENCE_START.split(line)[-1], columns, keep_end=True)


def _call(agent: Agent, columns: int) -> str:
    tool, summary = text.cut(agent.tool or "", max(columns // 2, 12)), agent.tool_args_summary or ""
    if agent.state in (State.AWAITING_PLAN_APPROVAL, State.AWAITING_USER_QUESTION):
        return text.cut(summary, columns, keep_end=True)  # the state's word names the tool
    if not summary:
        return text.cut(agent.tool or "", columns)
    if agent.cwd and summary.startswith(f"{agent.cwd}/"):
        summary = summary.removeprefix(agent.cwd).lstrip("/") or "."
    # With little room, the call's own words tell more than the tool's name.
    lead = f"{tool}: " if tool and columns >= min(_LEAST_WITH_TOOL, len(tool + summary) + 2) else ""
    room = columns - text.width(lead)
    if " " not in summary and ":" not in summary:
        return lead + text.cut_path(summary, room)
    is_script = text.LINE_BREAK in summary or len(summary) > max(_LONG_COMMAND, room)
    if is_script and agent.description:
        # The words are the agent's claim about the script, so they never appear without this mark.
        mark = f"{tool} (agent says: " if columns >= 36 and tool else "(agent says: "
        if columns - text.width(mark) > 8:
            return f"{mark}{text.cut(agent.description, columns - text.width(mark) - 1)})"
    return lead + text.cut(summary, room, keep_end=True)

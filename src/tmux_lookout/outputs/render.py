"""Turns agents into text for tmux to draw. What comes out is read with a plain `#{NAME}`."""

import glob
from collections import Counter

from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Entry, Group, State
from tmux_lookout.system import text
from tmux_lookout.tmux import variables
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import literal

# A border's own colour is often too faint for text, so labels use the terminal's.
_LABEL_STYLE = "none,fg=terminal,bg=terminal"
_AROUND_LABEL = len("──   · 59m──") + 2
_AGE_COLUMNS = len(" 59m ")
_CALL_COLUMNS = (24, 34, 48, 72)
_NAME_COLUMNS = (10, 16, 28)


def mark(group: Group, settings: Settings) -> str:
    """Leaves the style as it found it, since it sits inside a theme's tab."""
    icon, style = literal(settings.icons[group]), settings.styles[group]
    if style == "default":
        return icon
    return f"#[push-default]#[none,{style}]{icon}#[default]#[pop-default]"


def _badge(entry: Entry, settings: Settings) -> str:
    return wording.badge(entry.agent, settings.icons, snoozed=entry.snoozed)


def label(entry: Entry, columns: int, settings: Settings, is_mixed: bool) -> str:
    """Cut here to fit the pane, because tmux would cut a command without a mark."""
    state, style = _badge(entry, settings), settings.styles[wording.style_group(entry)]
    style = _LABEL_STYLE if style == "default" else f"{_LABEL_STYLE},{style}"
    for_their_format = 14 if columns > 90 else 0
    room = max(columns - text.width(state) - _AROUND_LABEL - for_their_format, 4)
    rest = literal(wording.describe(entry.agent, min(room, 160), is_mixed=is_mixed))
    return f"#[{style}] {literal(state)} #[{_LABEL_STYLE}] {rest}"


def label_end(entry: Entry, now: float) -> str:
    """The age that ends a label. Unlike the rest, it is a format: read it with `#{T:NAME}`."""
    age = _age(entry, now)
    return (age and (" " if entry.agent.state is State.STALLED else " · ") + age) + "#[default]"


def name_pattern(agent: Agent) -> str:
    """Matches a pane title that repeats the agent's name, even cut short."""
    return f"*{glob.escape(text.printable(wording.name(agent)[:15]))}*".replace("\\", "?")


def title(entry: Entry, settings: Settings) -> str:
    # A title also goes to the terminal, where doubled signs would show; so only defuse styles.
    return f"{_badge(entry, settings)} {wording.describe(entry.agent, 80)}".replace("#[", "# [")


def lost_hosts(hosts: list[str], settings: Settings) -> str | None:
    if not hosts:
        return None
    who = text.cut(hosts[0], 14) if len(hosts) == 1 else f"{len(hosts)} hosts"
    return _styled(f" {who} lost ", settings.styles[Group.TROUBLE]) + " "


def segment(
    counts: Counter[Group], first: Entry | None, settings: Settings, now: float, is_mixed: bool
) -> dict[str, str]:
    """The segment's variables, with `first` the head of the queue. See formats.conf.

    Free room goes to the other counts, most urgent first; then to the name; then to the call.
    """
    values: dict[str, str] = {}
    needed = 1  # for the space at the end

    def part(content: str, least_room: int, too_much_room: int | None = None) -> str:
        name = f"{variables.PART}{len(values)}"
        values[name] = content
        shown = f"#{{{name}}}"
        if too_much_room:
            shown = f"#{{?#{{e|<:ROOM,{too_much_room}}},{shown},}}"
        return _from_room(least_room, shown)

    def count(group: Group) -> str:
        is_plain = group is not Group.WAITING and settings.styles[group] == "default"
        return f" {settings.icons[group]} {counts[group]}{'' if is_plain else ' '}"

    others = oldest = ""
    for group in Group:
        if counts[group] and group is not Group.WAITING:
            needed += text.width(count(group))
            others += part(_styled(count(group), settings.styles[group]), needed)
    if first and first.agent.group is Group.WAITING:
        # The word keeps "4" and a name from reading like a window's number and name.
        needed += len("waiting ")
        oldest = part(_styled("waiting ", settings.styles[Group.WAITING]), needed)
        too_much = None
        for version in reversed(_versions(first.agent, is_mixed)):
            room = needed + 1 + text.width(version) + _AGE_COLUMNS
            if too_much is None or room < too_much:
                oldest += part(f" {literal(version)} ", room, too_much)
                too_much = room
        oldest += _from_room(too_much or 0, _age(first, now) + " ")
    if counts[Group.WAITING]:
        waits = _styled(count(Group.WAITING), settings.styles[Group.WAITING])
        values[variables.WAITS] = _clickable(f"#[default]{waits}")
    if values:
        rest = _clickable(oldest + others) + _from_room(1, " ")
        values[variables.CHOICE] = f"#{{{variables.WAITS}}}{rest}"
    return values


def _versions(agent: Agent, is_mixed: bool) -> list[str]:
    """Ever longer ways to describe a wait: by name, then with its place, then with its call."""
    names = [text.cut(wording.name(agent), columns) for columns in _NAME_COLUMNS]
    place, word = text.cut(wording.place(agent), 22, keep_end=True), wording.state(agent)
    mark = wording.program_mark(agent, is_mixed)
    who, who_in_full = f"{names[1]} {place}".rstrip(), f"{mark}{names[2]} {place}".rstrip()
    versions = [*names[:2], who, f"{who} · {word}"]
    if not wording.detail(agent):
        return [*versions, f"{who_in_full} · {word}"]
    # "Bash: ..." needs no "permission" before it, unless there is room to spare.
    lead = "" if agent.state is State.AWAITING_PERMISSION else f"{word} · "
    details = [wording.detail(agent, columns) for columns in _CALL_COLUMNS]
    versions += [f"{who} · {lead}{detail}" for detail in details]
    return [*versions, f"{who_in_full} · {word} · {details[-1]}"]


def _from_room(columns: int, shown: str) -> str:
    return f"#{{?#{{e|<:ROOM,{columns}}},,{shown}}}"


def _styled(content: str, style: str) -> str:
    return literal(content) if style == "default" else f"#[{style}]{literal(content)}#[default]"


def _clickable(content: str) -> str:
    """tmux before 3.4 ignores this range."""
    return f"#[range=user|lookout]{content}#[norange]"


def _age(entry: Entry, now: float) -> str:
    """A format that ticks by itself. Only its unit needs to be chosen again as time passes."""
    if entry.began is None:
        return ""
    began = int(entry.began)
    unit, length = next((u for u in text.UNITS if now - began >= u[1]), text.UNITS[-1])
    ticking = f"#{{e|/:#{{e|-:%s,{began}}},{length}}}{unit}"
    return f"#{{?#{{e|<:%s,{began + 60}}},<1m,{ticking}}}"

"""Turns agents into text for tmux to draw. What comes out is read with a plain `#{NAME}`."""

from collections import Counter
from collections.abc import Sequence

from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Entry, Group, State
from tmux_lookout.system import text
from tmux_lookout.tmux.escaping import literal
from tmux_lookout.tmux.options import Settings

# The columns for the oldest wait, by the tier of the client's width (see lookout.conf).
_HEAD_COLUMNS = {"0000": 68, "0001": 44, "0011": 30, "0111": 12}
_LEAST_DETAIL = 14


def mark(group: Group, settings: Settings) -> str:
    return f"#[{settings.styles[group]}]{literal(settings.icons[group])}#[default]"


def age_format(entry: Entry, now: float) -> str:
    """A format that ticks by itself. Only its unit needs to be chosen again as time passes."""
    if entry.began is None:
        return ""
    began = int(entry.began)
    units = (("d", 86400), ("h", 3600))
    unit, length = next((u for u in units if now - began >= u[1]), ("m", 60))
    ticking = f"#{{e|/:#{{e|-:%s,{began}}},{length}}}{unit}"
    return f"#{{?#{{e|<:%s,{began + 60}}},<1m,{ticking}}}"


def age_after_detail(entry: Entry, now: float) -> str:
    ticking = age_format(entry, now)
    return ticking and (" " if entry.agent.state is State.STALLED else " · ") + ticking


describe = wording.describe


def badge(entry: Entry, settings: Settings) -> str:
    return wording.badge(entry.agent, settings.icons, snoozed=entry.snoozed)


def label(entry: Entry, columns: int, settings: Settings) -> str:
    """Cut here to fit the pane, because tmux would cut a command without a mark."""
    state = badge(entry, settings)
    style = settings.styles[wording.style_group(entry)]
    corners_and_age = 14
    own_format = 14 if columns > 90 else 0
    room = max(columns - text.width(state) - corners_and_age - own_format, 4)
    rest = literal(describe(entry.agent, min(room, 160)))
    return f"#[{style}] {literal(state)} #[default] {rest}"


def title(entry: Entry, settings: Settings) -> str:
    # A title also goes to the terminal, where doubled signs would show; so only defuse styles.
    return f"{badge(entry, settings)} {describe(entry.agent, 80)}".replace("#[", "# [")


def segment(
    counts: Counter[Group], queue: Sequence[Entry], settings: Settings, clickable: bool, now: float
) -> dict[str, str | None]:
    values: dict[str, str | None] = dict.fromkeys(
        ["LOOKOUT_WAITS", "LOOKOUT_COUNTS", "LOOKOUT_HEAD_AGE"]
        + [f"LOOKOUT_HEAD_{tier}" for tier in _HEAD_COLUMNS]
    )
    if not counts.total():
        return values

    def count(group: Group) -> str:
        return f"#[{settings.styles[group]}] {literal(settings.icons[group])} {counts[group]}"

    waits = "#[range=user|lookout]" if clickable else ""
    rest = ""
    if counts[Group.WAITING]:
        waits += count(Group.WAITING)
        rest = " #[default]"
    for group in list(Group)[1:]:
        if counts[group]:
            rest += count(group) + ("" if settings.styles[group] == "default" else " #[default]")
    values["LOOKOUT_WAITS"] = waits
    values["LOOKOUT_COUNTS"] = rest + ("#[norange] " if clickable else " ")
    if queue and queue[0].agent.group is Group.WAITING:
        values["LOOKOUT_HEAD_AGE"] = " " + age_format(queue[0], now)
        for tier, columns in _HEAD_COLUMNS.items():
            values[f"LOOKOUT_HEAD_{tier}"] = "#[nobold] " + literal(_head(queue[0].agent, columns))
    return values


def lost_hosts(hosts: Sequence[str], settings: Settings) -> str | None:
    if not hosts:
        return None
    who = text.cut(hosts[0], 14) if len(hosts) == 1 else f"{len(hosts)} hosts"
    return f"#[{settings.styles[Group.TROUBLE]}] {literal(who)} lost #[default] "


def _head(agent: Agent, columns: int) -> str:
    if columns < 20:
        return text.cut(wording.name(agent), columns)
    name = text.cut(wording.name(agent), 24 if columns > 60 else 16)
    who = f"{name} {text.cut(wording.place(agent), columns // 3, keep_end=True)}".rstrip()
    what = word = wording.state(agent)
    room = columns - text.width(who) - 3
    if detail := wording.detail(agent):
        # "Bash: ..." needs no "permission" before it, unless there is room to spare.
        terse = agent.state is State.AWAITING_PERMISSION and len(word + detail) + 3 > room
        detail = detail if terse else f"{word} · {detail}"
        if room >= _LEAST_DETAIL + (0 if terse else len(word)):
            what = text.cut(detail, room, keep_end=True)
    return f"{who} · {what}"

"""The icons and colours of the groups, the same as in tmux's status line."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rich.errors import StyleSyntaxError
from rich.style import Style

from tmux_lookout.model import wording
from tmux_lookout.model.record import Group

_RICH_WORDS = {
    "fg=": "",
    "bg=": "on ",
    "terminal": "default",
    r"colou?r(\d+)": r"color(\1)",
    r"bright(?=[a-z])": "bright_",
    "italics": "italic",
    r"\S*underscore": "underline",
}


class Theme(NamedTuple):
    icons: Mapping[Group, str]
    styles: Mapping[Group, Style]


def from_tmux(icons: Mapping[Group, str], styles: Mapping[Group, str]) -> Theme:
    """`styles` are tmux's, such as `fg=colour235,bg=yellow,bold`."""
    parts = {group: re.split("[ ,]+", style.lower()) for group, style in styles.items()}
    return Theme(icons, {group: Style.combine(map(_style, each)) for group, each in parts.items()})


def _style(part: str) -> Style:
    for pattern, word in _RICH_WORDS.items():
        part = re.sub(pattern, word, part)
    try:
        return Style.parse(part)
    except StyleSyntaxError:
        return Style()


DEFAULT = from_tmux(wording.ICONS, {group: s.for_tmux() for group, s in wording.STYLES.items()})

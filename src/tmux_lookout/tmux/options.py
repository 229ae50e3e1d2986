"""Every `@lookout-` option, its default, and how its value is read."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from msgspec import Struct

from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Group
from tmux_lookout.system import durations, text
from tmux_lookout.tmux.server import Server

DEFAULTS = {
    "show": "status borders tabs",
    "key-next": "A g",
    "key-back": "G",
    "key-pick": "W",
    "key-board": "B",
    "key-snooze": "off",
    **{f"icon-{group}": icon for group, icon in wording.ICONS.items()},
    **{f"style-{group}": style.for_tmux() for group, style in wording.STYLES.items()},
    "config-dirs": "",
    "stall-after": "10m",
    "alert": "bell desktop",
    "alert-on": "waiting trouble done",
    "alert-after": "3s",
    "alert-command": "",
    "alert-apprise": "",
    "alert-detail": "off",
    "hosts": "",
    "remote-command": "",
}

# The last two send once their own option is set; naming them only keeps the others silent.
_CHANNELS = ("bell", "desktop", "terminal", "command", "apprise")
_OFF = ("off", "no", "false", "none", "0", "never")
_ON = ("on", "yes", "true", "1")
_COLOUR = (
    r"(?:bright)?(?:black|red|green|yellow|blue|magenta|cyan|white)|default|terminal|#[0-9a-f]{6}"
    r"|colou?r(?:1?\d?\d|2[0-4]\d|25[0-5])"
)
_THEME_COLOUR = "theme(?:black|white|lightgrey|darkgrey|green|yellow|red|blue|cyan|magenta)"
_ATTRIBUTE = (
    r"default|none|(?:no)?(?:bright|bold|dim|blink|reverse|hidden|italics|overline|strikethrough"
    r"|(?:double-|curly-|dotted-|dashed-)?underscore)"
)
T = TypeVar("T")


class Settings(Struct, frozen=True, kw_only=True):
    """The values of all the options."""

    show: frozenset[str]
    keys: dict[str, tuple[str, ...]]
    """The keys of each action that has any."""
    icons: dict[Group, str]
    styles: dict[Group, str]
    config_dirs: tuple[str, ...]
    stall_after: float
    alert: frozenset[str]
    alert_on: frozenset[str]
    alert_after: float
    alert_command: str
    alert_apprise: tuple[str, ...]
    alert_detail: bool
    hosts: tuple[str, ...]
    remote_command: str
    problems: tuple[str, ...]
    """One line for each bad value. Its default stands in."""


def read(server: Server) -> Settings:
    answers = server.ask(*(("show-options", "-gqv", f"@lookout-{name}") for name in DEFAULTS))
    values = {name: "\n".join(lines) for name, lines in zip(DEFAULTS, answers, strict=True)}
    return parse(values, has_themes=lambda: server.at_least("3.8"))


def parse(values: Mapping[str, str], has_themes: Callable[[], bool] = lambda: True) -> Settings:
    problems = []
    # The one setting that matters with no tmux to hold it.
    if not values.get("stall-after"):
        values = {**values, "stall-after": os.environ.get("LOOKOUT_STALL_AFTER", "")}

    def get(name: str, reader: Callable[[str], T]) -> T:
        value = values.get(name, "").strip()
        try:
            return reader(value or DEFAULTS[name])
        except ValueError as error:
            # An Apprise URL holds a token.
            shown = "not valid" if name == "alert-apprise" else f"'{text.cut(value, 40)}'"
            problems.append(f"@lookout-{name} is {shown}: {error}")
            return reader(DEFAULTS[name])

    keys = {name[4:]: get(name, _keys) for name in DEFAULTS if name.startswith("key-")}
    return Settings(
        show=get("show", _some_of("show", "status", "borders", "tabs", "titles")),
        keys={action: names for action, names in keys.items() if names},
        icons={group: get(f"icon-{group}", partial(text.cut, columns=8)) for group in Group},
        styles={group: get(f"style-{group}", partial(_style, has_themes)) for group in Group},
        config_dirs=get("config-dirs", _folders),
        stall_after=get("stall-after", _stall_time),
        alert=get("alert", _some_of("alert", *_CHANNELS)),
        alert_on=get("alert-on", _some_of("alert-on", *QUEUED_GROUPS)),
        alert_after=get("alert-after", durations.parse),
        alert_command=get("alert-command", _unless_off),
        alert_apprise=get("alert-apprise", lambda value: tuple(_unless_off(value).split())),
        alert_detail=get("alert-detail", _switch),
        hosts=get("hosts", _hosts),
        remote_command=get("remote-command", str),
        problems=tuple(problems),
    )


def _stall_time(value: str) -> float:
    return float("inf") if value.lower() in _OFF else durations.parse(value) or float("inf")


def _split(value: str) -> list[str]:
    return value.replace(",", " ").split()


def _some_of(option: str, *allowed: str) -> Callable[[str], frozenset[str]]:
    def reader(value: str) -> frozenset[str]:
        if value.lower() in _OFF:
            return frozenset()
        chosen = set()
        for word in _split(DEFAULTS[option] if value.lower() in _ON else value.lower()):
            match = next((each for each in allowed if each in (word, f"{word}s")), None)
            if match is None:
                raise ValueError(f"choose from {', '.join(allowed)}, or write off")
            chosen.add(str(match))
        return frozenset(chosen)

    return reader


def _unless_off(value: str) -> str:
    return "" if value.lower() in ("off", "none") else value


def _switch(value: str) -> bool:
    if value.lower() not in _ON + _OFF:
        raise ValueError("write on or off")
    return value.lower() in _ON


def _keys(value: str) -> tuple[str, ...]:
    if len(value) > 1 and value.lower() in _OFF:
        return ()
    # The comma is a key too.
    words = ([word] if re.fullmatch("(.-)*,", word) else _split(word) for word in value.split())
    keys = tuple(dict.fromkeys(key for word in words for key in word))
    if "prefix" in keys:
        raise ValueError("name the keys that follow the prefix, such as A or C-g, or write off")
    return keys


def _style(has_themes: Callable[[], bool], value: str) -> str:
    parts = _split(value.removeprefix("#[").removesuffix("]").lower())
    valid = f"(?:fg|bg|us)=(?:{_COLOUR}|{_THEME_COLOUR})|{_ATTRIBUTE}"
    if not all(re.fullmatch(valid, part) for part in parts):
        raise ValueError("write a tmux style such as fg=black,bg=colour220,bold or bg=#ffd700")
    if any("=theme" in part for part in parts) and not has_themes():
        raise ValueError("theme colours need tmux 3.8: write green for themegreen")
    return ",".join(parts)


def _folders(value: str) -> tuple[str, ...]:
    def expand(path: str) -> str:
        return os.path.expanduser(os.path.expandvars(path))

    if os.path.isdir(expand(value)):  # one folder, whatever its name holds
        paths = [value]
    else:
        paths = [path for word in shlex.split(value) for path in re.split("[:,]", word) if path]
    folders = tuple(map(expand, paths))
    if not all(map(os.path.isabs, folders)):
        raise ValueError("start each folder with / or ~, and quote one that has spaces")
    return folders


def _hosts(value: str) -> tuple[str, ...]:
    hosts = () if value.lower() in _OFF else tuple(dict.fromkeys(_split(value)))
    if not all(re.fullmatch(r"\w[\w.@:/%\[\]-]*", host) for host in hosts):
        raise ValueError("list ssh destinations such as devbox or me@devbox")
    return hosts

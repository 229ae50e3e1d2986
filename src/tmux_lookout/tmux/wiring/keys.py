"""Binds our keys where the user has not, and unbinds only our own."""

import re
import shlex
import string
from collections.abc import Iterator, Mapping, Sequence

from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.tmux.navigation import HOLDING_TABLE, PICKED_TABLE
from tmux_lookout.tmux.server import Command, NoServer, Server, TmuxError

Keys = Mapping[str, Sequence[str]]
"""The keys of each action. An action runs the routine of its name in lookout.conf."""

_NOTES = {
    "next": "Go to the next agent that needs you",
    "back": "Go back to where the round began",
    "pick": "Pick an agent",
    "board": "Open the board",
    "snooze": "Snooze this pane's agent, or wake it",
}
_WHILE_HOLDING = {
    "Any": 'run -C "#{E:@lookout-swallow}"',
    # tmux leaves a table at any key that does not enter it again.
    **dict.fromkeys(("Escape", "C-c"), 'run -C "#{E:@lookout-check}"'),
}
_REPEAT = "#{E:@lookout-repeat}"
# There is no `Any`, which would hide the user's own bindings and send their keys to the pane.
_AFTER_PICKING = {
    key: f'run -C "#{{?#{{==:#{{E:@lookout-picked}},{key}}},{_REPEAT},send-keys {key}}}"'
    for key in (*string.ascii_letters, *string.digits, "Up", "Down", "Escape")
} | {"Enter": f'run -C "{_REPEAT}"'}
_TABLES = {HOLDING_TABLE: _WHILE_HOLDING, PICKED_TABLE: _AFTER_PICKING}
# An option that is never set. In a binding it expands to nothing, and marks it as ours.
_MARK = "#{@lookout-placed-"
_CLICK = "MouseDown1Status"
_ON_SEGMENT = "#{==:#{mouse_status_range},lookout}"
_STOCK_CLICK = "(select-window|switch-client) -t ="
_STOCK_G = "switch-client -T move"  # from tmux 3.8
_SCRATCH_TABLE = "lookout-scratch"


def bind(server: Server, keys: Keys, *, click: bool) -> bool:
    """Binds exactly these keys, as far as they are free. True if that changed anything.

    `click` is for the rest: the click on the segment, and the tables in which a client waits.
    """
    listing = server.run(("list-keys",))
    now = _table(listing, "prefix")
    wanted: dict[str, str] = {}
    for action, _, name in _names(server, keys):
        if name and (name not in now or _MARK in now[name]):
            wanted.setdefault(name, action)
    commands = _click(server, _table(listing, "root").get(_CLICK, ""), click)
    for table, bindings in _TABLES.items():
        there = _table(listing, table)
        if click:
            missing = (each for each in bindings.items() if each[0] not in there)
            commands += [("bind-key", "-T", table, *each) for each in missing]
        elif there:
            commands.append(("unbind-key", "-a", "-T", table))
    for name, command in now.items():
        if _MARK in command and name not in wanted:
            commands.append(("unbind-key", "--", *shlex.split(name)))
    for name, action in wanted.items():
        if _routine(action) not in now.get(name, ""):
            note = f"lookout: {_NOTES[action]}"
            commands.append(("bind-key", "-N", note, "--", *shlex.split(name), _run(action)))
    server.run(*commands)
    return bool(commands)


def bound(server: Server, keys: Keys) -> dict[str, list[str]]:
    """Those of each action's keys that run it now."""
    return _working(keys, _commands(server, keys))


def check(server: Server, keys: Keys) -> Iterator[Finding]:
    """A line for each key that `bind` could not have. A fault, if its action is left with none."""
    commands = _commands(server, keys)
    for action, working in _working(keys, commands).items():
        option = f"@lookout-key-{action}"
        for key in keys[action]:
            taken = f"prefix {key} is bound already, so it stays"
            if commands[key] is None:
                yield Grade.FAULT, _no_such_key(action, key)
            elif not working:
                yield Grade.FAULT, f"{taken}: set {option} to a free key"
            elif key not in working and commands[key] != _STOCK_G:
                yield Grade.NOTE, f"{taken}: use prefix {working[0]}, or change {option}"


def unavailable(server: Server, keys: Keys) -> list[str]:
    return [line for _, line in check(server, keys)]


def invalid(server: Server, keys: Keys) -> list[str]:
    return [_no_such_key(action, key) for action, key, name in _names(server, keys) if not name]


def _commands(server: Server, keys: Keys) -> dict[str, str | None]:
    """What each key runs now. None for a name that is no key."""
    now = _table(server.run(("list-keys",)), "prefix")
    return {key: name and now.get(name, "") for _, key, name in _names(server, keys)}


def _working(keys: Keys, commands: Mapping[str, str | None]) -> dict[str, list[str]]:
    return {
        action: [key for key in keys[action] if _routine(action) in (commands[key] or "")]
        for action in keys
    }


def _no_such_key(action: str, key: str) -> str:
    return f"@lookout-key-{action} is {key!r}: name a key such as A, C-g or F5"


def _routine(action: str) -> str:
    return f"#{{E:@lookout-{action}}}{_MARK}{action}}}"


def _run(action: str) -> str:
    return f'run -C "{_routine(action)}"'


def _table(listing: list[str], table: str) -> dict[str, str]:
    """The command of each key. (tmux 3.7 cannot list one key: it shows it to the user instead.)"""
    rows = (re.fullmatch(rf"bind-key +(?:-r +)?-T {table} +(\S+) *(.*)", line) for line in listing)
    return {row[1]: row[2] for row in rows if row}


def _names(server: Server, keys: Keys) -> list[tuple[str, str, str | None]]:
    """Each action and key, with the name under which tmux lists that key: C-g for ^G."""
    return [(action, key, _name(server, key)) for action in keys for key in keys[action]]


def _name(server: Server, key: str) -> str | None:
    if re.fullmatch("[A-Za-z0-9]", key):
        return key
    try:
        listing = server.run(
            ("bind-key", "-T", _SCRATCH_TABLE, "--", key, "refresh-client"),
            ("list-keys",),
            ("unbind-key", "-a", "-T", _SCRATCH_TABLE),
        )
    except NoServer:
        raise
    except TmuxError:  # there is no such key
        return None
    return next(iter(_table(listing, _SCRATCH_TABLE)), None)


def _click(server: Server, current: str, wanted: bool) -> list[Command]:
    """Wraps tmux's stock binding, which still serves clicks on the window tabs."""
    if stock := re.search(_STOCK_CLICK, current):
        if wanted and current == stock[0] and server.at_least("3.4"):
            return [("bind-key", "-n", _CLICK, "if", "-F", _ON_SEGMENT, _run("next"), stock[0])]
        if not wanted and _ON_SEGMENT in current:
            return [("bind-key", "-n", _CLICK, stock[0])]
    return []

"""Binds our keys where the user has not, and unbinds only our own."""

import re
from collections.abc import Mapping

from tmux_lookout.tmux.server import Command, NoServer, Server, TmuxError

_ACTIONS = {
    "next": ("Go to the next agent that needs you", 'run -C "#{E:@lookout-next}"'),
    "back": ("Go back to where the round began", 'run -C "#{E:@lookout-back}"'),
    "pick": ("Pick an agent", 'setenv -gh LOOKOUT_WISH pick ; run -C "#{E:@lookout-wish}"'),
    "snooze": ("Snooze this agent", 'setenv -gh LOOKOUT_WISH snooze ; run -C "#{E:@lookout-wish}"'),
}
_CLICK = "MouseDown1Status"
_ON_SEGMENT = "#{==:#{mouse_status_range},lookout}"
_STOCK_CLICK = "(select-window|switch-client) -t ="
_NOTE = "lookout: "


def bind(server: Server, keys: Mapping[str, str], *, click: bool) -> list[str]:
    """Binds exactly these actions' keys. Returns a line for each key that could not be had."""
    listed, noted = server.ask(("list-keys",), ("list-keys", "-aN", "-P", ""))
    _bind_click(server, listed, click)
    wanted = {_NOTE + _ACTIONS[action][0]: key for action, key in keys.items()}
    rows = (line.strip().partition(" ") for line in noted)
    bound = {note.strip(): key for key, _, note in rows if note.strip().startswith(_NOTE)}
    # tmux keeps the note when a key is bound again without one.
    bound = {note: key for note, key in bound.items() if "@lookout-" in _binding(server, key)}
    problems = []
    for note, key in bound.items():
        if wanted.get(note) != key and not _is_same_key(server, key, wanted.get(note)):
            server.run(("unbind-key", "--", key))
    for action, key in keys.items():
        description, command = _ACTIONS[action]
        option = f"@lookout-key-{action}"
        if bound.get(_NOTE + description) == key:
            continue
        if not (taken := _binding(server, key)):
            try:
                server.run(("bind-key", "-N", _NOTE + description, "--", key, command))
            except TmuxError:
                problems.append(f"{option} is '{key}': name a tmux key such as g, C-g or F5")
        elif _NOTE + description not in bound or "@lookout-" not in taken:
            problems.append(
                f"prefix {key} is bound already, so it stays: set {option} to a free key"
            )
    return problems


def _binding(server: Server, key: str) -> str:
    try:
        return "\n".join(server.run(("list-keys", "-T", "prefix", "--", key)))
    except NoServer:
        raise
    except TmuxError:  # it is not bound
        return ""


def _is_same_key(server: Server, key: str, spelling: str | None) -> bool:
    return spelling is not None and _binding(server, spelling) == _binding(server, key)


def _bind_click(server: Server, listed: list[str], wanted: bool) -> None:
    """Wraps tmux's stock binding, which still serves clicks on the window tabs."""
    matches = (re.fullmatch(rf"bind-key +-T root +{_CLICK} +(.*)", line) for line in listed)
    current = next((match[1] for match in matches if match), "")
    stock = re.search(_STOCK_CLICK, current)
    if stock is None:
        return
    rebind: Command = ("bind-key", "-n", _CLICK)
    if wanted and current == stock[0] and server.at_least("3.4"):
        server.run((*rebind, "if", "-F", _ON_SEGMENT, _ACTIONS["next"][1], stock[0]))
    elif not wanted and _ON_SEGMENT in current:
        server.run((*rebind, stock[0]))

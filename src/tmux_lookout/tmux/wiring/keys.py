"""Binds our keys where the user has not, and unbinds only our own."""

import contextlib
import re
import shlex
from collections.abc import Mapping

from tmux_lookout.tmux.server import Command, NoServer, Server, TmuxError


def _run(routine: str, action: str) -> str:
    """One of lookout.conf's routines. The second format is empty, and only marks the binding."""
    return f'run -C "#{{E:@lookout-{routine}}}#{{@lookout-placed-{action}}}"'


def _wish(action: str) -> str:
    return f"setenv -gh LOOKOUT_WISH {action} ; {_run('wish', action)}"


_ACTIONS = {
    "next": ("Go to the next agent that needs you", _run("next", "next")),
    "back": ("Go back to where the round began", _run("back", "back")),
    "pick": ("Pick an agent", _wish("pick")),
    "snooze": ("Snooze this pane's agent, or wake it", _wish("snooze")),
}
_CLICK = "MouseDown1Status"
_ON_SEGMENT = "#{==:#{mouse_status_range},lookout}"
_STOCK_CLICK = "(select-window|switch-client) -t ="


def bind(server: Server, keys: Mapping[str, str], *, click: bool) -> None:
    """Binds exactly these actions' keys, as far as they are free."""
    listed = server.run(("list-keys",))
    _bind_click(server, listed, click)
    ours = [line.split() for line in listed if _is_ours(line)]
    wanted = {action: _binding(server, key) for action, key in keys.items()}
    kept = [binding.split() for action, binding in wanted.items() if _is_ours(binding, action)]
    for words in ours:
        if words not in kept:
            server.run(("unbind-key", "--", *shlex.split(words[3])))
    for action, key in keys.items():
        if not _is_ours(wanted[action], action) and not _binding(server, key):
            note, command = _ACTIONS[action]
            with contextlib.suppress(TmuxError):  # there is no such key
                server.run(("bind-key", "-N", f"lookout: {note}", "--", key, command))


def unavailable(server: Server, keys: Mapping[str, str]) -> list[str]:
    """A line for each key that `bind` could not have."""
    problems = invalid(server, keys)
    for action, key in keys.items():
        option, binding = f"@lookout-key-{action}", _binding(server, key)
        if binding and not _is_ours(binding, action):
            problems.append(
                f"prefix {key} is bound already, so it stays: set {option} to a free key"
            )
    return problems


def invalid(server: Server, keys: Mapping[str, str]) -> list[str]:
    """A line for each name that is no key."""
    problems = []
    for action, key in keys.items():
        try:
            server.run(("list-keys", "-T", "prefix", "--", key))
        except TmuxError as error:
            if "invalid key" in str(error):
                problems.append(
                    f"@lookout-key-{action} is {key!r}: name a key such as g, C-g or F5"
                )
    return problems


def _is_ours(binding: str, action: str = "") -> bool:
    return bool(re.match(rf"bind-key +-T prefix .*#\{{@lookout-placed-{action}", binding))


def _binding(server: Server, key: str) -> str:
    try:
        return "\n".join(server.run(("list-keys", "-T", "prefix", "--", key)))
    except NoServer:
        raise
    except TmuxError:  # it is not bound
        return ""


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

"""Turns the border's status row on in windows that hold an agent, and off again after."""

from collections.abc import Collection

from tmux_lookout.tmux import variables
from tmux_lookout.tmux.server import Command, Server, set_variable

_OPTION = "pane-border-status"
# Each option that is set makes tmux lay out every window, so let other calls in between.
_WINDOWS_PER_CALL = 10


def show(server: Server, windows: Collection[str]) -> None:
    """A window whose row the user has set either way is left as it is."""
    notes = (name for name in server.variables() if name.startswith(variables.BORDER))
    ours = {f"@{name.removeprefix(variables.BORDER)}" for name in notes}
    (setting,), lines = server.ask(
        ("show-options", "-gv", _OPTION), ("list-sessions", "-F", "#{W:#{window_id} }")
    )
    existing = set(" ".join(lines).split())
    server.run(*(set_variable(variables.BORDER + window[1:], None) for window in ours - existing))
    wanted = set(windows) if setting == "off" else set()
    changing = sorted((ours ^ wanted) & existing, key=lambda window: int(window[1:]))
    own = server.ask(*(("show-options", "-wqv", "-t", window, _OPTION) for window in changing))
    values = list(zip(changing, own, strict=True))
    for start in range(0, len(values), _WINDOWS_PER_CALL):
        edits: list[Command] = []
        for window, value in values[start : start + _WINDOWS_PER_CALL]:
            note = variables.BORDER + window[1:]
            if window in ours:
                if value == ["top"]:
                    edits.append(("set-option", "-wqu", "-t", window, _OPTION))
                edits.append(set_variable(note, None))
            elif not value:
                edits.append(set_variable(note, "1"))
                edits.append(("set-option", "-wq", "-t", window, _OPTION, "top"))
        server.run(*edits)

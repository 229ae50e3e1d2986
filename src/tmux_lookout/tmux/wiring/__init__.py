"""All that we change in a tmux server, and its undoing. Doing either twice equals doing it once."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.tmux.options import DEFAULTS, Settings
from tmux_lookout.tmux.server import Command, Server, path_text, set_variable
from tmux_lookout.tmux.wiring import borders, formats, hooks, keys, titles

FILES = Path(__file__).parents[1] / "files"
_CONFS = (FILES / "formats.conf", FILES / "lookout.conf")
_SLOWEST_STATUS = 30
# The name of an option that any version's files define: no setting, but a format or a message.
_DEFINITION = re.compile(rf"@lookout-(?!(?:{'|'.join(DEFAULTS)}) )\S+(?= .*(?:#\{{|lookout))")

# How our wiring stands in a session and in a window. Both ways of noticing a change read these.
_IN_SESSION = f"{hooks.PRESENCE} #{{n:@lookout-segment}} #{{status-right-length}} #{{status-right}}"
_IN_WINDOW = hooks.WINDOW_PRESENCE + "".join(f" #{{{slot.option}}}" for slot in formats.SLOTS[1:])
_IN_PANES = f"#{{P:#{{{formats.BORDER.option}}}\n}}"

FINGERPRINT: Command = ("list-sessions", "-F", f"#{{session_id}} {_IN_SESSION} {_IN_WINDOW}")
"""Prints something else once our wiring is disturbed, even if no hook is left to say so."""


def digest(server: Server) -> int:
    """The fingerprint, with the rest of what `wire` reads: every window, option and key."""
    every_window = ("list-sessions", "-F", f"#{{W:{_IN_WINDOW}\n{_IN_PANES}}}")
    lines = server.run(FINGERPRINT, every_window, *formats.GLOBAL_OPTIONS, ("list-keys",))
    return hash(frozenset(line for line in lines if line[:1] != "@" or "@lookout-" in line))


def load(server: Server) -> None:
    if _is_loaded(server):  # by another version, whose hooks may differ
        hooks.install(server, wanted=False)
    server.run(*(("source-file", glob.escape(path_text(conf))) for conf in _CONFS))


def wire(server: Server, settings: Settings) -> list[str]:
    """Returns a line for each key that could not be bound."""
    mend(server, settings)
    return keys.unavailable(server, settings.keys)


def mend(server: Server, settings: Settings) -> bool:
    """Puts in whatever is missing. False if nothing was."""
    is_loaded = _is_loaded(server)
    if not is_loaded:
        load(server)
    edits = (
        hooks.install(server, wanted=True),
        formats.place(server, settings.show),
        keys.bind(server, settings.keys, click=True),
    )
    return any(edits) or not is_loaded


def _is_loaded(server: Server) -> bool:
    return server.expand("#{n:@lookout-segment}") != "0"


def unwire(server: Server) -> None:
    hooks.install(server, wanted=False)
    formats.place(server, ())
    keys.bind(server, {}, click=False)
    borders.show(server, ())
    variables = server.variables()
    titles.Titles(server, variables).flush()
    defined = map(_DEFINITION.match, server.run(("show-options", "-g")))
    server.run(
        *(set_variable(name, None) for name in variables),
        *(("set-option", "-gqu", each[0]) for each in defined if each),
    )


def check(server: Server, settings: Settings) -> Iterator[Finding]:
    for option in formats.missing(server, settings.show) if _is_loaded(server) else ():
        yield Grade.FAULT, f"{option} has lost lookout's piece: run lookout start"
    status, interval = server.run(
        *(("show", "-gv", name) for name in ("status", "status-interval"))
    )
    if status == "off" and "status" in settings.show:
        yield Grade.NOTE, "the status line is off, so the segment is hidden: set -g status on"
    layout = "".join(server.run(("show", "-g", "status-format")))
    if "status" in settings.show and not re.search("status-right[^-]|@lookout-segment", layout):
        yield Grade.NOTE, "your status-format has no status-right: add #{E:@lookout-segment} to it"
    if not 0 < int(interval) <= _SLOWEST_STATUS:
        yield Grade.NOTE, f"ages tick only every status-interval ({interval}): set it to 15 or less"

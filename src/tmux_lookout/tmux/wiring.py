"""All that we change in a tmux server, and its undoing. Doing either twice equals doing it once."""

import glob
import re
from collections.abc import Collection
from pathlib import Path

from tmux_lookout.tmux import borders, formats, hooks, keys, titles
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Command, Server, set_variable

FILES = Path(__file__).with_name("files")
_CONF = FILES / "lookout.conf"

FINGERPRINT: Command = (
    "list-sessions",
    "-F",
    f"F {hooks.PRESENCE} #{{status-right-length}} #{{n:@lookout-segment}} "
    + " ".join(f"#{{n:{slot.option}}}" for slot in formats.SLOTS),
)
"""Prints something else once our wiring is disturbed, even if no hook is left to say so."""


def load(server: Server) -> None:
    server.run(("source-file", glob.escape(str(_CONF))))


def wire(server: Server, settings: Settings) -> list[str]:
    """Returns a line for each key that could not be bound."""
    if not server.expand("#{n:@lookout-segment}").strip("0"):
        load(server)
    hooks.install(server, wanted=True)
    formats.place(server, settings.show)
    keys.bind(server, settings.keys, click=True)
    return keys.unavailable(server, settings.keys)


def show_borders(server: Server, settings: Settings, windows: Collection[str]) -> None:
    borders.show(server, windows if "borders" in settings.show else ())


def unwire(server: Server) -> None:
    hooks.install(server, wanted=False)
    formats.place(server, ())
    keys.bind(server, {}, click=False)
    borders.show(server, ())
    variables = server.variables()
    titles.Titles(server, variables).flush()
    defined = re.findall(r"^set -g (\S+)", _CONF.read_text(encoding="utf-8"), re.MULTILINE)
    server.run(
        *(set_variable(name, None) for name in variables),
        *(("set-option", "-gqu", option) for option in defined),
    )

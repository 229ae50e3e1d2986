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
    f"{hooks.PRESENCE} #{{status-right-length}} #{{n:@lookout-segment}} "
    + " ".join(f"#{{n:{slot.option}}}" for slot in formats.SLOTS),
)
"""Prints something else once our wiring is disturbed, even if no hook is left to say so."""


def digest(server: Server) -> int:
    """Differs if anything that `wire` reads does, for the price of one call."""
    in_window = " ".join(f"#{{{slot.option}}}" for slot in formats.SLOTS[1:])
    in_session = "#{session_id} #{status-right} #{status-right-length}"
    lines = server.run(
        ("show-options", "-g"),
        ("show-options", "-gw"),
        ("list-keys",),
        ("list-sessions", "-F", f"{in_session} {hooks.PRESENCE}"),
        ("list-sessions", "-F", f"#{{W:{in_window} {hooks.WINDOW_PRESENCE}\n}}"),
    )
    return hash(frozenset(line for line in lines if line[:1] != "@" or "@lookout-" in line))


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

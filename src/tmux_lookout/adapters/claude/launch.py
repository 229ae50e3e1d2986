"""What a Claude Code process's arguments, environment and children tell of it."""

import itertools
import os
import re

from tmux_lookout.adapters.base import PaneClaim
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.system.processes import Process

TITLES = ("✳", "◐", "◑")
"""How the title starts that it gives its terminal. The last two turn while it works outside tmux."""
NAMES = re.compile(r"\.?claude(\.exe|-unwrapped|-code)?|\d+\.\d+\.\d+|cli\.js")
"""What its program is called, by each way of installing it."""
_PLACE = re.compile(r"(@[0-9]+)\.(%[0-9]+)\Z")
_SERVER = re.compile(r",([0-9]{1,9}),[^,]*\Z")
_SUBCOMMANDS = set(
    """agents attach auth auto-mode daemon doctor gateway import install logs mcp plugin plugins
    purge remote-control setup-token update upgrade""".split()
)
_SERVING = ("mcp", "serve")
_HEADLESS_FLAGS = {"-p", "--print", "--output-format", "--input-format", "--sdk-url"}


def claimed_pane(file: PidFile, process: Process) -> PaneClaim | None:
    """The pid file names no server, but the variable that it was made from does."""
    if not (place := _PLACE.search(file.tmux or "")):
        return None
    server = _SERVER.search((process.environment() or {}).get("TMUX", ""))
    return PaneClaim(place[2], place[1], int(server[1]) if server else None, TITLES)


def has_inherited_entrypoint(process: Process) -> bool:
    """Whether it only says that an editor or the SDK runs it, as in a terminal that those opened."""
    flags = {word.partition("=")[0] for word in process.command() or ()}
    is_named = "CLAUDE_CODE_ENTRYPOINT" in (process.environment() or {})
    return is_named and not flags & _HEADLESS_FLAGS and process.terminal() is not None


def has_editor_open(process: Process) -> bool:
    """Ctrl-G runs the user's editor, and nothing else happens until that ends."""
    words = (word for child in process.children() for word in child.command() or ())
    return any(os.path.basename(word).startswith("claude-prompt-") for word in words)


def is_helper(process: Process) -> bool:
    """Whether it runs a subcommand, such as `claude mcp serve`, and so has no conversation."""
    command = process.command() or []
    after_name = itertools.dropwhile(
        lambda word: not NAMES.fullmatch(os.path.basename(word)), command
    )
    return not _SUBCOMMANDS.isdisjoint(list(after_name)[1:2]) or _SERVING in itertools.pairwise(
        command
    )


def name_in(title: str) -> str:
    return title[1:].strip() if title.startswith(TITLES) else title

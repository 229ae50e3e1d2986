"""Tells Copilot CLI's interactive process from the others."""

import os

from tmux_lookout.adapters.shared.by_process import by_process
from tmux_lookout.system.processes import Process

_NOT_INTERACTIVE = frozenset(
    """-p --prompt -v --version --binary-version -h --help
    --acp --server --headless --environment-host""".split()
)


def is_agent(process: Process) -> bool:
    """The native program, which npm's launcher starts as a child."""
    if process.name() not in ("MainThread", "copilot"):
        return False
    program, *arguments = process.command() or [""]
    has_subcommand = bool(arguments) and not arguments[0].startswith("-")
    if os.path.basename(program) != "copilot" or has_subcommand:
        return False
    names = (word.partition("=")[0] for word in arguments)
    # With its input piped, it takes that as its one prompt.
    return _NOT_INTERACTIVE.isdisjoint(names) and process.terminal() is not None


ADAPTER = by_process(
    "copilot",
    name="Copilot CLI",
    tested=("1.0.102",),
    is_agent=is_agent,
    title="GitHub Copilot$",
)

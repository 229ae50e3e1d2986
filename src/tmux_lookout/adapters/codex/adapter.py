"""Finds Codex's front ends among the processes of the panes."""

import os
import re

from tmux_lookout.adapters.shared.by_process import by_process
from tmux_lookout.system.processes import Process, lineage, live

# A release's archive has the platform in the program's name.
_PROGRAM = re.compile(r"codex(-(x86_64|aarch64)-.*)?")


def is_agent(process: Process) -> bool:
    if not _is_native(process):
        return False
    from tmux_lookout.adapters.codex import arguments  # not needed unless it runs

    # Below it are the daemon, sandboxes, and copies that are about to become another program.
    above = filter(None, map(live, lineage(process.pid)[1:]))
    return arguments.is_interactive(process.command() or []) and not any(map(_is_native, above))


def _is_native(process: Process) -> bool:
    """A wrapper script has only the name, and a sandbox's helper only the program."""
    if not _PROGRAM.fullmatch(process.name() or ""):
        return False
    return _PROGRAM.fullmatch(os.path.basename(process.program() or "")) is not None


ADAPTER = by_process(
    "codex",
    name="Codex CLI",
    tested=("0.177.4",),
    is_agent=is_agent,
    title=r"^(⠋|⠙|⠹|⠸|⠼|⠴|⠦|⠧|⠇|⠏) |^... . Action Required",
)

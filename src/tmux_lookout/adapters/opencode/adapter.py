"""opencode's adapter, and which processes are its agents."""

import os

from tmux_lookout.adapters.opencode import command_line
from tmux_lookout.adapters.shared.by_process import by_process
from tmux_lookout.system.processes import Process

_NAMES = ("opencode", "opencode.exe", ".opencode")


def is_agent(process: Process) -> bool:
    if process.name() not in _NAMES:
        return False
    command = process.command() or [""]
    # A wrapper script has the same name, but its command starts with the interpreter.
    if os.path.basename(command[0]) not in _NAMES or not command_line.is_interactive(command):
        return False
    # It runs language servers and formatters with its own program, as Bun.
    return "BUN_BE_BUN" not in (process.environment() or {})


ADAPTER = by_process(
    "opencode", name="opencode", tested=("1.19.5",), is_agent=is_agent, title=r"^(OpenCode$|OC \| )"
)

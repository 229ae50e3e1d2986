"""Which processes are Gemini CLI, and what their command lines say."""

import re

from tmux_lookout.adapters.shared import flags
from tmux_lookout.adapters.shared.flags import Flag, Takes
from tmux_lookout.system.processes import Process

CARRIED = flags.table(
    {
        Takes.NOTHING: "-s --sandbox -d --debug --screen-reader",
        Takes.ONE: """-m --model -e --extensions --allowed-mcp-server-names
            --policy --admin-policy""",
    }
)
DROPPED = flags.table(
    {
        Takes.NOTHING: "-y --yolo --skip-trust --no-sandbox --raw-output --accept-raw-output-risk",
        Takes.ONE: """--allowed-tools --include-directories -i --prompt-interactive
            --session-id --session-file -o --output-format""",
        Takes.MAYBE_ONE: "-r --resume -w --worktree",
    }
)
MODE = {"--approval-mode": Takes.ONE}
_NO_INTERFACE = flags.table(
    {
        Takes.NOTHING: """--acp --experimental-acp -l --list-extensions --list-models
            --list-sessions -v --version -h --help""",
        Takes.ONE: "-p --prompt --delete-session",
    }
)
_NAMES = ("node", "MainThread", "bun", "gemini")
_SCRIPT = re.compile(r"(?:^|/)(?:gemini(?:\.js)?|gemini-cli/dist/index\.js)$")
_SUBCOMMAND = re.compile("mcp|extensions?|skills?|hooks?|gemma|models?")


def is_gemini(process: Process) -> bool:
    """Whether it is the one that does the work, and not a launcher. It may be headless."""
    if not (process.name() or "").startswith(_NAMES):
        return False
    command = process.command() or [""]
    if not _SCRIPT.search(command[-1 - len(flags.arguments_of(command))]):
        return False
    # The launcher has neither variable. A copy in the program's own sandbox has both.
    environment = process.environment() or {}
    return bool(environment.get("GEMINI_CLI_NO_RELAUNCH")) != bool(environment.get("SANDBOX"))


def is_agent(process: Process) -> bool:
    if not is_gemini(process):
        return False
    first = "".join(flags.arguments_of(process.command() or [])[:1])
    is_headless = any(flag.name in _NO_INTERFACE for flag in _flags_of(process))
    return not (is_headless or _SUBCOMMAND.fullmatch(first))


def named_session(process: Process) -> str | None:
    """The session that it started in, if its command line gives the id."""
    for flag in _flags_of(process):
        is_id = flag.value not in ("", "latest") and not flag.value.isdecimal()
        if flag.name == "--session-id" or (flag.name in ("-r", "--resume") and is_id):
            return flag.value
    return None


def _flags_of(process: Process) -> list[Flag]:
    known = CARRIED | DROPPED | MODE | _NO_INTERFACE
    return [*flags.parse(flags.arguments_of(process.command() or []), known)]

"""Which of Claude Code's flags a resumed agent gets. It never comes back with more freedom."""

import contextlib
import json
import os
from collections.abc import Sequence

from tmux_lookout.adapters.shared import flags
from tmux_lookout.adapters.shared.flags import Takes, table
from tmux_lookout.errors import LookoutError

# From `claude --help` of the tested versions, and then those that it hides.
_CARRIED = table(
    {
        Takes.NOTHING: """--ax-screen-reader --bare --brief --chrome --disable-slash-commands
            --exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode
            --strict-mcp-config --verbose
            --plan-mode-required""",
        Takes.ONE: """--agent --agents --append-system-prompt --append-system-prompt-file
            --autocompact --effort --fallback-model --model --plugin-dir --plugin-url
            --setting-sources --settings --system-prompt --system-prompt-file
            --system-prompt-snapshot
            --advisor --append-subagent-system-prompt --append-subagent-system-prompt-file
            --client-data-url --fast-mode --managed-settings --max-thinking-tokens
            --plan-mode-instructions --plugin-dir-no-mcp --proactivity --project-config-root
            --task-budget --teammate-mode --thinking --thinking-display --workload""",
        Takes.MAYBE_ONE: "--prompt-suggestions",
        Takes.SEVERAL: """--add-dir --allowedTools --allowed-tools --betas --disallowedTools
            --disallowed-tools --mcp-config --tools
            --channels""",
    }
)
# These give freedom, or only say how a conversation begins.
_DROPPED = table(
    {
        Takes.NOTHING: """--allow-dangerously-skip-permissions -c --continue --fork-session --tmux
            --debug-to-stderr --deep-link-origin --enable-auto-mode --init --maintenance""",
        Takes.ONE: """--debug-file -n --name --remote-control-session-name-prefix --session-id
            --deep-link-cwd-b64 --deep-link-last-fetch --deep-link-repo --prefill --prefill-b64""",
        Takes.MAYBE_ONE: """-d --debug --from-pr --remote-control -r --resume --teleport
            -w --worktree
            --rc""",
        Takes.SEVERAL: """--file
            --dangerously-load-development-channels""",
    }
)
_MODE, _SKIP = "--permission-mode", "--dangerously-skip-permissions"
_KNOWN = _CARRIED | _DROPPED | {_MODE: Takes.ONE, _SKIP: Takes.NOTHING}
_BYPASS = "bypassPermissions"
STRICTEST = "plan"
_STRICTEST_FIRST = (STRICTEST, "dontAsk", "manual", "acceptEdits", "auto", _BYPASS)


def worth_remembering(command: Sequence[str]) -> tuple[tuple[str, ...] | None, list[str]]:
    return flags.worth_remembering(command, _KNOWN, _DROPPED)


def for_resume(
    remembered: Sequence[str] | None, last_mode: str | None, cwd: str
) -> tuple[str, list[str], list[str]]:
    """The permission mode, all the flags, and a doubt for each limit that might be lost.

    The mode is always named, since otherwise a setting or the default, auto, would decide.
    """
    words: list[str] = []
    modes = [last_mode] if last_mode else []
    doubts = ["its flags could not be read"] if remembered is None else []
    for flag in flags.parse(remembered or (), _KNOWN):
        if flag.name not in _KNOWN:
            doubts.append(f"it ran with {flag.name}, which lookout does not know")
        elif flag.name == _MODE:
            modes.append(flag.value)
        elif flag.name == "--settings":
            words += [flag.name, _without_bypass(flag.value, cwd)]
        elif flag.name in _CARRIED:
            words += flag.words
    modes = ["manual" if mode == "default" else mode for mode in modes]
    if unknown := set(modes) - set(_STRICTEST_FIRST):
        doubts.append(f"it ran in mode {unknown.pop()}, which lookout does not know")
        modes = [STRICTEST]
    # Either may be out of date: the flag after Shift-Tab, the transcript just after a resume.
    mode = min(modes, key=_STRICTEST_FIRST.index, default=_BYPASS)
    mode = "manual" if mode == _BYPASS else mode
    return mode, [_MODE, mode, *words], doubts


def _without_bypass(settings: str, cwd: str) -> str:
    if not settings.lstrip().startswith("{"):
        if not os.path.isfile(os.path.join(cwd, settings)):
            raise LookoutError(f"its settings file {settings} is missing")
        return settings
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        fields = json.loads(settings)
        if fields["permissions"]["defaultMode"] == _BYPASS:
            del fields["permissions"]["defaultMode"]
            return json.dumps(fields)
    return settings

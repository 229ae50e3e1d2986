"""Which of Claude Code's flags a resumed agent gets. It never comes back with more freedom."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tmux_lookout.adapters.claude.flag_secrets import without_secrets
from tmux_lookout.errors import LookoutError


class _Takes(Enum):
    NOTHING = auto()
    ONE = auto()
    MAYBE_ONE = auto()
    SEVERAL = auto()


def _table(names_by_kind: dict[_Takes, str]) -> dict[str, _Takes]:
    return {name: takes for takes, names in names_by_kind.items() for name in names.split()}


# From `claude --help` of the tested versions, and then those that it hides.
_CARRIED = _table(
    {
        _Takes.NOTHING: """--ax-screen-reader --bare --brief --chrome --disable-slash-commands
            --exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode
            --strict-mcp-config --verbose
            --plan-mode-required""",
        _Takes.ONE: """--agent --agents --append-system-prompt --append-system-prompt-file
            --autocompact --effort --fallback-model --model --plugin-dir --plugin-url
            --setting-sources --settings --system-prompt --system-prompt-file
            --system-prompt-snapshot
            --advisor --append-subagent-system-prompt --append-subagent-system-prompt-file
            --client-data-url --fast-mode --managed-settings --max-thinking-tokens
            --plan-mode-instructions --plugin-dir-no-mcp --proactivity --project-config-root
            --task-budget --teammate-mode --thinking --thinking-display --workload""",
        _Takes.MAYBE_ONE: "--prompt-suggestions",
        _Takes.SEVERAL: """--add-dir --allowedTools --allowed-tools --betas --disallowedTools
            --disallowed-tools --mcp-config --tools
            --channels""",
    }
)
# These give freedom, or only say how a conversation begins.
_DROPPED = _table(
    {
        _Takes.NOTHING: """--allow-dangerously-skip-permissions -c --continue --fork-session --tmux
            --debug-to-stderr --deep-link-origin --enable-auto-mode --init --maintenance""",
        _Takes.ONE: """--debug-file -n --name --remote-control-session-name-prefix --session-id
            --deep-link-cwd-b64 --deep-link-last-fetch --deep-link-repo --prefill --prefill-b64""",
        _Takes.MAYBE_ONE: """-d --debug --from-pr --remote-control -r --resume --teleport
            -w --worktree
            --rc""",
        _Takes.SEVERAL: """--file
            --dangerously-load-development-channels""",
    }
)
_MODE, _SKIP = "--permission-mode", "--dangerously-skip-permissions"
_KNOWN = _CARRIED | _DROPPED | {_MODE: _Takes.ONE, _SKIP: _Takes.NOTHING}
_BYPASS = "bypassPermissions"
STRICTEST = "plan"
_STRICTEST_FIRST = (STRICTEST, "dontAsk", "manual", "acceptEdits", "auto", _BYPASS)
_INTERPRETER = re.compile(r"(node|bun|python)[\w.]*", re.IGNORECASE)


class _Flag(NamedTuple):
    name: str
    words: tuple[str, ...]
    """As they were given."""

    @property
    def value(self) -> str:
        return self.words[-1] if len(self.words) > 1 else self.words[0].partition("=")[2]


def worth_remembering(command: Sequence[str]) -> tuple[tuple[str, ...] | None, list[str]]:
    """The flags that bear on a resume, with no prompt or secret, and the doubts that this leaves.

    The flags are None if they cannot be told.
    """
    program, *arguments = command
    if arguments and not any(arguments):  # the process has written a title over them
        return None, []
    if _INTERPRETER.fullmatch(os.path.basename(program)):
        script = next((i for i, word in enumerate(arguments) if not _is_flag(word)), 0)
        arguments = arguments[script + 1 :]
    kept: list[str] = []
    doubts = []
    for flag in _parse(arguments):
        if flag.name not in _DROPPED:
            name, sign, attached = flag.words[0].partition("=")
            words = (name + sign + without_secrets(attached), *map(without_secrets, flag.words[1:]))
            kept += words
            if words != flag.words:
                doubts.append(f"its {flag.name} may have held a secret, which was not stored")
    # A byte that is no UTF-8 cannot be stored, and a limit must not change on the way.
    return None if re.search("[\ud800-\udfff]", "".join(kept)) else tuple(kept), doubts


def for_resume(
    remembered: Sequence[str] | None, last_mode: str | None, cwd: str
) -> tuple[str, list[str], list[str]]:
    """The permission mode, all the flags, and a doubt for each limit that might be lost.

    The mode is always named, since otherwise a setting or the default, auto, would decide.
    """
    words: list[str] = []
    modes = [last_mode] if last_mode else []
    doubts = ["its flags could not be read"] if remembered is None else []
    for flag in _parse(remembered or ()):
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


def _parse(arguments: Sequence[str]) -> Iterator[_Flag]:
    """As Claude Code does. Only the first unknown flag is given, as the next may be its value."""
    rest, has_unknown = list(arguments), False
    while rest and (word := rest.pop(0)) != "--":
        if not _is_flag(word):
            continue
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        takes = _KNOWN.get(name)
        if takes is None or (takes is _Takes.NOTHING and word != name and name[1] != "-"):
            # No more of the word than looks like a name: the rest may be a secret or a prompt.
            if not has_unknown and (start := re.match(r"--[\w-]{0,40}|-\w{0,2}", word)):
                yield _Flag(start[0], (start[0],))
            has_unknown = True
            continue
        values = []
        if word == name and takes is not _Takes.NOTHING and rest:
            if takes is not _Takes.MAYBE_ONE or not _is_flag(rest[0]):
                values.append(rest.pop(0))
            while takes is _Takes.SEVERAL and rest and not _is_flag(rest[0]):
                values.append(rest.pop(0))
        yield _Flag(name, (word, *values))


def _is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] == "-"

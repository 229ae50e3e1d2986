"""Which of Claude Code's flags a resumed agent gets. It never comes back with more freedom."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tmux_lookout.errors import LookoutError


class _Takes(Enum):
    NOTHING = auto()
    ONE = auto()
    MAYBE_ONE = auto()
    SEVERAL = auto()


def _table(names_by_kind: dict[_Takes, str]) -> dict[str, _Takes]:
    return {name: takes for takes, names in names_by_kind.items() for name in names.split()}


# From `claude --help` of the tested versions.
_CARRIED = _table(
    {
        _Takes.NOTHING: """--ax-screen-reader --bare --brief --chrome --disable-slash-commands
            --exclude-dynamic-system-prompt-sections --ide --no-chrome --restricted --safe-mode
            --strict-mcp-config --verbose""",
        _Takes.ONE: """--agent --agents --append-system-prompt --append-system-prompt-file
            --autocompact --effort --fallback-model --model --plugin-dir --plugin-url
            --setting-sources --settings --system-prompt --system-prompt-file
            --system-prompt-snapshot""",
        _Takes.MAYBE_ONE: "--prompt-suggestions",
        _Takes.SEVERAL: """--add-dir --allowedTools --allowed-tools --betas --disallowedTools
            --disallowed-tools --mcp-config --tools""",
    }
)
# These give freedom, or only say how a conversation begins.
_DROPPED = _table(
    {
        _Takes.NOTHING: "--allow-dangerously-skip-permissions -c --continue --fork-session --tmux",
        _Takes.ONE: "--debug-file -n --name --remote-control-session-name-prefix --session-id",
        _Takes.MAYBE_ONE: """-d --debug --from-pr --remote-control -r --resume --teleport
            -w --worktree""",
        _Takes.SEVERAL: "--file",
    }
)
_MODE, _SKIP = "--permission-mode", "--dangerously-skip-permissions"
_KNOWN = _CARRIED | _DROPPED | {_MODE: _Takes.ONE, _SKIP: _Takes.NOTHING}
_BYPASS = "bypassPermissions"
_STRICTEST_FIRST = ("plan", "dontAsk", "manual", "acceptEdits", "auto", _BYPASS)
_INTERPRETER = re.compile(r"(node|bun|python)[\w.]*", re.IGNORECASE)


class _Flag(NamedTuple):
    name: str
    words: tuple[str, ...]
    """As they were given."""

    @property
    def value(self) -> str:
        return self.words[-1] if len(self.words) > 1 else self.words[0].partition("=")[2]


def worth_remembering(command: Sequence[str]) -> tuple[str, ...] | None:
    """The flags that bear on a resume, without the prompt. None if they cannot be told."""
    program, *arguments = command
    if arguments and not any(arguments):  # the process has written a title over them
        return None
    if _INTERPRETER.fullmatch(os.path.basename(program)):
        script = next((i for i, word in enumerate(arguments) if not _is_flag(word)), 0)
        arguments = arguments[script + 1 :]
    kept = [word for flag in _parse(arguments) if flag.name not in _DROPPED for word in flag.words]
    # A byte that is no UTF-8 cannot be stored, and a limit must not change on the way.
    return None if re.search("[\ud800-\udfff]", "".join(kept)) else tuple(kept)


def for_resume(
    remembered: Sequence[str] | None, last_mode: str | None, cwd: str
) -> tuple[str, list[str]]:
    """The permission mode, and all the flags. Raises LookoutError if a limit might be lost.

    The mode is always named, since otherwise a setting or the default, auto, would decide.
    """
    if remembered is None:
        raise LookoutError("its flags could not be read")
    words: list[str] = []
    modes = [last_mode] if last_mode else []
    for flag in _parse(remembered):
        if flag.name not in _KNOWN:
            raise LookoutError(f"it ran with {flag.name}, which lookout does not know")
        if flag.name == _MODE:
            modes.append(flag.value)
        elif flag.name == "--settings":
            words += [flag.name, _without_bypass(flag.value, cwd)]
        elif flag.name in _CARRIED:
            words += flag.words
    mode = _strictest(modes)
    return mode, [_MODE, mode, *words]


def _strictest(modes: list[str]) -> str:
    """Either may be out of date: the flag after Shift-Tab, the transcript just after a resume."""
    modes = ["manual" if mode == "default" else mode for mode in modes]
    if unknown := set(modes) - set(_STRICTEST_FIRST):
        raise LookoutError(f"it ran in mode {unknown.pop()}, which lookout does not know")
    mode = min(modes, key=_STRICTEST_FIRST.index, default=_BYPASS)
    return "manual" if mode == _BYPASS else mode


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
    """As Claude Code does. An unknown flag is the last, since its values look like anything."""
    rest = list(arguments)
    while rest and (word := rest.pop(0)) != "--":
        if not _is_flag(word):
            continue
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        takes = _KNOWN.get(name)
        if takes is None or (takes is _Takes.NOTHING and word != name and name[1] != "-"):
            yield _Flag(name := word.partition("=")[0][:64], (name,))
            return
        values = []
        if word == name and takes is not _Takes.NOTHING and rest:
            if takes is not _Takes.MAYBE_ONE or not _is_flag(rest[0]):
                values.append(rest.pop(0))
            while takes is _Takes.SEVERAL and rest and not _is_flag(rest[0]):
                values.append(rest.pop(0))
        yield _Flag(name, (word, *values))


def _is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] == "-"

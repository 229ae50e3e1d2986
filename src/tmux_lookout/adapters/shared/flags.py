"""Reads a program's command line, to tell which flags a resumed agent should get."""

import os
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from tmux_lookout.adapters.shared.flag_secrets import without_secrets

_INTERPRETER = re.compile(r"(node|bun|python)[\w.]*", re.IGNORECASE)


class Takes(Enum):
    """How many values follow a flag."""

    NOTHING = auto()
    ONE = auto()
    MAYBE_ONE = auto()
    SEVERAL = auto()


def table(names_by_kind: dict[Takes, str]) -> dict[str, Takes]:
    return {name: takes for takes, names in names_by_kind.items() for name in names.split()}


class Flag(NamedTuple):
    name: str
    words: tuple[str, ...]
    """As they were given."""

    @property
    def value(self) -> str:
        return self.words[-1] if len(self.words) > 1 else self.attached_value

    @property
    def attached_value(self) -> str:
        """That of `--name=value` or of `-nvalue`."""
        return self.words[0].removeprefix(self.name).removeprefix("=")


def arguments_of(command: Sequence[str]) -> list[str]:
    """Without the program, and without an interpreter and its own flags."""
    program, *arguments = command or [""]
    if _INTERPRETER.fullmatch(os.path.basename(program)):
        script = next((i for i, word in enumerate(arguments) if not _is_flag(word)), 0)
        return arguments[script + 1 :]
    return arguments


def worth_remembering(
    command: Sequence[str], known: Mapping[str, Takes], dropped: Container[str]
) -> tuple[tuple[str, ...] | None, list[str]]:
    """The flags that bear on a resume, with no prompt or secret, and the doubts that this leaves.

    The flags are None if they cannot be told.
    """
    if command[1:] and not any(command[1:]):  # the process has written a title over them
        return None, []
    kept: list[str] = []
    doubts = []
    for flag in parse(arguments_of(command), known):
        if flag.name not in dropped:
            attached = flag.attached_value
            first = flag.words[0].removesuffix(attached) + without_secrets(attached)
            words = (first, *map(without_secrets, flag.words[1:]))
            kept += words
            if words != flag.words:
                doubts.append(f"its {flag.name} may have held a secret, which was not stored")
    # A byte that is no UTF-8 cannot be stored, and a limit must not change on the way.
    return None if re.search("[\ud800-\udfff]", "".join(kept)) else tuple(kept), doubts


def parse(arguments: Sequence[str], known: Mapping[str, Takes]) -> Iterator[Flag]:
    """Of the unknown flags only the first is given, as the next may be its value."""
    rest, has_unknown = list(arguments), False
    while rest and (word := rest.pop(0)) != "--":
        if not _is_flag(word):
            continue
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        takes = known.get(name)
        if takes is None or (takes is Takes.NOTHING and word != name and name[1] != "-"):
            # No more of the word than looks like a name: the rest may be a secret or a prompt.
            if not has_unknown and (start := re.match(r"--[\w-]{0,40}|-\w{0,2}", word)):
                yield Flag(start[0], (start[0],))
            has_unknown = True
            continue
        values = []
        if word == name and takes is not Takes.NOTHING and rest:
            if takes is not Takes.MAYBE_ONE or not _is_flag(rest[0]):
                values.append(rest.pop(0))
            while takes is Takes.SEVERAL and rest and not _is_flag(rest[0]):
                values.append(rest.pop(0))
        yield Flag(name, (word, *values))


def operands(command: Sequence[str], known: Mapping[str, Takes]) -> list[str]:
    """The words that are no flag, and no flag's value."""
    return [
        word
        for before, word in pairwise(command)
        if not word.startswith("-") and known.get(before, Takes.NOTHING) is Takes.NOTHING
    ]


def _is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] == "-"

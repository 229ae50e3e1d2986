"""Reads a screen that was captured with its colour sequences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SEQUENCE = re.compile(r"\x1b\[([\d;:]*)m|\x1b\].*?(?:\x1b\\|\x07)|[\x0e\x0f]")
_CODE = re.compile(r"[345]8;5;\d+|[345]8;2(?:;\d+){3}|[\d:]+")
_BACKGROUND = re.compile(r"48[;:].*|(?:4|10)[0-7]")


class Cell(NamedTuple):
    """One character, and how it is drawn."""

    character: str
    is_dim: bool
    background: str | None
    """Only for comparing. None is the terminal's own."""


def plain(styled: str) -> str:
    return _SEQUENCE.sub("", styled)


def cells(styled: str) -> Iterator[Cell]:
    """One for each character of `plain(styled)`. tmux may give a row's colour in an earlier row."""
    is_dim, background, position = False, None, 0
    for sequence in _SEQUENCE.finditer(f"{styled}\x1b[m"):
        yield from (Cell(each, is_dim, background) for each in styled[position : sequence.start()])
        position = sequence.end()
        for code in () if sequence[1] is None else _CODE.findall(sequence[1] or "0"):
            is_dim = code == "2" or (is_dim and code not in ("0", "22"))
            if code in ("0", "49") or _BACKGROUND.fullmatch(code):
                background = None if code in ("0", "49") else code

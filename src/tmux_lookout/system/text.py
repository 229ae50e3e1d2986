"""Other people's text, made safe and short enough to show."""

import re

CUT = "…"
LINE_BREAK = " ⏎ "
"""Stands for a new line in text that is shown on one."""
# Control characters, line separators, lone surrogates, and the marks that reorder text.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
# Text in which each character takes one column. It needs no wcwidth, which is slow to import.
_NARROW = re.compile("[ -~\xa0-\xac\xae-\u024f–—‘’“”…⏎◆▲✓●○]*")
_MAX_CODE_POINTS_PER_COLUMN = 8
UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def printable(text: str) -> str:
    """One line with nothing in it that a terminal would act on."""
    return _UNPRINTABLE.sub(" ", text)


def width(text: str) -> int:
    """The columns that printable text takes."""
    if text.isascii() or _NARROW.fullmatch(text):
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def pad(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def cut(text: str, columns: int, *, keep_end: bool = False) -> str:
    """Printable text of at most `columns`, with the cut marked.

    `keep_end` cuts the middle, since a command's last words often decide what it does.
    """
    if columns < 1:
        return ""
    most = columns * _MAX_CODE_POINTS_PER_COLUMN
    head = printable(text[:most])
    if len(text) <= most and width(head) <= columns:
        return head
    end_columns = (columns - 1) * 2 // 5 if keep_end else 0
    start = _leading(_graphemes(head), columns - 1 - end_columns)
    end = _leading(_graphemes(printable(text[-most:]))[::-1], end_columns)
    return "".join([*start, CUT, *reversed(end)])


def cut_path(path: str, columns: int) -> str:
    """Like `cut`, but drops leading folders first, since the last part tells paths apart."""
    parts = printable(path).split("/")
    for start in range(len(parts)):
        if width(shown := "/".join([CUT] * bool(start) + parts[start:])) <= columns:
            return shown
    return cut(f"{CUT}/{parts[-1]}" if len(parts) > 1 else path, columns, keep_end=True)


def _graphemes(text: str) -> list[str]:
    if _NARROW.fullmatch(text):
        return [*text]
    from wcwidth import iter_graphemes

    return [*iter_graphemes(text)]


def _leading(graphemes: list[str], columns: int) -> list[str]:
    for count, grapheme in enumerate(graphemes):
        columns -= max(width(grapheme), 1)
        if columns < 0:
            return graphemes[:count]
    return graphemes


def age(seconds: float) -> str:
    """`45s`, `3m`, `2h` or `5d`."""
    for unit, length in UNITS:
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(int(seconds), 0)}s"


def glob_for(text: str) -> str:
    """The glob that matches just that text."""
    return re.sub(r"[][*?\\]", r"\\\g<0>", text)

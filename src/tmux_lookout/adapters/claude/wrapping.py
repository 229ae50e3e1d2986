"""Undoes the wrapping of a dialog's text, and says when that took a guess."""

from itertools import pairwise

from tmux_lookout.system.text import printable, width

_GUTTER = "│"


def unwrap(lines: list[str], columns: int) -> tuple[str, bool]:
    """The text that was drawn as `lines` in `columns`, and whether it is certainly that text.

    Claude Code draws a bar beside text that is long or has line breaks. So without the bar every
    full line was wrapped, and with it a full line may as well have ended in a line break.
    """
    has_gutter = bool(lines) and all(line.startswith(_GUTTER) for line in lines)
    if has_gutter:
        lines, columns = [line[2:] for line in lines], columns - 2
    parts, is_certain, dropped = lines[:1], True, ""
    for above, below in pairwise(lines):
        joint, is_sure = _joint(dropped + above, below, columns, may_break=has_gutter)
        # Older versions drop the space at a wrap, and may still count it on the next line.
        dropped = " " if joint == " " or (joint and not is_sure) else ""
        parts += [joint, below]
        is_certain &= is_sure
    return "".join(parts), is_certain


def as_prose(lines: list[str]) -> str:
    """For text in which a line break means no more than a space."""
    return " ".join(filter(None, (line.strip().removeprefix(_GUTTER).strip() for line in lines)))


def mend(lines: list[str], columns: int) -> list[str]:
    """Joins the lines between which a word was split, since half a secret would not be masked."""
    mended = lines[:1]
    for above, below in pairwise(lines):
        rest = below.lstrip(f" {_GUTTER}")
        if rest and _is_split(above.strip(), rest, columns):
            mended[-1] += rest
        else:
            mended.append(below)
    return mended


def was_wrapped(above: str, below: str, columns: int) -> bool:
    """Whether the first word of `below` had no room at the end of `above`."""
    indent = len(below) - len(below.lstrip(" "))
    word = below[indent:].partition(" ")[0]
    return bool(above and word) and _width(above) + max(indent, 1) + _width(word) > columns


def _joint(above: str, below: str, columns: int, *, may_break: bool) -> tuple[str, bool]:
    if not was_wrapped(above, below, columns):
        return "\n", True
    if below.startswith(" "):
        # Newer versions carry the space over to the next line. More than one is an indent.
        return "\n" if may_break and below.startswith("  ") else "", not may_break
    if _is_split(above, below, columns):
        return "", False
    # A line break taken for a space would pass a second command off as an argument.
    return ("\n", False) if may_break else (" ", True)


def _is_split(above: str, below: str, columns: int) -> bool:
    """Only a word longer than the line is split. A wide character can leave a column free."""
    is_full = _width(above) + _width(below[0]) > columns
    return is_full and _width(above.rpartition(" ")[2] + below.partition(" ")[0]) >= columns


def _width(text: str) -> int:
    return width(printable(text))

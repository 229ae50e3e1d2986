"""A command as a dialog draws it: wrapped at spaces, with no sign of which breaks are its own."""

import itertools
import re
import unicodedata

from tmux_lookout.model.call import ink
from tmux_lookout.system.text import width


class Wrapped:
    def __init__(self, rows: list[str], widest: int) -> None:
        """`widest` is a width that they had at least: the pane's may have changed since."""
        self._rows = rows
        self._are_own = [_is_own_break(*pair, widest) for pair in itertools.pairwise(rows)]
        self.is_exact = all(self._are_own)

    def text(self, room: int) -> str:
        """The likeliest text, if rows have that room."""
        text = self._rows[0]
        for row, following in itertools.pairwise(self._rows):
            if _is_own_break(row, following, room):
                text += f"\n{following}"
            else:
                is_cut_word = width(row) >= room and " " not in row
                text += " " * (not is_cut_word) + following.lstrip()
        return text

    def starts_like(self, text: str) -> bool:
        return ink(_plain(text)).startswith(ink(_plain(self._rows[0])))

    def may_be(self, text: str, *, is_clipped: bool) -> bool:
        """Whether that text, or with `is_clipped` its start, would be drawn so."""
        if not self.starts_like(text):
            return False
        breaks = (r"[^\S\n]*\n" if is_own else "" for is_own in self._are_own)
        rows = (r"[^\S\n]+".join(map(re.escape, _plain(row).split())) for row in self._rows)
        parts = zip(rows, itertools.chain(breaks, [""]), strict=True)
        pattern = "".join(rf"\s*{row}{end}" for row, end in parts if row)
        return re.match(pattern + r"\s*\Z" * (not is_clipped), _plain(text)) is not None


def _is_own_break(row: str, following: str, room: int) -> bool:
    """It is if the next word would have fitted."""
    word = "".join(following.split()[:1])
    return not (row and word) or width(f"{row} {word}") <= room


def _plain(text: str) -> str:
    """Without what is not drawn, or not drawn alike everywhere."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(c for c in composed if c in "\t\n" or " " <= c <= "~" or c.isalnum())

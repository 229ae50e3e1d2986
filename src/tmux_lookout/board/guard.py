"""Keeps a key from answering a dialog that the user has had no time to read."""

from collections.abc import Hashable

READING_TAKES = 0.7


class Guard:
    def __init__(self) -> None:
        self._shown: Hashable = None
        self._closed_until = 0.0

    def note(self, shown: Hashable, now: float) -> None:
        """`shown` stands for the dialog that is now drawn."""
        if shown != self._shown:
            self._shown = shown
            self.close(now)

    def close(self, now: float) -> None:
        self._closed_until = now + READING_TAKES

    def lets_through(self, now: float) -> bool:
        """Each try closes it again, so a key that is held down answers one dialog at most."""
        is_open = now >= self._closed_until
        self.close(now)
        return is_open

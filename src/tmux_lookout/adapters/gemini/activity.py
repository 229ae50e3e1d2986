"""Whether Gemini CLI is ready, works or asks: by its title, unless the screen shows that to be old.

For 0.3 s after its pane's width has changed, it throws away all that it writes, titles included.
"""

from enum import Enum
from math import inf

from tmux_lookout.adapters.base import Screen
from tmux_lookout.adapters.gemini import dialog
from tmux_lookout.adapters.gemini.screen import Layout

_AGREE_WITHIN = 1.5


class Activity(Enum):
    """By how the title starts."""

    READY = "◇  Ready"
    WORKING = ("✦  ", "⏲  ")
    ASKING = "✋  "


def in_title(title: str | None) -> Activity | None:
    return next((each for each in Activity if (title or "").startswith(each.value)), None)


def on_screen(layout: Layout) -> Activity | None:
    if layout.input and not layout.has_choices_above:
        return Activity.WORKING if layout.is_busy else Activity.READY
    return Activity.ASKING if layout.box and dialog.of_tool(layout.box, ()) else None


class Tracking:
    """Follows title and screen, of which either may be a moment ahead of the other."""

    def __init__(self) -> None:
        self.screen_wins_at = inf
        self._titled: Activity | None = None
        self._seen: Activity | None = None
        self._older_screen: Screen | None = None
        self._is_first = True

    def take(
        self, titled: Activity | None, seen: Activity | None, screen: Screen | None, now: float
    ) -> Activity | None:
        """`seen` is None if the screen does not tell."""
        if titled is not self._titled:
            self._is_first &= self._titled is None
            self._titled, self.screen_wins_at = titled, inf
            self._older_screen = None if self._is_first else screen
        if seen and screen != self._older_screen:
            # With no history, as for `lookout list`, the screen was read last.
            wins_at = min(self.screen_wins_at, now + (0 if self._is_first else _AGREE_WITHIN))
            self.screen_wins_at = inf if seen is titled else wins_at
            self._seen, self._is_first = seen, False
        return self._seen if titled is None or now >= self.screen_wins_at else titled

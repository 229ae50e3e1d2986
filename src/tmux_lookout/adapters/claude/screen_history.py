"""What only watching a pane can add to its present text."""

from tmux_lookout.adapters.claude.appearance import Appearance
from tmux_lookout.adapters.claude.pidfile import AT_PROMPT


class ScreenHistory:
    def __init__(self) -> None:
        self._understood: Appearance | None = None
        self._before_turn: Appearance | None = None

    def take(self, shown: Appearance | None) -> tuple[Appearance | None, bool]:
        """The appearance to go by, and whether a turn has failed since the last without being seen."""
        before = self._understood
        if not (shown and shown.status):
            return shown and (before or shown), False
        was_at_prompt = before is not None and before.status in AT_PROMPT
        if was_at_prompt and shown.status not in AT_PROMPT and not shown.is_command_menu:
            self._before_turn = before
        # An interrupted turn may leave the end of the one before in sight.
        if (start := self._before_turn) and (
            shown.ending == start.ending or shown.shells > start.shells
        ):
            shown = shown._replace(has_finished=False)
        self._understood = shown
        return shown, bool(
            was_at_prompt and shown.failure and before and shown.ending != before.ending
        )

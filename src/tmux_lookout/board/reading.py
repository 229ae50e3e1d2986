"""How much of a dialog the user has been shown, and so which answers the board may offer."""

from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Answer, Choice, OpenDialog


class Reading:
    """One dialog on the board: how far it is scrolled, and whether all its text has been in view."""

    def __init__(self, dialog: OpenDialog, now: float) -> None:
        self.dialog = dialog
        self.began = now
        self.top = 0
        self.is_read = False
        self._in_view = range(0)
        self._columns = self._lines_seen = 0

    def note(self, in_view: range, text_lines: int, columns: int) -> None:
        """Those lines are drawn, of a text that takes `text_lines` at that width."""
        if columns != self._columns:
            self._columns, self._lines_seen = columns, 0
        self._in_view, self.top = in_view, in_view.start
        if in_view.start <= self._lines_seen:
            self._lines_seen = max(self._lines_seen, in_view.stop)
        self.is_read |= bool(in_view) and self._lines_seen >= text_lines

    def scroll(self, pages: int) -> None:
        self.top = max(self._in_view.start + pages * len(self._in_view), 0)

    def answer_for(self, key: str) -> Answer:
        """What `y`, `n` or a digit would choose. Raises Refused."""
        labels = enumerate((option.label for option in self.dialog.options), 1)
        choices = {str(number): Choice("choose", label) for number, label in labels}
        choice = (choices | {"y": Choice("allow"), "n": Choice("deny")}).get(key)
        if choice is None:
            raise Refused(f"it has no choice {key}", "press one that is listed")
        option = self.dialog.option_for(choice, is_complete=self.dialog.whole)
        if option != self.dialog.deny and not self.is_read:
            raise Refused("not all of it has been shown", "Space scrolls, and Enter goes there")
        return Answer(self.dialog.shown_id, choice, option)

    def offers(self, key: str) -> bool:
        try:
            self.answer_for(key)
        except Refused:
            return False
        return True

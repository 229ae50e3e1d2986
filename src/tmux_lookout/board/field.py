"""The box in which a reply or a filter is written."""

import re

from textual import events
from textual.message import Message
from textual.timer import Timer
from textual.widgets import TextArea

from tmux_lookout.system import text

_REST_OF_PASTE_WITHIN = 0.05


class Field(TextArea):
    """Enter ends it, unless more text follows at once, as in a paste that is not marked as one."""

    class Entered(Message):
        """Enter was pressed."""

    class Escaped(Message):
        """Escape was pressed."""

    def __init__(self, written: str) -> None:
        super().__init__(written, highlight_cursor_line=False)
        self.cursor_blink = False
        self._entered: Timer | None = None

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    async def on_key(self, event: events.Key) -> None:
        event.stop()
        if self._entered:
            self._entered.stop()
            self._entered = None
            self._write("\n")
        if event.is_printable:
            return
        event.prevent_default()
        if event.key == "escape":
            self.post_message(self.Escaped())
        elif event.key == "enter" and not self.read_only:
            self._entered = self.set_timer(_REST_OF_PASTE_WITHIN, self._end)
        elif event.key in ("ctrl+j", "shift+enter", "alt+enter", "tab"):
            self._write("\t" if event.key == "tab" else "\n")
        elif (active := self.screen.active_bindings.get(event.key)) and active.node is self:
            # Left to Textual, a Backspace would run after the letters that came behind it.
            await self.run_action(active.binding.action)

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        lines = (
            map(text.printable, line.split("\t")) for line in re.split(r"\r\n?|\n", event.text)
        )
        self._write("\n".join(map("\t".join, lines)))

    def _write(self, more: str) -> None:
        if not self.read_only:
            self.replace(more, *self.selection, maintain_selection_offset=False)

    def _end(self) -> None:
        if self._entered:
            self._entered = None
            self.post_message(self.Entered())

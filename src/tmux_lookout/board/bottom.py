"""The bottom of the board: a field if one is open, and a notice and the keys, or else a proposal."""

import time
from typing import TYPE_CHECKING

from rich.text import Text
from textual.widget import Widget

from tmux_lookout.board import footer
from tmux_lookout.board.card import Card
from tmux_lookout.board.lines import BOLD, CODE, WARNING, Lines, paragraph, span
from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, Key
from tmux_lookout.system import text

if TYPE_CHECKING:
    from tmux_lookout.board.field import Field

_NOTICE_STAYS = 6.0


class Bottom(Widget):
    """It also keeps what was written to each agent, until that has been taken."""

    def __init__(self) -> None:
        self._lines = Lines()
        super().__init__(self._lines, id="bottom")
        self.field: Field | None = None
        self.writing_to: Entry | None = None
        """Whom the open field is for. With none, it holds the filter."""
        self.drafts: dict[Key, str] = {}
        self.notice_ends = 0.0
        self._notice, self._is_error = "", False

    @property
    def written(self) -> str:
        return self.field.text.strip() if self.field else ""

    async def open_field(self, to: Entry | None, written: str = "") -> None:
        from tmux_lookout.board.field import Field

        self.field, self.writing_to = Field(self.drafts.get(to.key, "") if to else written), to
        await self.mount(self.field, before=self._lines)
        self.screen.set_focus(self.field)

    def close_field(self) -> None:
        if self.field:
            self.screen.set_focus(None)
            self.field.remove()
        self.field = self.writing_to = None

    def on_text_area_changed(self) -> None:
        if self.field and self.writing_to:
            self.drafts[self.writing_to.key] = self.field.text

    def say(self, message: str, about: Entry | None = None, *, is_error: bool = False) -> None:
        """It names the agent, since the selection may have moved on. An error stays until a key."""
        name = about and wording.name(about.agent)
        if message and name and not message.startswith(f"{name} "):
            message = f"{text.cut(name, 24)}: {message}"
        self._notice, self._is_error = message, is_error
        self.notice_ends = time.monotonic() + _NOTICE_STAYS

    def show(self, card: Card, proposed: list[Text], *, is_grouped: bool) -> None:
        columns, to = self.app.size.width - 2, self.writing_to
        notice = self._notice if self._is_error or time.monotonic() < self.notice_ends else ""
        lines = paragraph(
            text.cut(notice, 4 * columns), columns, WARNING if self._is_error else CODE
        )
        if self.field:
            purpose = footer.purpose(card.reading if card.is_about(to) else None)
            title = f"{wording.name(to.agent)} · {purpose}" if to else "filter"
            self.field.border_title = span(title, BOLD)
            writing = footer.WHILE_WRITING | ({} if purpose == "reply" else {"enter": "propose"})
            keys = footer.flow(writing if to else footer.WHILE_FILTERING, columns)
        else:
            keys = footer.keys(card, columns, is_grouped=is_grouped)
        self._lines.show(proposed or lines + keys[: max(self.app.size.height // 4, 1)])

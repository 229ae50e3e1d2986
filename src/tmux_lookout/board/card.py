"""The selected agent in full: what it asks or last said, or else its live pane."""

import time

from msgspec.structs import replace
from rich.text import Text
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tmux_lookout.board import ansi, request
from tmux_lookout.board.lines import BOLD, GREY, SELECTED, paragraph, span, strip
from tmux_lookout.board.reading import Reading
from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Shown
from tmux_lookout.model.record import Agent, Entry, Group


class Card(ScrollView, can_focus=False):
    """It notes each line that it paints, since only what was shown whole may be allowed."""

    class Read(Message):
        """The last line of the request that had not been on the screen is on it now."""

    def __init__(self) -> None:
        super().__init__()
        self.entry: Entry | None = None
        self.reading: Reading | None = None
        self.problem: LookoutError | None = None
        """Why there is no reading, once that is known."""
        self.wants_pane = False
        self.subject = 0
        """Goes up when another agent or another request takes the card."""
        self._pane = ""
        self._lines: list[Text] = []
        self._unseen: set[int] = set()
        self._laid_out: object = None

    def is_about(self, entry: Entry | None) -> bool:
        """Whether that is the same agent, in the same wait or turn."""
        ours = self.entry
        return bool(entry and ours and (entry.key, entry.episode) == (ours.key, ours.episode))

    def show(self, entry: Entry | None) -> None:
        if entry and self.entry and self.entry.is_cramped and self.is_about(entry):
            entry = replace(entry, is_cramped=True)  # it fits only while we read it enlarged
        if entry != self.entry:
            if not self.is_about(entry):
                self.reading, self.problem, self._pane = None, None, ""
                self.subject += 1
            self.entry = entry
            self.redraw()

    def take(self, entry: Entry, found: Shown | LookoutError | None, pane: str) -> None:
        """What it asks or why that cannot be read, if that is known yet, and its pane."""
        if not self.is_about(entry):
            return
        before, was_known, self._pane = self.reading, self.reading or self.problem, pane
        if isinstance(found, LookoutError):
            self.reading, self.problem = None, found
        elif found and before and replace(before.shown, obstacle=found.obstacle) == found:
            before.shown = found
        elif found:
            self.reading, self.problem = Reading(found, time.monotonic()), None
        self.subject += bool(was_known and self.reading is not before)
        self.redraw()

    @property
    def has_request(self) -> bool:
        return bool(self.reading and (self.reading.shown.text or self.reading.shown.id))

    def turn_page(self, pages: int) -> None:
        """Never past a line that is unseen, as keys that come in a burst would."""
        page = max(self.size.height - 1, 1)
        top = min([self.scroll_offset.y + pages * page, *self._unseen])
        self.scroll_to(y=top, animate=False)

    def redraw(self) -> None:
        columns, reading = self.scrollable_content_region.width, self.reading
        agent, unseen = self.entry and self.entry.agent, range(0)
        shows_pane = self.wants_pane or not self.has_request
        self._lines = paragraph(_about(agent), columns, GREY) if agent else []
        self._lines += [Text()] if self._lines and self.app.size.height >= 28 else []
        if agent and not (self.has_request and agent.group is Group.WAITING):
            rest = replace(agent, last_message=None) if self.has_request else agent
            self._lines += paragraph(wording.detail(rest), columns, BOLD)
        if shows_pane:
            screen = ansi.to_lines(self._pane)[min(len(self._lines) - self.size.height, -1) :]
            self._lines += [_cropped(line, columns) for line in screen]
        elif reading:
            body = request.body(reading.shown, columns)
            unseen = range(len(self._lines), len(self._lines) + len(body))
            self._lines += body + request.choices(reading, columns)
        self.virtual_size = Size(columns, len(self._lines))
        if self._laid_out != (laid_out := (reading, unseen, columns)):
            self._laid_out = laid_out
            if not (reading and reading.is_read and unseen):
                self.scroll_to(y=0, animate=False)
            self._unseen = set(
                unseen if reading and reading.shown.id and not reading.is_read else ()
            )
        kind = "pane" if shows_pane and self._pane else agent and _kind(agent)
        gap = "" if self.styles.border_left[0] else " "  # Textual leaves one only beside a corner
        self.border_title = span(f"{gap}{wording.name(agent)} · {kind}{gap}", BOLD) if agent else ""
        self._say_what_is_below()
        self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._say_what_is_below()

    def render_line(self, y: int) -> Strip:
        index, columns = y + self.scroll_offset.y, self.scrollable_content_region.width
        line = strip(self._lines[index]) if index < len(self._lines) else Strip([])
        if self.reading and index in self._unseen and line.cell_length <= columns:
            self._unseen.remove(index)
            if not self._unseen:
                self.reading.is_read = True
                self.app.post_message(self.Read())
        return line.adjust_cell_length(columns)

    def _say_what_is_below(self) -> None:
        below = len(self._lines) - self.scroll_offset.y - self.size.height
        hint = span(f" ↓ {below} more: Space ", SELECTED)
        self.border_subtitle = hint if below > 0 and self.size.height else ""


def _kind(agent: Agent) -> str:
    return (wording.state(agent) == "permission" and agent.tool) or wording.state(agent)


def _about(agent: Agent) -> str:
    context = f"{agent.context_tokens // 1000}k tokens" if agent.context_tokens else None
    lead = f"teammate of {agent.lead}" if agent.lead else None
    model, mode = (agent.model or "").removeprefix("claude-"), agent.mode and f"{agent.mode} mode"
    source = "read from its screen" if agent.source == "screen" else None
    return " · ".join(filter(None, (wording.origin(agent), model, mode, context, lead, source)))


def _cropped(line: Text, columns: int) -> Text:
    """The cut is marked where it takes words away, and not where it shortens a rule."""
    line.truncate(columns, overflow="crop" if len(set(line.plain.strip())) == 1 else "ellipsis")
    return line

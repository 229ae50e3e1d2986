"""The list of agents. It draws only the lines in view, so a thousand cost no more than a screenful."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tmux_lookout.board import rows, theme
from tmux_lookout.board.lines import BOLD, GREY, span, strip
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Entry, Group, Key, urgency


class AgentList(ScrollView, can_focus=False):
    """The agents that pass the filter, in queue order or by repository, and the selection."""

    class Pointed(Message):
        """The mouse has chosen a row."""

        def __init__(self, index: int, *, goes_there: bool = False) -> None:
            super().__init__()
            self.index, self.goes_there = index, goes_there

    def __init__(self) -> None:
        super().__init__()
        self.everyone: list[Entry] | None = None
        """In queue order. None until the feed has first spoken."""
        self.rows: list[Entry] = []
        self.index = 0
        self.filter = ""
        self.is_grouped = False
        self.theme = theme.DEFAULT
        self._counts = wording.counts(())
        self._lines: list[int | str] = []
        """For each line, the index of its row, or a heading."""
        self._widths: tuple[int, ...] = ()
        self._ages: dict[int, str] = {}

    @property
    def selected(self) -> Entry | None:
        return self.rows[self.index] if self.rows else None

    @property
    def rows_in_view(self) -> int:
        return len(set(self._lines[self.scroll_offset.y :][: self.size.height]))

    def take(self, entries: Iterable[Entry]) -> None:
        """Those outside the queue go by pid, or they would change places with each call they make."""
        self.everyone = sorted(
            entries,
            key=lambda e: urgency(e if e.agent.group in QUEUED_GROUPS else replace(e, began=None)),
        )
        self.rebuild()

    def rebuild(self) -> None:
        """After a change of the agents, the filter or the order. The selection stays on its agent."""
        key, wanted = self.selected and self.selected.key, self.filter.casefold().split()
        groups: dict[str, list[Entry]] = {}
        for entry in self.everyone or ():
            if not wanted or _has(entry, wanted):
                heading = entry.agent.repo or "no repository" if self.is_grouped else ""
                groups.setdefault(heading, []).append(entry)
        each = 1 if self.scrollable_content_region.width >= rows.ONE_LINE_FROM else 2
        self.rows, self._lines, self._ages = [], [], {}
        for heading, entries in groups.items():
            self._lines += [heading] if heading else []
            self._lines += (len(self.rows) + line // each for line in range(len(entries) * each))
            self.rows += entries
        self._widths = rows.widths([entry.agent for entry in self.rows])
        self._counts = wording.counts(self.everyone or ())
        self.virtual_size = Size(0, max(len(self._lines), 1))
        kept = (index for index, entry in enumerate(self.rows) if entry.key == key)
        self.select(next(kept, 0 if wanted else self.index))
        self.refresh()

    def select(self, index: int) -> None:
        self._refresh_selected()
        self.index = max(min(index, len(self.rows) - 1), 0)
        if region := self._refresh_selected():
            region = region.grow((int(self.is_grouped), 0, 0, 0))
            self.scroll_to_region(region, animate=False, immediate=True, x_axis=False)

    def queue_after_selected(self) -> list[Key]:
        """The other agents that need the user, starting below the selection."""
        others = self.rows[self.index + 1 :] + self.rows[: self.index]
        return [entry.key for entry in others if entry.queued]

    def select_queued(self, preferred: Sequence[Key]) -> None:
        """The first of those that is still in the queue, or else any other that is."""
        queued = {entry.key: index for index, entry in enumerate(self.rows) if entry.queued}
        keys = (*preferred, *self.queue_after_selected())
        self.select(next((queued[key] for key in keys if key in queued), self.index))

    def summary(self, columns: int) -> Text:
        """The counts or the filter, and the place of the selection."""
        line = span(" lookout " if columns >= 50 else "", BOLD)
        for group in () if self.filter else filter(self._counts.get, Group):
            count = f" {self.theme.icons[group]} {self._counts[group]} "
            line += span(" ") + span(
                count + f"{group} " * (columns >= 90), self.theme.styles[group]
            )
        line += span(" filter: ", GREY) + span(self.filter, BOLD) if self.filter else ""
        place = span(f" {self.index + 1}/{len(self.rows)} " if self.rows else "", GREY)
        line.truncate(max(columns - place.cell_len, 1), overflow="ellipsis", pad=True)
        return line + place

    def render_line(self, y: int) -> Strip:
        y, columns = y + self.scroll_offset.y, self.scrollable_content_region.width
        if y >= len(self._lines):
            line = span("" if y else f" {self._why_empty()}")
        elif isinstance(index := self._lines[y], str):
            line = span(f" {index} ", BOLD) + span("─" * columns, GREY)
        else:
            entry, self._ages[index] = self.rows[index], rows.age(self.rows[index])
            drawn = rows.draw(
                entry, columns, self._widths, self.theme, is_selected=index == self.index
            )
            line = drawn[-1 if y and self._lines[y - 1] == index else 0]
        return strip(line).adjust_cell_length(columns)

    def on_mount(self) -> None:
        self.set_interval(2, self._move_ages_on)

    def on_resize(self) -> None:
        self.rebuild()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        for index in self._lines[at.y + self.scroll_offset.y :][:1] if at else ():
            if isinstance(index, int):
                self.post_message(self.Pointed(index, goes_there=event.chain == 2))

    def on_mouse_scroll_down(self, event: events.MouseEvent, step: int = 1) -> None:
        event.prevent_default()
        self.post_message(self.Pointed(self.index + step))

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self.on_mouse_scroll_down(event, -1)

    def _refresh_selected(self) -> Region | None:
        if self.index >= len(self.rows):
            return None
        top, height = self._lines.index(self.index), self._lines.count(self.index)
        self.refresh_lines(top, height)
        return Region(0, top, 1, height)

    def _move_ages_on(self) -> None:
        if any(rows.age(self.rows[index]) != drawn for index, drawn in self._ages.items()):
            self._ages = {}
            self.refresh()

    def _why_empty(self) -> str:
        if self.everyone is None:
            return "Looking for agents…"
        return "No agent matches. Esc clears the filter." if self.everyone else "No agents."


def _has(entry: Entry, wanted: list[str]) -> bool:
    agent = entry.agent
    says = (
        wording.name,
        wording.state,
        wording.place,
        wording.origin,
        wording.folder,
        wording.detail,
    )
    about = [*(say(agent) for say in says), agent.tool_args_summary or "", agent.program or ""]
    found = " ".join((*about, agent.group, "snoozed" * entry.snoozed)).casefold()
    return all(word in found for word in wanted)

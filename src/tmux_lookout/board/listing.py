"""The rows of the board: which agents, in what order, and which one is selected."""

from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry


class Listing:
    """The agents that pass the filter, the selection among them, and how far they are scrolled."""

    def __init__(self) -> None:
        self.everyone: list[Entry] | None = None
        """None until the feed has first spoken."""
        self.rows: list[Entry] = []
        self.filter = ""
        self.is_filtering = False
        """Whether keys go to the filter."""
        self.index = 0
        self._top = 0

    @property
    def selected(self) -> Entry | None:
        return self.rows[self.index] if self.rows else None

    def update(self, in_order: list[Entry]) -> None:
        self.everyone = in_order
        self._choose_rows(otherwise=self.index)

    def set_filter(self, typed: str) -> None:
        self.filter = typed
        self._choose_rows(otherwise=0)

    def edit_filter(self, key: str) -> None:
        edits = {"backspace": self.filter[:-1], "ctrl+w": self.filter.rstrip().rpartition(" ")[0]}
        edits |= {"ctrl+u": "", "escape": ""}
        self.is_filtering = key not in ("enter", "escape")
        self.set_filter(self.filter + key if len(key) == 1 else edits.get(key, self.filter))

    def select(self, index: int) -> None:
        self.index = max(min(index, len(self.rows) - 1), 0)

    def select_next_queued(self) -> None:
        queued = [index for index, entry in enumerate(self.rows) if entry.queued]
        if queued:
            self.index = next((index for index in queued if index > self.index), queued[0])

    def scroll_into(self, room: int) -> range:
        """The rows to show, scrolled no further than it takes to hold the selection."""
        self._top = max(min(self._top, self.index, len(self.rows) - room), self.index - room + 1, 0)
        return range(len(self.rows))[self._top :][:room]

    def _choose_rows(self, otherwise: int) -> None:
        """The selection stays on its agent."""
        key = self.selected and self.selected.key
        wanted = self.filter.casefold().split()
        self.rows = [entry for entry in self.everyone or () if not wanted or _has(entry, wanted)]
        self.select(next((i for i, entry in enumerate(self.rows) if entry.key == key), otherwise))


def _has(entry: Entry, wanted: list[str]) -> bool:
    agent = entry.agent
    shown = [say(agent) for say in (wording.name, wording.state, wording.place, wording.detail)]
    shown += [wording.folder(agent), agent.tool_args_summary or ""]
    about = " ".join((*shown, agent.group, "snoozed" * entry.snoozed)).casefold()
    return all(word in about for word in wanted)

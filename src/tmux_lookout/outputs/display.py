"""Keeps tmux's hidden variables up to date with the agents."""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping

from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, Group, Key, State, in_queue_order
from tmux_lookout.outputs import render
from tmux_lookout.tmux import variables
from tmux_lookout.tmux.layout import EMPTY, Layout
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import NoServer, Server, TmuxError, set_variable
from tmux_lookout.tmux.wiring import formats, titles

MAX_TICKETS = 200
_PER_PANE = (variables.LABEL, variables.AGE, variables.STATE, variables.NAME, variables.CRAMPED)
_SEGMENT = (variables.WAITS, variables.CHOICE, variables.PART)


def ticket_name(entry: Entry) -> str:
    """How the queue and the picker name an agent: by its pane, if tmux can go there alone."""
    agent = entry.agent
    if agent.pane and agent.host is None and agent.state is not State.CRASHED:
        return agent.pane[1:]
    return f"a{agent.pid}" + (f"h{zlib.crc32(agent.host.encode()):x}" if agent.host else "")


class Display:
    """What tmux shows of the agents: segment, labels, marks and queue. Sends only what differs."""

    def __init__(self, server: Server, settings: Settings, left_over: Mapping[str, str]) -> None:
        """`left_over` are the variables that an earlier watcher set."""
        self.settings = settings
        self.windows: frozenset[str] = frozenset()
        """The windows that hold an agent."""
        self.is_mixed = False
        """Whether the agents are of several programs."""
        self._server = server
        self._layout = EMPTY
        self._entries: dict[Key, Entry] = {}
        # Kept up to date, so that one agent's change does not go through all the agents.
        self._counts: Counter[Group] = Counter()
        self._programs: Counter[str | None] = Counter()
        self._queued: dict[Key, Entry] = {}
        self._in_pane: dict[str, dict[Key, Entry]] = {}
        self._in_window: dict[str, list[str]] = {}
        self._round = int(time.time())
        self._sent = dict(left_over)
        ours = (*_PER_PANE, variables.MARK)
        self._unsent: dict[str, str | None] = {n: None for n in left_over if n.startswith(ours)}
        self._segment = {name for name in left_over if name.startswith(_SEGMENT)}
        self._titles = titles.Titles(server, left_over)
        self._needs_refresh = False

    def put(self, name: str, value: str | None) -> None:
        if self._sent.get(name) == value:
            self._unsent.pop(name, None)
        else:
            self._unsent[name] = value

    def update(self, changes: Mapping[Key, Entry | None], layout: Layout) -> None:
        if not changes and layout is self._layout:
            return
        before, self._layout = self._layout, layout
        had, has = ({client.pid for client in each.clients} for each in (before, layout))
        self._unsent |= {f"{name}{pid}": None for pid in had - has for name in variables.PER_CLIENT}
        self._needs_refresh |= not has <= had  # a newcomer has missed our last flush
        panes = set()
        if layout.panes is not before.panes:
            panes = {pane for pane, _ in layout.panes.items() ^ before.panes.items()}
            self._in_window = {}
            for pane in layout.panes.values():
                self._in_window.setdefault(pane.window, []).append(pane.id)
        for key, entry in changes.items():
            if old := self._entries.pop(key, None):
                self._counts[old.agent.group] -= 1
                self._programs[old.agent.program] -= 1
                self._queued.pop(key, None)
                if pane_id := _local_pane(old):
                    del self._in_pane[pane_id][key]
                    panes.add(pane_id)
            if entry and entry.counted:
                self._entries[key] = entry
                self._counts[entry.agent.group] += 1
                self._programs[entry.agent.program] += 1
                if entry.queued:
                    self._queued[key] = entry
                if pane_id := _local_pane(entry):
                    self._in_pane.setdefault(pane_id, {})[key] = entry
                    panes.add(pane_id)
        if self.is_mixed != wording.are_mixed(+self._programs):
            self.is_mixed = not self.is_mixed
            panes.update(self._in_pane)
        self._draw(panes, before)

    def restyle(self, settings: Settings) -> None:
        self.settings = settings
        self._draw(list(self._in_pane))

    def age(self) -> None:
        """Moves ages on from minutes to hours and days."""
        now = time.time()
        outdated = [
            pane
            for entry in self._entries.values()
            if now - (entry.began or now) >= 3600 and (pane := _local_pane(entry))
            if render.label_end(entry, now) != self._sent.get(variables.AGE + pane[1:])
        ]
        self._draw(outdated)

    def flush(
        self, meanwhile: Callable[[], object] = lambda: None, *, refresh: bool = False
    ) -> None:
        """Sends what has changed. If tmux refuses any of it, the next flush makes up for it."""
        unsent, self._unsent = self._unsent, {}
        commands = [set_variable(*item) for item in unsent.items()]
        if unsent or refresh or self._needs_refresh:
            commands += map(formats.redraw, {client.session for client in self._layout.clients})
        try:
            finish = self._server.send(*commands)
            meanwhile()
            finish()
            self._needs_refresh = False
        except NoServer:
            raise
        except TmuxError:  # a session has closed; the variables went first
            self._needs_refresh = True
        for name, value in unsent.items():
            if value is None:
                self._sent.pop(name, None)
            else:
                self._sent[name] = value
        self._titles.flush()
        self._server.stand_by(bool(self._layout.clients))

    def _draw(self, panes: Collection[str], before: Layout = EMPTY) -> None:
        """These panes, the windows that they are in or were in `before`, the segment and the queue."""
        now, known = time.time(), self._layout.panes
        for pane in panes:
            self._draw_pane(pane, now)
        for window in {
            each[p].window for each in (known, before.panes) for p in panes if p in each
        }:
            self._draw_mark(window)
        queue = in_queue_order(self._queued.values())
        first = queue[0] if queue else None
        segment = render.segment(self._counts, first, self.settings, now, self.is_mixed)
        for name in self._segment | segment.keys():
            self.put(name, segment.get(name))
        self._segment = set(segment)
        tickets = "".join(_ticket(entry) for entry in queue[:MAX_TICKETS] if entry.is_next_stop)
        if not tickets and self._sent.get(variables.QUEUE):
            self._round += 1  # the queue has run empty, which ends every client's round
        self.put(variables.QUEUE, tickets)
        self.put(variables.ROUND, str(self._round))

    def _draw_pane(self, pane: str, now: float) -> None:
        entry = next((e for e in self._in_pane.get(pane, {}).values() if e.owns_pane), None)
        values: tuple[str | None, ...] = (None,) * len(_PER_PANE)
        title = None
        if entry and pane in self._layout.panes:
            values = (
                render.label(entry, self._layout.panes[pane].columns, self.settings, self.is_mixed),
                render.label_end(entry, now),
                entry.agent.state.value,
                render.name_pattern(entry.agent),
                "1" if entry.is_cramped else None,
            )
            if "titles" in self.settings.show:
                title = render.title(entry, self.settings)
        for prefix, value in zip(_PER_PANE, values, strict=True):
            self.put(prefix + pane[1:], value)
        self._titles.put(pane, title)
        if not self._in_pane.get(pane):
            self._in_pane.pop(pane, None)

    def _draw_mark(self, window: str) -> None:
        in_panes = (self._in_pane.get(pane, {}) for pane in self._in_window.get(window, ()))
        groups = {wording.style_group(entry) for each in in_panes for entry in each.values()}
        mark = next((render.mark(group, self.settings) for group in Group if group in groups), None)
        self.put(f"{variables.MARK}{window}", mark)
        if bool(groups) != (window in self.windows):
            self.windows ^= {window}


def _local_pane(entry: Entry) -> str | None:
    return entry.agent.pane if entry.agent.host is None else None


def _ticket(entry: Entry) -> str:
    return f"<{ticket_name(entry)}-{int((entry.began or 0) * 1000) & 0xFFFF:x}>"

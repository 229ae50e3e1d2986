"""Keeps tmux's hidden variables up to date with the agents."""

import time
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping

from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, Group, Key, State, apply_changes, in_queue_order
from tmux_lookout.outputs import render
from tmux_lookout.tmux import variables
from tmux_lookout.tmux.layout import EMPTY, Layout
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import NoServer, Server, TmuxError, set_variable
from tmux_lookout.tmux.wiring import formats, titles

MAX_TICKETS = 200
_PER_PANE = (variables.LABEL, variables.AGE, variables.STATE, variables.NAME)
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
        self._server = server
        self._layout = EMPTY
        self._entries: dict[Key, Entry] = {}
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
        panes = _local_panes([*map(self._entries.get, changes), *changes.values()])
        if layout.panes is not before.panes:
            panes |= {pane for pane, _ in layout.panes.items() ^ before.panes.items()}
        counted = {key: e if e and e.counted else None for key, e in changes.items()}
        apply_changes(self._entries, counted)
        self._draw(panes, before)

    def restyle(self, settings: Settings) -> None:
        self.settings = settings
        self._draw(_local_panes(self._entries.values()))

    def age(self) -> None:
        """Moves ages on from minutes to hours and days."""
        now = time.time()
        outdated = (
            entry
            for entry in self._entries.values()
            if now - (entry.began or now) >= 3600
            and render.label_end(entry, now) != self._sent.get(variables.AGE + ticket_name(entry))
        )
        self._draw(_local_panes(outdated))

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
        windows = {each[p].window for each in (known, before.panes) for p in panes if p in each}
        window_of = {pane.id: pane.window for pane in known.values() if pane.window in windows}
        groups: dict[str, set[Group]] = {window: set() for window in windows}
        owners: dict[str, Entry] = {}
        for entry in self._entries.values():
            if (pane := entry.agent.pane) in window_of and entry.agent.host is None:
                groups[window_of[pane]].add(wording.style_group(entry))
                if entry.owns_pane:
                    owners[pane] = entry
        for pane in panes:
            self._draw_pane(pane, owners.get(pane), now)
        for window, present in groups.items():
            self._draw_mark(window, present)
        self._draw_queue(now)

    def _draw_queue(self, now: float) -> None:
        queue = in_queue_order(entry for entry in self._entries.values() if entry.queued)
        counts = wording.counts(self._entries.values())
        segment = render.segment(counts, queue[0] if queue else None, self.settings, now)
        for name in self._segment | segment.keys():
            self.put(name, segment.get(name))
        self._segment = set(segment)
        tickets = "".join(_ticket(entry) for entry in queue[:MAX_TICKETS] if entry.is_next_stop)
        if not tickets and self._sent.get(variables.QUEUE):
            self._round += 1  # the queue has run empty, which ends every client's round
        self.put(variables.QUEUE, tickets)
        self.put(variables.ROUND, str(self._round))

    def _draw_pane(self, pane: str, entry: Entry | None, now: float) -> None:
        values: tuple[str | None, ...] = (None,) * len(_PER_PANE)
        title = None
        if entry:
            values = (
                render.label(entry, self._layout.panes[pane].columns, self.settings),
                render.label_end(entry, now),
                entry.agent.state.value,
                render.name_pattern(entry.agent),
            )
            if "titles" in self.settings.show:
                title = render.title(entry, self.settings)
        for prefix, value in zip(_PER_PANE, values, strict=True):
            self.put(prefix + pane[1:], value)
        self._titles.put(pane, title)

    def _draw_mark(self, window: str, groups: Collection[Group]) -> None:
        mark = next((render.mark(group, self.settings) for group in Group if group in groups), None)
        self.put(f"{variables.MARK}{window}", mark)
        if bool(groups) != (window in self.windows):
            self.windows ^= {window}


def _local_panes(entries: Iterable[Entry | None]) -> set[str]:
    return {e.agent.pane for e in entries if e and e.agent.pane and e.agent.host is None}


def _ticket(entry: Entry) -> str:
    return f"<{ticket_name(entry)}-{int((entry.began or 0) * 1000) & 0xFFFF:x}>"

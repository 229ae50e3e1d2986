"""Sends the alerts that are this watcher's to send, without ever holding it up."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.presence import Presence
from tmux_lookout.model.record import Changes, Entry, Key, in_queue_order
from tmux_lookout.outputs.alerts import channels
from tmux_lookout.outputs.alerts.schedule import Schedule
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, TmuxError

_BACKLOG = 2000
_COMMANDS_AT_ONCE = 4


class Alerter:
    """Gets the changed entries with what the user has done, and hands alerts to the channels."""

    def __init__(self, server: Server, claims: Claims, schedule: Schedule) -> None:
        self.is_mixed = False
        """Whether alerts name each agent's program."""
        self._server = server
        self._claims = claims
        self._schedule = schedule
        self._for_next_terminal: dict[Key, Entry] = {}
        self._queues: dict[str, queue.Queue[Callable[[], None]]] = {}

    def update(
        self,
        changes: Changes,
        presence: Mapping[str, Presence],
        clients: Sequence[Client],
        settings: Settings,
    ) -> list[Key]:
        """Returns the agents whose alert is now settled."""
        for key in changes.keys() & self._for_next_terminal.keys():
            new = changes[key]
            if not (new and new.episode == self._for_next_terminal[key].episode) or new.snoozed:
                del self._for_next_terminal[key]
        has_terminal = bool(channels.terminals(clients))
        if has_terminal and self._for_next_terminal:
            self._send(self._for_next_terminal.values(), clients, settings, only_terminals=True)
            self._for_next_terminal = {}
        at_pane = partial(self._presence_at, presence)
        unseen, seen = self._schedule.take_due(settings.alert_after, at_pane)
        wanted = (
            each for each in unseen if settings.alert and each.agent.group in settings.alert_on
        )
        if ours := list(filter(self._is_ours, wanted)):
            self._send(ours, clients, settings, only_terminals=False)
            if not has_terminal:
                self._for_next_terminal |= {entry.key: entry for entry in ours}
        return [entry.key for entry in unseen + seen]

    def _send(
        self,
        entries: Iterable[Entry],
        clients: Sequence[Client],
        settings: Settings,
        only_terminals: bool,
    ) -> None:
        agents = [entry.agent for entry in in_queue_order(entries)]
        sends = channels.deliveries(
            agents,
            clients,
            settings,
            only_terminals=only_terminals,
            tmux_socket=self._server.socket,
            is_mixed=self.is_mixed,
        )
        for name, send in sends:
            with contextlib.suppress(queue.Full):
                self._queue_of(name).put_nowait(send)

    def _presence_at(self, presence: Mapping[str, Presence], entry: Entry) -> Presence:
        if entry.agent.host is None:
            return presence.get(entry.agent.pane or "", Presence())
        # The user sees an agent of another host in the window that a jump opened on it.
        for pane, there in presence.items():
            if time.time() < there.looking_until:
                with contextlib.suppress(TmuxError):
                    if navigation.label_of(self._server, pane) == str(entry.key):
                        return there
        return Presence()

    def _is_ours(self, entry: Entry) -> bool:
        """Of several watchers, only one alerts for each agent."""
        agent = entry.agent
        if agent.host:
            return self._claims.take(f"alerts for {agent.host}")
        return bool(agent.pane) or (
            not entry.elsewhere and self._claims.take("alerts for the rest")
        )

    def _queue_of(self, channel: str) -> queue.Queue[Callable[[], None]]:
        if channel not in self._queues:
            sends = self._queues[channel] = queue.Queue(_BACKLOG)
            for _ in range(_COMMANDS_AT_ONCE if channel == "command" else 1):
                threading.Thread(target=_work, args=[channel, sends], daemon=True).start()
        return self._queues[channel]


def _work(channel: str, sends: queue.Queue[Callable[[], None]]) -> None:
    last_error = None
    while True:
        try:
            sends.get()()
            last_error = None
        except LookoutError as error:
            if str(error) != last_error:
                logging.warning("%s alert failed: %s", channel, error)
            last_error = str(error)

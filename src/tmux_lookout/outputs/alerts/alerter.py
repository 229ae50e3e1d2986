"""Sends the alerts that are this watcher's to send, without ever holding it up."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Callable

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Changes, Entry, in_queue_order
from tmux_lookout.monitor.scene import Scene
from tmux_lookout.outputs.alerts import channels
from tmux_lookout.outputs.alerts.schedule import Schedule
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.server import Server

_BACKLOG = 2000
_COMMANDS_AT_ONCE = 4


class Alerter:
    def __init__(self, server: Server, scene: Scene, claims: Claims, old_before: float) -> None:
        self._server = server
        self._scene = scene
        self._claims = claims
        self._schedule = Schedule(old_before)
        self._queues: dict[str, queue.Queue[Callable[[], None]]] = {}

    @property
    def old_before(self) -> float:
        """What began before this has been dealt with, which the next watcher has to know."""
        return self._schedule.old_before

    @property
    def due_in(self) -> float:
        return self._schedule.due_at(self._scene.settings.alert_after) - time.monotonic()

    def update(self, changes: Changes, *, first: bool = False) -> None:
        settings, now = self._scene.settings, time.monotonic()
        self._schedule.update(changes, now, first=first)
        due = self._schedule.take_due(now, settings.alert_after)
        if not due:
            return
        self._schedule.old_before = max(self.old_before, time.time() - settings.alert_after)
        wanted = (
            entry for entry in due if settings.alert and entry.agent.group in settings.alert_on
        )
        if agents := [entry.agent for entry in in_queue_order(filter(self._is_ours, wanted))]:
            for name, send in channels.deliveries(agents, self._scene.layout.clients, settings):
                with contextlib.suppress(queue.Full):
                    self._queue_of(name).put_nowait(send)

    def _is_ours(self, entry: Entry) -> bool:
        agent = entry.agent
        if agent.host:
            return self._claims.take(f"alerts for {agent.host}") and not self._is_visited(entry)
        if agent.pane:
            return not self._scene.is_looked_at(agent.pane)
        if not self._claims.take(agent.pid):  # it is in another watcher's pane
            return False
        self._claims.release(agent.pid)
        return self._claims.take("alerts for the rest")

    def _is_visited(self, far: Entry) -> bool:
        """Whether the user looks at the window that a jump opened on that agent."""
        panes = {client.pane for client in self._scene.layout.clients}
        looked_at = filter(self._scene.is_looked_at, panes)
        return any(navigation.label_of(self._server, pane) == str(far.key) for pane in looked_at)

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

"""Carries out what a key or the picker asks for and tmux cannot do by itself."""

import contextlib

from tmux_lookout.actions.jump import jump
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry, State, in_queue_order
from tmux_lookout.monitor.loop import Monitor
from tmux_lookout.outputs import picker
from tmux_lookout.outputs.display import ticket_name
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Server, TmuxError


class Requests:
    """Answers the requests of lookout.conf. A client's keys are held until it has its answer."""

    def __init__(self, server: Server, monitor: Monitor) -> None:
        self._server = server
        self._monitor = monitor

    def handle(self, request: str, client: Client) -> None:
        entries = [entry for entry in self._monitor.entries.values() if entry.counted]
        if request == navigation.PICK and entries:
            picker.show(self._server, client, in_queue_order(entries), self._monitor.settings)
            return
        with contextlib.suppress(TmuxError):  # the client has left
            try:
                self._carry_out(request, client, entries)
            except LookoutError as error:
                navigation.say(self._server, client, str(error))
            finally:
                navigation.release(self._server, client, request)

    def _carry_out(self, request: str, client: Client, entries: list[Entry]) -> None:
        if request == navigation.PICK:
            raise LookoutError("no agents")
        if request == navigation.SNOOZE:
            here = [e for e in entries if (e.agent.host, e.agent.pane) == (None, client.pane)]
            entry = _owner(here, "no agent is in this pane")
            self._monitor.snooze(entry.key, not entry.snoozed)
        elif navigation.is_asking(self._server, client, request):
            entry = _owner([e for e in entries if ticket_name(e) == request], "that agent has gone")
            if not (entry.agent.pane or entry.agent.host) and entry.agent.state is State.CRASHED:
                self._monitor.mark(entry.key, is_read=True)
            jump(self._server, client, entry)


def _owner(found: list[Entry], otherwise: str) -> Entry:
    if not found:
        raise LookoutError(otherwise)
    return max(found, key=lambda entry: entry.owns_pane)

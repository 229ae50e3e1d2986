"""Carries out what a key or the picker asks for and tmux cannot do by itself."""

import contextlib
import shlex
import sys
import threading
from collections.abc import Callable

from tmux_lookout.actions.jump import jump
from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.record import QUEUED_GROUPS, Entry, State, in_queue_order
from tmux_lookout.monitor.loop import Monitor
from tmux_lookout.outputs import picker
from tmux_lookout.outputs.display import ticket_name
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Server, TmuxError


class Wishes:
    def __init__(self, server: Server, monitor: Monitor) -> None:
        self._server = server
        self._monitor = monitor

    def grant(self, wish: str, client: Client) -> None:
        """`wish` is a word from lookout.conf or an agent's ticket name."""
        entries = [entry for entry in self._monitor.picture.entries.values() if entry.counted]
        try:
            if wish == "pick":
                self._pick(client, entries)
            elif wish == "board":
                self._open_board(client)
            elif wish == "snooze":
                here = [e for e in entries if (e.agent.host, e.agent.pane) == (None, client.pane)]
                entry = _owner(here, "no agent is in this pane")
                self.snooze(entry, not entry.snoozed)
            else:
                named = [entry for entry in entries if ticket_name(entry) == wish]
                self.jump(_owner(named, "that agent has gone"), client)
        except LookoutError as error:
            with contextlib.suppress(TmuxError):
                navigation.say(self._server, client, str(error))

    def jump(self, entry: Entry, client: Client) -> None:
        if not (entry.agent.pane or entry.agent.host) and entry.agent.state is State.CRASHED:
            self._monitor.scene.dismiss(entry.agent.pid)
        jump(self._server, client, entry)

    def snooze(self, entry: Entry, snoozed: bool) -> None:
        if snoozed and entry.agent.group not in QUEUED_GROUPS:
            raise LookoutError(
                f"{wording.name(entry.agent)} is not in the queue: nothing to snooze"
            )
        if self._monitor.picture.is_elsewhere(entry.key):
            raise LookoutError("that agent is in another tmux server: name it with -S or -L")
        self._monitor.picture.snooze(entry.key, snoozed)

    def _pick(self, client: Client, entries: list[Entry]) -> None:
        if not entries:
            raise LookoutError("no agents")
        settings = self._monitor.scene.settings
        _aside(lambda: picker.show(self._server, client, in_queue_order(entries), settings))

    def _open_board(self, client: Client) -> None:
        board = [sys.executable, "-P", "-m", "tmux_lookout", "-S", self._server.socket, "board"]
        size = ("-w", "90%", "-h", "85%")
        command = f"exec {shlex.join([*board, '--popup'])}"
        _aside(
            lambda: self._server.run(("display-popup", "-E", *client.option("-c"), *size, command))
        )


def _owner(found: list[Entry], otherwise: str) -> Entry:
    if not found:
        raise LookoutError(otherwise)
    return max(found, key=lambda entry: entry.owns_pane)


def _aside(call: Callable[[], object]) -> None:
    """tmux answers only when the menu or the popup closes."""

    def quietly() -> None:
        with contextlib.suppress(TmuxError):
            call()

    threading.Thread(target=quietly, daemon=True).start()

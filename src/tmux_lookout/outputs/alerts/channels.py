"""The ways in which an alert goes out. A new one is a function and a row of CHANNELS."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.model.lookup import selector
from tmux_lookout.model.record import Agent
from tmux_lookout.outputs.alerts import apprise_sender, desktop, message, programs
from tmux_lookout.system import text
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings


class Alert(NamedTuple):
    agents: Sequence[Agent]
    terminals: Sequence[Client]
    settings: Settings
    tmux_socket: str | None = None
    """The server in which a click on it jumps. With none, a click does nothing."""
    is_mixed: bool = False

    def words(self, *, detail: bool = True) -> tuple[str, str]:
        return message.about(self.agents, detail=detail, is_mixed=self.is_mixed)


class Channel(NamedTuple):
    send: Callable[[Alert], None]
    """May be slow, and raises LookoutError if it fails."""
    check: Callable[[], Iterable[Finding]] = tuple
    """Its lines for `lookout doctor`."""
    setting: str | None = None
    """The setting that turns it on. With none, it has to be named in @lookout-alert."""
    once_for_each_agent: bool = False
    needs_terminal: bool = False


def _bell(alert: Alert) -> None:
    for client in alert.terminals:
        _write(client, "\a")


def _terminal(alert: Alert) -> None:
    """OSC 777 for the terminals that know only that; OSC 9 for the rest."""
    title, body = alert.words()
    line = text.cut(" · ".join([title, *body.splitlines()]), 200)
    for client in alert.terminals:
        if client.terminal.startswith(("foot", "rxvt")):
            _write(client, f"\x1b]777;notify;lookout;{line.replace(';', '；')}\x1b\\")
        else:  # a digit first would make it another command
            _write(client, f"\x1b]9;lookout: {line}\x1b\\")


def _desktop(alert: Alert) -> None:
    jump = None
    if alert.tmux_socket:
        lookout = [sys.executable, "-P", "-m", "tmux_lookout", "-S", alert.tmux_socket]
        jump = [*lookout, "jump", "--", selector(alert.agents[0])]
    desktop.notify(*alert.words(), jump)


def _apprise(alert: Alert) -> None:
    """Apprise is large and may hang, so it gets a process. Its URLs hold tokens: not in argv."""
    title, body = alert.words(detail=alert.settings.alert_detail)
    order = msgspec.json.encode([alert.settings.alert_apprise, title, body])
    programs.run([sys.executable, "-P", "-m", apprise_sender.__name__], order)


def _check_apprise() -> Iterator[Finding]:
    if not importlib.util.find_spec("apprise"):
        yield Grade.FAULT, apprise_sender.MISSING


def _command(alert: Alert) -> None:
    record = msgspec.json.encode(alert.agents[0]) + b"\n"
    programs.run(["/bin/sh", "-c", alert.settings.alert_command], record)


CHANNELS = {
    "bell": Channel(_bell, needs_terminal=True),
    "terminal": Channel(_terminal, needs_terminal=True),
    "desktop": Channel(_desktop, desktop.check),
    "apprise": Channel(_apprise, _check_apprise, "alert_apprise"),
    "command": Channel(_command, setting="alert_command", once_for_each_agent=True),
}


def deliveries(
    agents: Sequence[Agent],
    clients: Sequence[Client],
    settings: Settings,
    *,
    only_terminals: bool = False,
    tmux_socket: str | None = None,
    is_mixed: bool = False,
) -> list[tuple[str, Callable[[], None]]]:
    """The calls that alert for these agents, each with its channel's name."""
    alert = Alert(agents, terminals(clients), settings, tmux_socket, is_mixed)
    return [
        (name, partial(channel.send, alert._replace(agents=some)))
        for name, channel in _turned_on(settings)
        if channel.needs_terminal or not only_terminals
        for some in ([[agent] for agent in agents] if channel.once_for_each_agent else [agents])
    ]


def check(settings: Settings) -> Iterator[Finding]:
    for _, channel in _turned_on(settings):
        yield from channel.check()


def terminals(clients: Iterable[Client]) -> list[Client]:
    return [client for client in clients if client.tty and not client.is_control]


def _turned_on(settings: Settings) -> Iterator[tuple[str, Channel]]:
    for name, channel in CHANNELS.items() if settings.alert else ():
        if getattr(settings, channel.setting) if channel.setting else name in settings.alert:
            yield name, channel


def _write(client: Client, sequence: str) -> None:
    """Straight to the terminal: tmux would pass a pane's bell only to that session's clients."""
    with contextlib.suppress(OSError):  # it has just left, or takes no output
        descriptor = os.open(client.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
        with open(descriptor, "wb", buffering=0) as terminal:
            terminal.write(sequence.encode())

"""Does on another machine what is done to a pane here. The far lookout applies its own guards."""

import contextlib
import threading
from typing import Final, Literal

import msgspec

from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.record import Entry
from tmux_lookout.remote import wire
from tmux_lookout.remote.ssh import UPGRADE, Channel, Host, Lost
from tmux_lookout.tmux import navigation, options
from tmux_lookout.tmux.server import Server

# Otherwise the window would close over ssh's last words.
_STAY_IF_FAILED = '"$@" || { printf "\\nPress Enter to close this window. "; read -r _; }'
# The board asks for a preview again and again, and a login takes long.
_spare_channels: dict[Host, Channel] = {}
_spare_lock = threading.Lock()


def pane_for(server: Server, entry: Entry, session: str) -> str:
    """The host's one window, attached anew, so that it never shows the agent of an earlier jump."""
    host = _host_of(server, entry)
    if not entry.reachable:
        raise LookoutError(
            f"that agent is in no pane of the tmux server on {host.name}: if it is in another, "
            "set @lookout-remote-command to 'lookout -L NAME'"
        )
    attach = host.command("attach", str(entry.agent.pid), terminal=True)
    command = ["sh", "-c", _STAY_IF_FAILED, "sh", *attach]
    pane = navigation.window_for(
        server, f"host {host.name}", host.name, command, session, anew=True
    )
    navigation.label(server, pane, str(entry.key))
    return pane


def preview(server: Server, entry: Entry) -> str:
    return _read(server, entry, "preview")


def show(server: Server, entry: Entry) -> Shown:
    try:
        return msgspec.json.decode(_read(server, entry, "show"), type=Shown)
    except msgspec.DecodeError as error:
        raise LookoutError(f"{entry.agent.host} sent no dialog: {UPGRADE}") from error


def _read(server: Server, entry: Entry, what: Literal["preview", "show"]) -> str:
    host = _host_of(server, entry)
    with _spare_lock:
        channel = _spare_channels.pop(host, None) or Channel(host, "calls")
    try:
        result = _send(channel, wire.Order(what, entry.agent.pid))
    except Lost as error:
        channel.close()
        raise LookoutError(f"{host.name} is lost: {error}") from error
    with _spare_lock:
        if _spare_channels.setdefault(host, channel) is not channel:
            channel.close()
    return _text_of(result)


def answer(server: Server, entry: Entry, dialog_id: str, choice: Choice) -> str:
    ask: Final = "deny_say" if choice.action == "deny" and choice.text else choice.action
    order = wire.Order(ask, entry.agent.pid, dialog_id, choice.label, choice.text, choice.ticks)
    try:
        return _act(server, entry, order)
    finally:  # its far end remembers what it has shown
        with _spare_lock:
            if channel := _spare_channels.pop(_host_of(server, entry), None):
                channel.close()


def send(server: Server, entry: Entry, text: str, *, raw: bool) -> None:
    _act(server, entry, wire.Order("send", entry.agent.pid, text=text, raw=raw))


def mark(server: Server, entry: Entry, *, read: bool) -> None:
    _act(server, entry, wire.Order("read" if read else "unread", entry.agent.pid))


def _act(server: Server, entry: Entry, order: wire.Order) -> str:
    host = _host_of(server, entry)
    is_sent = False
    try:
        with contextlib.closing(Channel(host, "calls")) as channel:
            channel.receive()  # its hello: a link that fails before it has certainly sent no key
            is_sent = True
            return _text_of(_send(channel, order))
    except Lost as error:
        if is_sent:
            raise LookoutError(
                f"{host.name} was lost, perhaps after the key was sent: look at the agent's pane"
            ) from error
        raise Refused(f"{host.name} is lost", str(error)) from error


def _send(channel: Channel, order: wire.Order) -> wire.Result:
    channel.send(order)
    message = channel.receive()
    if isinstance(message, wire.Hello):
        message = channel.receive()
    if not isinstance(message, wire.Result):
        raise Lost(f"it sent no result: {UPGRADE}")
    return message


def _text_of(result: wire.Result) -> str:
    if result.outcome == "refused":
        reason, _, cure = result.text.partition(": ")
        raise Refused(reason, cure)
    if result.outcome == "failed":
        raise LookoutError(result.text)
    return result.text


def _host_of(server: Server, entry: Entry) -> Host:
    assert entry.agent.host
    return Host(entry.agent.host, options.read(server).remote_command)

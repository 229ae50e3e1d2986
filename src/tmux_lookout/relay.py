"""The far end of the link. It speaks only of its own machine's agents, so hosts cannot loop."""

import select
import sys
import threading
import time

import msgspec

from tmux_lookout import feed
from tmux_lookout.actions import jump
from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.mark import mark
from tmux_lookout.actions.preview import preview
from tmux_lookout.actions.send import send
from tmux_lookout.actions.show import show
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Action, Choice
from tmux_lookout.model.record import Entry
from tmux_lookout.remote import wire
from tmux_lookout.remote.bounds import bounded
from tmux_lookout.tmux import navigation
from tmux_lookout.tmux.server import Server

_writing = threading.Lock()


def stream(tmux_socket: str, since: float | None = None) -> None:
    """Everybody, then each change, until the input closes. Turns that ended after `since` are news."""
    _greet(tmux_socket)
    news = feed.Feed(tmux_socket, with_hosts=False, since=since)
    for index, changes in enumerate(news):
        messages = [
            wire.Put(entry) if entry else wire.Gone(pid)
            for (host, pid), entry in changes.items()
            if host is None
        ]
        if messages or index == 0:
            _send(*messages, wire.Beat(time.time()))
        if index == 0:
            threading.Thread(target=_beat, args=[news], daemon=True).start()


def serve_calls(tmux_socket: str) -> None:
    _greet(tmux_socket)
    server = Server(tmux_socket)
    for line in sys.stdin.buffer:
        try:
            result = wire.Result("done", _carry_out(server, line))
        except LookoutError as error:
            result = wire.Result("refused" if isinstance(error, Refused) else "failed", str(error))
        _send(result)


def attach(tmux_socket: str, pid: int) -> None:
    """Becomes a tmux client that shows the agent."""
    server = Server(tmux_socket)
    entry = _entry(server, pid)
    pane = jump.pane_for(server, entry, navigation.here(server)[1])
    navigation.select(server, pane, zoom=entry.is_cramped)
    server.attach(pane)


def _carry_out(server: Server, line: bytes) -> str:
    try:
        order = msgspec.json.decode(line, type=wire.Order)
    except msgspec.DecodeError as error:
        raise Refused("that request is unknown there", "upgrade lookout on that host") from error
    entry = _entry(server, order.pid)
    if order.ask == "preview":
        return preview(server, entry)
    if order.ask == "show":
        return msgspec.json.encode(show(server, entry)).decode()
    if order.ask == "send":
        send(server, entry, order.text, raw=order.raw)
        return ""
    if order.ask == "read" or order.ask == "unread":
        mark(server.socket, entry, read=order.ask == "read")
        return ""
    action: Action = "deny" if order.ask == "deny_say" else order.ask
    choice = Choice(action, order.label, order.text, order.ticks)
    # Bounded as the user saw it: what was cut on the way does not count as complete.
    return answer(server, bounded(entry), order.dialog_id, choice)


def _entry(server: Server, pid: int) -> Entry:
    for entry in feed.agents_and_absences(server.socket, with_hosts=False)[0]:
        if entry.key == (None, pid):
            return entry
    raise Refused("that agent has gone", "see lookout list")


def _greet(tmux_socket: str) -> None:
    # The first line break ends a login message that has none.
    sys.stdout.buffer.write(b"\n" + wire.GREETING + wire.VERSION + b"\n")
    _send(wire.Hello(wire.identity(tmux_socket)))


def _beat(news: feed.Feed) -> None:
    try:
        while not select.select([sys.stdin], [], [], wire.BEAT_EVERY)[0]:
            _send(wire.Beat(time.time()))
    finally:
        news.interrupt()


def _send(*messages: wire.Message) -> None:
    with _writing:
        sys.stdout.buffer.write(wire.encode(messages))
        sys.stdout.buffer.flush()

"""Follows the watchers of this user's other tmux servers, for the agents in their panes."""

import contextlib
import os
import threading
from collections.abc import Callable

import msgspec

from tmux_lookout.ipc import client
from tmux_lookout.model.record import Changes, Key
from tmux_lookout.system import paths


class _Listing(msgspec.Struct):
    tmux_socket: str | None


def others(own_socket: str) -> set[str]:
    """The tmux sockets of the other watchers that have listed themselves."""
    sockets = set()
    with contextlib.suppress(OSError), os.scandir(paths.watchers_dir()) as files:
        for listing in files:
            with contextlib.suppress(OSError, msgspec.DecodeError), open(listing, "rb") as file:
                sockets.add(msgspec.json.decode(file.read(), type=_Listing).tmux_socket)
    return {socket for socket in sockets if socket and socket != own_socket}


def in_their_panes(changes: Changes) -> Changes:
    return {
        key: entry if entry and entry.agent.pane else None
        for key, entry in changes.items()
        if key[0] is None
    }


class Peers:
    """Keeps a stream from each of them. `hear` is called on those streams' threads."""

    def __init__(self, own_socket: str, hear: Callable[[Changes], None]) -> None:
        self.unheard: set[str] = set()
        """Those that have not sent their first entries."""
        self._own_socket = own_socket
        self._hear = hear
        self._streams: dict[str, client.Stream] = {}
        self._listed_at: int | None = None

    def find(self, *, again: bool = False) -> None:
        listed_at = paths.watchers_listed_at()
        if listed_at == self._listed_at and not again:
            return
        self._listed_at = listed_at
        for socket in others(self._own_socket) - self._streams.keys():
            with contextlib.suppress(client.NoWatcher):
                self._streams[socket] = client.Stream(socket)
                self.unheard.add(socket)
                threading.Thread(target=self._follow, args=[socket], daemon=True).start()

    def close(self) -> None:
        for stream in list(self._streams.values()):
            stream.interrupt()

    def _follow(self, socket: str) -> None:
        held: set[Key] = set()
        with self._streams[socket] as stream:
            for changes in stream:
                # Only of those that it holds, or held: a third watcher may hold the others.
                news = {k: e for k, e in in_their_panes(changes).items() if e or k in held}
                held.difference_update(news)
                held.update(key for key, entry in news.items() if entry)
                if news:
                    self._hear(news)
                self.unheard.discard(socket)
        self.unheard.discard(socket)
        del self._streams[socket]
        self._hear(dict.fromkeys(held))

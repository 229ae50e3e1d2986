"""Follows the watchers of this user's other tmux servers, for the agents in their panes."""

import glob
import threading
from collections.abc import Callable

from tmux_lookout.ipc import client
from tmux_lookout.ipc.protocol import Reply
from tmux_lookout.model.record import Changes, Entry, Key, apply_changes
from tmux_lookout.system import files, paths


def others(own_socket: str) -> set[str]:
    """The tmux sockets of the other watchers that have listed themselves."""
    listings = glob.glob(f"{glob.escape(paths.watchers_dir())}/*.json")
    return set(filter(None, (files.read_field(path, "tmux_socket") for path in listings))) - {
        own_socket
    }


def in_their_panes(reply: Reply) -> Changes:
    return {each.key: each for each in reply.entries if each.agent.pane and not each.agent.host}


class Peers:
    """Keeps a stream from each of them. `hear` is called on those streams' threads."""

    def __init__(self, own_socket: str, hear: Callable[[Changes], None]) -> None:
        self.unheard: set[str] = set()
        """Those that have not sent their first entries."""
        self._own_socket = own_socket
        self._hear = hear
        self._streams: dict[str, client.Connection] = {}
        self._listed_at: int | None = None

    def find(self, *, again: bool = False) -> None:
        before, self._listed_at = self._listed_at, paths.watchers_listed_at()
        if again or before != self._listed_at:
            for socket in others(self._own_socket) - self._streams.keys():
                self._streams[socket] = client.Connection(socket, "stream")
                self.unheard.add(socket)
                threading.Thread(target=self._follow, args=[socket], daemon=True).start()

    def close(self) -> None:
        for stream in list(self._streams.values()):
            stream.interrupt()

    def _follow(self, socket: str) -> None:
        held: dict[Key, Entry] = {}
        for reply in self._streams[socket]:
            # Only of the agents that it holds, or held: a third watcher may hold the others.
            news: Changes = dict.fromkeys(reply.changes.keys() & held.keys())
            if news := apply_changes(held, news | in_their_panes(reply)):
                self._hear(news)
            self.unheard.discard(socket)
        self.unheard.discard(socket)
        del self._streams[socket]
        self._hear(dict.fromkeys(held))

"""The watcher's end of the socket. Each reader has a thread, so none can hold the watcher up."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Callable

import msgspec

from tmux_lookout.ipc.protocol import Absence, Reply, Request
from tmux_lookout.model.record import Changes, Entry, Key
from tmux_lookout.system import paths

# A reader that keeps up gets every change. Past this many unsent ones, it gets only the latest
# of each agent.
_BACKLOG = 256
_MAX_REQUEST = 65536


class Reader:
    """The changes that one connection has yet to be sent."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._changed = threading.Condition()
        self._replies: list[Reply] = []
        self._backlog = 0
        self._overflow: Changes = {}
        self._knows: set[Key] = set()
        self._absent: dict[str, Absence] = {}

    def answer(self, reply: Reply) -> None:
        with self._changed:
            self._replies.append(reply)
            self._changed.notify()

    def tell(self, changes: Changes, absent: dict[str, Absence]) -> None:
        with self._changed:
            self._absent = absent
            if self._backlog < _BACKLOG and not self._overflow:
                self._backlog += len(changes) or 1
                self.answer(self._reply(changes))
                return
            for key, entry in changes.items():
                if entry or key in self._knows:
                    self._overflow[key] = entry
                else:  # it came and went unheard of
                    self._overflow.pop(key, None)

    def next_replies(self) -> list[Reply]:
        with self._changed:
            self._changed.wait_for(lambda: self._replies)
            replies, self._replies, self._backlog = self._replies, [], 0
            if self._overflow:
                replies.append(self._reply(self._overflow))
                self._overflow = {}
            return replies

    def _reply(self, changes: Changes) -> Reply:
        entries: list[Entry] = list(filter(None, changes.values()))
        gone = [key for key, entry in changes.items() if entry is None]
        self._knows.update(changes)
        self._knows.difference_update(gone)
        return Reply(entries, gone, self._absent)


class Service:
    """Accepts readers. `hear` is called with each on another thread, and has to have it answered."""

    def __init__(self, tmux_socket: str, hear: Callable[[Reader], None]) -> None:
        self._path = paths.watcher_socket(tmux_socket)
        self._hear = hear
        self._streams: set[Reader] = set()
        self._inode = 0
        self._listener: socket.socket | None = None

    def listen(self) -> None:
        """Opens the socket, or opens it again if it has been cleaned away."""
        if self._is_ours():
            return
        if self._listener:
            with contextlib.suppress(OSError):
                self._listener.shutdown(socket.SHUT_RDWR)
            self._listener.close()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(self._path)
        os.chmod(self._path, 0o600)  # nobody can connect before `listen`
        self._listener.listen()
        self._inode = os.stat(self._path).st_ino
        threading.Thread(target=self._accept, args=[self._listener], daemon=True).start()

    def subscribe(self, reader: Reader) -> None:
        self._streams.add(reader)

    def publish(self, changes: Changes, absent: dict[str, Absence]) -> None:
        for reader in list(self._streams):
            reader.tell(changes, absent)

    def close(self) -> None:
        if self._is_ours():
            os.unlink(self._path)

    def _is_ours(self) -> bool:
        return (info := paths.stat_or_none(self._path)) is not None and info.st_ino == self._inode

    def _accept(self, listener: socket.socket) -> None:
        while listener is self._listener:
            try:
                connection, _ = listener.accept()
            except OSError:  # closed, or out of descriptors for now
                time.sleep(0.1)
            else:
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError, msgspec.DecodeError), connection:
            with connection.makefile("rb") as lines:
                reader = Reader(msgspec.json.decode(lines.readline(_MAX_REQUEST), type=Request))
            self._hear(reader)
            try:
                while True:
                    connection.sendall(msgspec.json.Encoder().encode_lines(reader.next_replies()))
                    if reader.request.ask != "stream":
                        return
            finally:
                self._streams.discard(reader)

"""A program on a pty, and what a person would see of it."""

import contextlib
import os
import subprocess
import sys
import termios
import threading

import pyte

from rig.waiting import until

# Run in the child, since a preexec_fn is not safe beside threads.
_TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"


class _Screen(pyte.Screen):
    def report_device_status(self, *args, **kwargs):
        """pyte raises on the private form, which newer tmux sends."""

    def select_graphic_rendition(self, *attributes, private=False):
        if not private:
            super().select_graphic_rendition(*attributes)


class Terminal:
    def __init__(self, command, env, columns=160, rows=40):
        self.screen = _Screen(columns, rows)
        self.output = bytearray()
        self._stream = pyte.ByteStream(self.screen)
        self._fed = 0
        self._master, slave = os.openpty()
        self.tty = os.ttyname(slave)
        termios.tcsetwinsize(slave, (rows, columns))
        self.process = subprocess.Popen(
            [sys.executable, "-ISc", _TAKE_TERMINAL, *map(str, command)],
            stdin=slave,
            env=env,
            cwd=env["HOME"],
        )
        os.close(slave)
        self.arrived = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 65536):
                with self.arrived:
                    self.output += data
                    self.arrived.notify_all()

    @property
    def lines(self):
        fresh = bytes(self.output[self._fed :])
        self._fed += len(fresh)
        self._stream.feed(fresh)
        columns, rows = range(self.screen.columns), range(self.screen.lines)
        return ["".join(self.screen.buffer[y][x].data for x in columns) for y in rows]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return self.lines[-1]

    def type(self, keys):
        os.write(self._master, keys.encode())

    def press(self, key):
        """The tmux prefix, then `key`."""
        self.type("\x02" + key)

    def until(self, condition, timeout=10):
        return until(condition, timeout, lambda: self.text)

    def shows(self, text, timeout=10):
        self.until(lambda: text in self.text, timeout)

    def loses(self, text, timeout=10):
        self.until(lambda: text not in self.text, timeout)

    def close(self):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()
        self._reader.join(1)
        if self._master is not None and not self._reader.is_alive():
            os.close(self._master)
            self._master = None

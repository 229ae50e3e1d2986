"""Runs in a pane just before an agent is resumed there, and fails if its conditions would differ.

A shell's start-up files and a shim on the PATH both change what the agent gets. So this starts
`PROGRAM --version` in the same way, holds it at its first output, and reads that process.
"""

import contextlib
import os
import select
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator

import msgspec
import psutil

from tmux_lookout.restore import conditions
from tmux_lookout.restore.session_file import Conditions
from tmux_lookout.system.confinement import SHELLS, program_name
from tmux_lookout.system.files import remove, write_atomically
from tmux_lookout.system.processes import UNREADABLE, Process

TAKES_AT_MOST = 15.0
_ARGUMENT = "--version"
_STILL_FOR = 0.3
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Request(msgspec.Struct):
    """The content of the file that the trial is given, and that it removes when it is done."""

    program: str
    wanted: Conditions
    reasons_file: str
    """Where to write why the agent must not start."""


def main(path: str) -> int:
    try:
        with open(path, "rb") as file:
            request = msgspec.json.decode(file.read(), type=Request)
    except FileNotFoundError:  # restore has given up
        return 1
    now = _conditions(request)
    unknown = [f"what {request.program} would start with could not be read"]
    if reasons := "; ".join(conditions.differences(request.wanted, now) if now else unknown):
        write_atomically(request.reasons_file, reasons.encode())
        print(f"lookout: held back: {reasons}", file=sys.stderr)
    remove(path)
    return bool(reasons)


def _conditions(request: Request) -> Conditions | None:
    def read(process: Process) -> Conditions | None:
        return conditions.read(request.program, process, ".", os.getpid(), request.wanted.salt)

    path = shutil.which(request.program)
    if path and os.path.realpath(path) not in request.wanted.files:  # it may be a shim
        deadline = time.monotonic() + TAKES_AT_MOST
        # The program's output can slip through with a shim's own. That is rare, so try again.
        for _ in range(3):
            with _started(path) as (child, output):
                if found := _held_at_output(child, output, deadline, request):
                    return read(found)
                if child.poll() is None:
                    return None
    return read(Process(os.getpid()))


class _BlockedOutput:
    """A child's standard output, kept so full that any write to it waits."""

    def __init__(self) -> None:
        self.reader, self.writer = socket.socketpair()
        self._fill()

    def let_one_write_pass(self) -> None:
        self.reader.recv(1 << 24)
        select.select([self.reader], [], [], 0.02)
        self._fill()

    def _fill(self) -> None:
        for size in (4096, 1):
            with contextlib.suppress(BlockingIOError):
                while True:
                    self.writer.send(bytes(size), socket.MSG_DONTWAIT)


@contextlib.contextmanager
def _started(path: str) -> Iterator[tuple[psutil.Popen, _BlockedOutput]]:
    output, quiet = _BlockedOutput(), subprocess.DEVNULL
    # Through env, which takes a script that has no #! line, as it will at the real start.
    command = ["env", path, _ARGUMENT]
    child = psutil.Popen(command, stdin=quiet, stdout=output.writer.fileno(), stderr=quiet)
    try:
        yield child, output
    finally:
        with contextlib.suppress(*UNREADABLE):
            for each in (*child.children(recursive=True), child):
                each.kill()


def _held_at_output(
    child: psutil.Popen, output: _BlockedOutput, deadline: float, request: Request
) -> Process | None:
    """The program's own process: the innermost that has our argument, is no shell, and waits."""
    before, still_since = None, 0.0
    while child.poll() is None and (now := time.monotonic()) < deadline:
        time.sleep(0.02)
        with contextlib.suppress(*UNREADABLE):
            family = [child, *child.children(recursive=True)]
            state = [(each.pid, each.cmdline(), each.cpu_times()) for each in family]
            # Node does not wait for its output to be taken, so its script is known by its file.
            for pid, command, _ in state:
                scripts = conditions.named_in(command, request.program) if command[2:] else []
                is_script = program_name(command[:1]) == "node"
                if is_script and {*map(os.path.realpath, scripts)} & {*request.wanted.files}:
                    return Process(pid)
            # macOS calls every process that is not stopped running.
            is_busy = psutil.LINUX and any(each.status() in _BUSY for each in family)
            if is_busy or state != before:
                before, still_since = state, now
            elif now > still_since + _STILL_FOR:
                for pid, command, _ in reversed(state):
                    is_innermost = all(each.ppid() != pid for each in family)
                    # What a shim has exec'd may have written a title over its arguments.
                    is_asked = pid == child.pid or command[-1:] == [_ARGUMENT]
                    if is_innermost and is_asked and program_name(command) not in SHELLS:
                        return Process(pid)
                output.let_one_write_pass()
                still_since = now
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

"""Whether a pane is at a shell's empty prompt. In doubt it is not, which only costs a window."""

import os
import re
import termios
import time

import psutil

from tmux_lookout.system.processes import UNREADABLE
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

_WITH_LINE_EDITOR = ("bash", "zsh", "fish")
_SHELLS = (*_WITH_LINE_EDITOR, "sh", "dash", "ash", "ksh", "mksh")
_STARTS_WITHIN = 5.0
_SIGNS = "$#%>❯"
# Ends in a word, has words after the prompt's sign, or continues a command of an earlier line.
_BEGUN = re.compile(rf"\w$|[{_SIGNS}] +\S(?:.*[^\s{_SIGNS}])? *$|^[a-z ]*> $")


def is_idle(server: Server, pane: str) -> bool:
    cursor = shells.cursor(server, pane)
    if cursor is None or not cursor.line.strip() or _BEGUN.search(cursor.line):
        return False
    try:
        return _reads(psutil.Process(cursor.pid), cursor.tty)
    except (termios.error, *UNREADABLE):
        return False


def becomes_idle(server: Server, pane: str, pid: int) -> bool:
    """Waits for a shell that tmux-resurrect has just made to finish its start-up files."""
    try:
        process = psutil.Process(pid)
        deadline = process.create_time() + _STARTS_WITHIN if _name(process) in _SHELLS else 0
    except UNREADABLE:
        return False
    while not (found := is_idle(server, pane)) and time.time() < deadline:
        time.sleep(0.05)
    return found


def _reads(process: psutil.Process, tty: str) -> bool:
    """Whether it is an interactive shell that waits for a command."""
    name, arguments = _name(process), process.cmdline()[1:]
    if name not in _SHELLS:
        return False
    running = [
        child
        for child in process.children()
        if os.getsid(child.pid) == os.getsid(process.pid)  # not a prompt's own daemon
        and child.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    ]
    if arguments[:1] == ["-c"]:  # how tmux starts a default-command
        return len(running) == 1 and _reads(running[0], tty)
    has_script = not all(word.startswith("-") for word in arguments)
    if running or has_script or process.status() != psutil.STATUS_SLEEPING:
        return False
    return name not in _WITH_LINE_EDITOR or _is_raw(tty)


def _name(process: psutil.Process) -> str:
    return os.path.basename("".join(process.cmdline()[:1])).lstrip("-")


def _is_raw(tty: str) -> bool:
    """A line editor takes keys one by one. The `read` of a script or a function does not."""
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return not termios.tcgetattr(descriptor)[3] & termios.ICANON
    finally:
        os.close(descriptor)

"""Whether a pane is at a shell's empty prompt. In doubt it is not, which only costs a window."""

import os
import re
import termios
import time

import psutil

from tmux_lookout.system.confinement import program_name
from tmux_lookout.system.processes import UNREADABLE
from tmux_lookout.tmux import panes
from tmux_lookout.tmux.server import Server, TmuxError

_WITH_LINE_EDITOR = ("bash", "zsh", "fish")
_SHELLS = (*_WITH_LINE_EDITOR, "sh", "dash", "ash", "ksh", "mksh")
_STARTS_WITHIN = 5.0
_SIGNS = "$#%>❯"
# Ends in a word, has words after the prompt's sign, or continues a command of an earlier line.
_BEGUN = re.compile(rf"\w$|[{_SIGNS}] +\S(?:.*[^\s{_SIGNS}])? *$|^[a-z ]*> $")
_QUESTION = re.compile(r"(?:[?:]|\w/\w+[])]) *$")


def is_idle(server: Server, pane: str) -> bool:
    try:
        view = panes.view(server, pane)
        line = "".join(view.lines[view.cursor_y :][:1]).ljust(view.cursor_x)[: view.cursor_x]
        is_empty_prompt = line.strip() and not (_BEGUN.search(line) or _QUESTION.search(line))
        if view.obstacle or view.on_alternate_screen or not is_empty_prompt:
            return False
        return _reads(psutil.Process(view.pid), view.tty, line)
    except (TmuxError, ValueError, termios.error, *UNREADABLE):
        return False


def becomes_idle(server: Server, pane: str, pid: int) -> bool:
    """Waits for a shell that tmux-resurrect has just made to finish its start-up files."""
    try:
        process = psutil.Process(pid)
        is_shell = program_name(process.cmdline()) in _SHELLS
        deadline = process.create_time() + _STARTS_WITHIN if is_shell else 0
    except UNREADABLE:
        return False
    while not (found := is_idle(server, pane)) and time.time() < deadline:
        time.sleep(0.05)
    return found


def _reads(process: psutil.Process, tty: str, line: str) -> bool:
    """Whether it is an interactive shell that waits for a command."""
    name, arguments = program_name(process.cmdline()), process.cmdline()[1:]
    if name not in _SHELLS:
        return False
    running = [
        child
        for child in process.children()
        if os.getsid(child.pid) == os.getsid(process.pid)  # not a prompt's own daemon
        and child.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    ]
    if arguments[:1] == ["-c"]:  # how tmux starts a default-command
        return len(running) == 1 and _reads(running[0], tty, line)
    has_script = not all(word.startswith("-") for word in arguments)
    if running or has_script or process.status() != psutil.STATUS_SLEEPING:
        return False
    is_plain = name not in _WITH_LINE_EDITOR
    return _edits_a_line(tty) or (is_plain and _reads_a_whole_line(process.pid, line))


def _edits_a_line(tty: str) -> bool:
    """Like a `read` of one key, a line editor turns line mode off. It also takes over special keys."""
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        inputs, _, _, modes, _, _, keys = termios.tcgetattr(descriptor)
    finally:
        os.close(descriptor)
    has_usual_keys = (
        inputs & termios.ICRNL and modes & termios.ISIG and keys[termios.VLNEXT] == b"\x16"
    )
    return not (modes & termios.ICANON or has_usual_keys)


def _reads_a_whole_line(pid: int, line: str) -> bool:
    """At its prompt, a plain sh asks for a bufferful. Its `read` asks for one byte at a time."""
    try:
        with open(f"/proc/{pid}/syscall") as file:
            _call, descriptor, _buffer, size = file.read().split()[:4]
    except (OSError, ValueError):  # many systems do not show it
        return line in ("$ ", "# ")
    return descriptor == "0x0" and size != "0x1"

"""Whether a pane is at a shell's empty prompt. In doubt it is not, which only costs a window."""

import os
import re
import termios
import time

import psutil

from tmux_lookout.tmux.server import Server, TmuxError

_WITH_LINE_EDITOR = ("bash", "zsh", "fish")
_SHELLS = (*_WITH_LINE_EDITOR, "sh", "dash", "ash", "ksh", "mksh")
_STARTS_WITHIN = 5.0
_OBSTACLES = "#{pane_dead}#{pane_in_mode}#{pane_input_off}#{pane_synchronized}#{alternate_on}"
_ABOUT = "#{pane_pid} #{pane_tty} " + _OBSTACLES + " #{cursor_x} #{cursor_y}"
_SIGNS = "$#%>❯"
# Ends in a word, has words after the prompt's sign, or continues a command of an earlier line.
_BEGUN = re.compile(rf"\w$|[{_SIGNS}] +\S(?:.*[^\s{_SIGNS}])? *$|^[a-z ]*> $")


def is_idle(server: Server, pane: str) -> bool:
    try:
        (about,), screen = server.ask(("display", "-pt", pane, _ABOUT), ("capturep", "-pt", pane))
        pid, tty, obstacles, column, row = about.split()
        line = "".join(screen[int(row) : int(row) + 1]).ljust(int(column))[: int(column)]
        is_empty_prompt = bool(line.strip()) and not _BEGUN.search(line)
        return "1" not in obstacles and is_empty_prompt and _reads(psutil.Process(int(pid)), tty)
    except (TmuxError, ValueError, OSError, psutil.Error, termios.error):
        return False


def may_be_starting(pid: int) -> bool:
    """A shell that tmux-resurrect has just made needs a moment for its start-up files."""
    try:
        process = psutil.Process(pid)
        return _name(process) in _SHELLS and time.time() - process.create_time() < _STARTS_WITHIN
    except psutil.Error:
        return False


def type_line(server: Server, pane: str, line: str) -> None:
    """C-e C-u first, so that nothing unseen becomes part of the command. C-y brings it back."""
    server.run(
        ("send-keys", "-t", pane, "C-e", "C-u"),
        ("send-keys", "-t", pane, "-l", "--", line),
        ("send-keys", "-t", pane, "Enter"),
    )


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

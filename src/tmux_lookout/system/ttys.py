"""What a terminal device tells for a system call or two, where asking tmux takes a process."""

import os
import termios

from tmux_lookout.system.paths import stat_or_none

TIME_STEP = 8
"""Linux moves a terminal's times only once in each span of this many seconds."""


def may_have_output(tty: str, since: float) -> bool:
    return (info := stat_or_none(tty)) is None or since < _end_of_step(info.st_mtime)


def may_have_input(tty: str, since: float) -> bool:
    return (info := stat_or_none(tty)) is not None and since < _end_of_step(info.st_atime)


def is_raw(tty: str) -> bool:
    """Whether Ctrl-C is an ordinary key there: so for an agent or ssh, but not a shell or a pager."""
    try:
        with open(os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb", 0) as terminal:
            return not termios.tcgetattr(terminal)[3] & termios.ISIG
    except (OSError, termios.error):
        return False


def _end_of_step(moment: float) -> float:
    return (moment // TIME_STEP + 1) * TIME_STEP + 0.1

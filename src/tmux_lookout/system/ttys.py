"""What a terminal device's times tell for one system call, where asking tmux takes a process."""

from tmux_lookout.system.paths import stat_or_none

TIME_STEP = 8
"""Linux moves a terminal's times only once in each span of this many seconds."""


def may_have_output(tty: str, since: float) -> bool:
    return (info := stat_or_none(tty)) is None or since < _end_of_step(info.st_mtime)


def may_have_input(tty: str, since: float) -> bool:
    return (info := stat_or_none(tty)) is not None and since < _end_of_step(info.st_atime)


def _end_of_step(moment: float) -> float:
    return (moment // TIME_STEP + 1) * TIME_STEP + 0.1

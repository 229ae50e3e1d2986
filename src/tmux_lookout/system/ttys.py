"""What a pane's terminal device tells for one system call, where asking tmux takes a process."""

import os


def may_have_output(tty: str, since: float) -> bool:
    """Whether the pane may have been written to. Linux moves a terminal's times once in 8 s."""
    try:
        written_at = int(os.stat(tty).st_mtime)
    except OSError:
        return True
    return since < (written_at | 7) + 1.1

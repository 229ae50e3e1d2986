"""`python -m rig.leftovers COMMAND...` runs it, then names and kills any process that it left.

Only on Linux can it see those that have lost their parent, as a tmux server has.
"""

import contextlib
import ctypes
import os
import signal
import sys

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_TIME_TO_END = 3


def run(command):
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and ends first
    pid = os.posix_spawn(
        command[0], command, os.environ, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ]
    )
    while (ended := os.wait())[0] != pid:
        pass
    _, left = psutil.wait_procs(psutil.Process().children(recursive=True), _TIME_TO_END)
    for process in left:
        with contextlib.suppress(psutil.Error):
            print("Left behind, and now killed:", *process.cmdline(), file=sys.stderr)
            process.kill()
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))

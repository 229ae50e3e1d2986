import os
import time

import psutil

from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.system import processes


def test_on_macos_a_start_time_still_matches_after_the_clock_is_set(monkeypatch):
    real_start = psutil.Process().create_time()

    class Shifted(psutil.Process):
        def create_time(self):
            return real_start + 40  # what psutil's adjust_proc_create_time makes of it

    class Mac:
        LINUX, MACOS, Process = False, True, Shifted

        def boot_time():
            return psutil.boot_time() - 40

    monkeypatch.setattr(processes, "psutil", Mac)
    file = PidFile(proc_start=time.asctime(time.gmtime(real_start)))
    assert file.is_of(processes.Process(os.getpid()))

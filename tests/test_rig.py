"""The tests' own machinery."""

import sys
from pathlib import Path

import psutil
import pytest

from rig import until
from tmux_lookout.system.processes import live

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("words", [("list", "--json"), ("list", "--jsno"), ("show", "né")], ids=str)
def test_a_forked_command_does_what_the_real_one_does(tmux, words):
    tmux.agent("api", "waiting")
    assert tmux.forker.can_run(list(words), tmux.env)
    forked, real = tmux.lookout(*words, check=False), tmux.run("lookout", *words, check=False)
    for part in ("returncode", "stdout", "stderr"):
        assert getattr(forked, part) == getattr(real, part)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux lets it adopt orphans")
def test_a_process_that_a_run_leaves_is_named_and_killed(box):
    script = "sleep 600 >/dev/null 2>&1 & echo $!; exit 3"
    command = (sys.executable, "-m", "rig.leftovers", "/bin/sh", "-c", script)
    done = box.run(*command, cwd=ROOT, check=False)
    assert (done.returncode, done.stderr) == (3, "Left behind, and now killed: sleep 600\n")
    until(lambda: not live(int(done.stdout)))

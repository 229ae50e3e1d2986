"""The scenarios' own machinery: a table of zeros means something only if it can count."""

import subprocess
import sys
from pathlib import Path

import pytest

from rig import until
from scenarios.shared.witness import Witness

ROOT = Path(__file__).parents[1]


def test_the_witness_counts_a_false_wait_and_a_wrong_detail(tmux):
    tmux.lookout("start")
    witness = Witness(tmux)
    agent = tmux.agent("api", "busy")
    agent.call("Bash", {"command": "a call that no scenario announced"})
    agent.wait()
    until(lambda: any(e["group"] == "waiting" and e["tool"] for e in witness.events()))
    assert witness.tally()[0] == [0, 0, 1, 1]


@pytest.mark.parametrize(("ci", "status", "outcome"), [("", 0, "skipped"), ("true", 1, "error")])
def test_without_npm_they_skip_except_in_ci(tmp_path, ci, status, outcome):
    scenario = "scenarios/claude/test_permission_dialog.py"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", scenario],
        cwd=ROOT,
        env={"PATH": str(tmp_path), "HOME": str(tmp_path), "CI": ci},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert "npm is not installed" in done.stdout
    assert outcome in done.stdout.splitlines()[-1]

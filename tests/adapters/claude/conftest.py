import os

import pytest

from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.adapters.claude.transcript import Transcript


@pytest.fixture
def agent(tmp_path):
    """Writes Claude Code's files for this very process."""
    return SimulatedAgent(tmp_path, os.getpid(), "api", "/home/dev/api", startedAt=1)


@pytest.fixture
def transcript(agent):
    return Transcript(agent.config_dir, agent.fields["sessionId"], agent.fields["cwd"])

import contextlib
import os

import pytest
from hypothesis import HealthCheck, settings

from rig import Sandbox
from rig.forking import Forker

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def forker():
    with contextlib.closing(Forker()) as started:
        yield started


@pytest.fixture(autouse=True)
def _quick_commands(forker, monkeypatch):
    monkeypatch.setattr(Sandbox, "forker", forker)


@pytest.fixture
def box(monkeypatch):
    """A throwaway home with no tmux server yet. Code run in this process lives there too."""
    with Sandbox() as sandbox:
        for name in os.environ:
            if not name.startswith(("PYTEST_", "LOOKOUT_TEST_")):
                monkeypatch.delenv(name)
        for name, value in sandbox.env.items():
            monkeypatch.setenv(name, value)
        yield sandbox
        assert "Traceback" not in sandbox.log(), sandbox.log()


@pytest.fixture
def tmux(box):
    """The same, with a stock tmux server."""
    return box.serve()


@pytest.fixture
def client(tmux):
    """A real client of that server, in pane %0, with the watcher running and alerts off."""
    tmux.tmux("set", "-g", "@lookout-alert", "off")
    tmux.lookout("start")
    return tmux.attach()

import pytest

from tests.adapters.gemini.world import World
from tmux_lookout.adapters.gemini.link import Link


@pytest.fixture
def world(tmp_path, monkeypatch):
    """Its processes stand for all that run on the machine."""
    world = World(tmp_path)
    monkeypatch.setattr(Link, "_scan", (float("inf"), world.processes))
    return world

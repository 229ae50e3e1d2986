"""Writes and draws what Claude Code would, for the demo, the tests and the benchmark."""

from tmux_lookout.adapters.claude.simulator.files import SimulatedAgent
from tmux_lookout.adapters.claude.simulator.scripted import ScriptedAgent

__all__ = ["ScriptedAgent", "SimulatedAgent"]

"""A private tmux server, a real client and a throwaway home, for tests, scenarios and benchmarks."""

from rig.sandbox import Sandbox
from rig.terminal import Terminal
from rig.waiting import until

__all__ = ["Sandbox", "Terminal", "until"]

"""The benchmark: `scripts/bench [SUITE...]`. Linux only. docs/speed.md has the figures."""

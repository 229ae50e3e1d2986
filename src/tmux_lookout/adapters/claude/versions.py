"""The versions of Claude Code that the scenarios run."""

TESTED: tuple[str, ...] = ("2.1.314", "2.1.358")

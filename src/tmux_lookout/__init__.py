"""See which Claude Code instance waits, for what and since when."""

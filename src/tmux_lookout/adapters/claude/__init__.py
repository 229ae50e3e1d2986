"""All that knows Claude Code: its files, its screen, and what they mean."""

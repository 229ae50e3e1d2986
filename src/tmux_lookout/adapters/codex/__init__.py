"""The adapter for Codex CLI. A pane holds only its front end; its threads run in a daemon."""

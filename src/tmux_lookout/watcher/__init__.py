"""The resident process of one tmux server."""

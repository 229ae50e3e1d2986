"""All that knows tmux."""

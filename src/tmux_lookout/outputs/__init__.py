"""Where the picture goes besides tmux."""

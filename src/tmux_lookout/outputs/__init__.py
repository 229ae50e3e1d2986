"""Where records go: tmux's status line and borders, state files, tables and alerts."""

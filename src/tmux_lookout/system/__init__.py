"""Files, processes and text. Nothing here knows tmux or any agent."""

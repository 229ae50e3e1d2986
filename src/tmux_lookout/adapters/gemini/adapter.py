"""Gemini CLI, as the core sees it."""

from tmux_lookout.adapters.gemini.launch import is_agent
from tmux_lookout.adapters.shared.by_process import by_process

ADAPTER = by_process(
    "gemini",
    name="Gemini CLI",
    tested=("0.72.0",),
    is_agent=is_agent,
    title="^(◇  Ready|✦  |✋  Action Required|⏲  Working|Gemini CLI [(])",
)

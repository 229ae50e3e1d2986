"""Claude Code, as the rest of lookout knows it."""

from tmux_lookout.adapters.base import Adapter
from tmux_lookout.adapters.claude.answering import ClaudeAnswering
from tmux_lookout.adapters.claude.resuming import ClaudeResuming

ADAPTER = Adapter(program="claude", answering=ClaudeAnswering(), resuming=ClaudeResuming())

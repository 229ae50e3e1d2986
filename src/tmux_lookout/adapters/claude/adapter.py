"""Claude Code, as the rest of lookout knows it."""

from tmux_lookout.adapters.base import Adapter
from tmux_lookout.adapters.claude import folders, jobs, versions
from tmux_lookout.adapters.claude.answering import ClaudeAnswering
from tmux_lookout.adapters.claude.launch import TITLES
from tmux_lookout.adapters.claude.resuming import ClaudeResuming
from tmux_lookout.adapters.claude.source import ClaudeSource

ADAPTER = Adapter(
    program="claude",
    tested=versions.TESTED,
    source=ClaudeSource,
    folder_variable=folders.VARIABLE,
    title=f"^({'|'.join(TITLES)}) |{jobs.LIST_TITLE}$",
    answering=ClaudeAnswering,
    resuming=ClaudeResuming,
    attach_command=jobs.attach_command,
)

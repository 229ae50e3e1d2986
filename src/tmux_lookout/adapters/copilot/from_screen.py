"""The state of a Copilot whose files are out of reach, as in a sandbox with a home of its own."""

import re

from tmux_lookout.adapters.base import Status
from tmux_lookout.adapters.copilot.screen import Prompt
from tmux_lookout.adapters.shared.session import Memory
from tmux_lookout.model.record import Group, State, usual_group

_AT_WORK = re.compile(r"\besc (esc )?(interrupt|edit|stop)")
_ENTRY = re.compile("^ ([●✗❯]) (.*)", re.MULTILINE)


def status(prompt: Prompt | None, before: Memory, now: float) -> Status:
    """For a screen with no dialog. A menu or another tab hides the prompt, and changes nothing."""
    if prompt is None:
        state = State.UNKNOWN if before.state in (None, State.STARTING) else before.state
        return Status(state or State.UNKNOWN, finished_at=before.finished_at)
    if _AT_WORK.search(prompt.footer):
        return Status(State.GENERATING)
    mark, words = (_ENTRY.findall("\n".join(prompt.above)) or [("", "")])[-1]
    if mark == "✗":
        return Status(State.FAILED, reason="other")
    if (
        mark != "●"
        or words.startswith("Operation cancelled")
        or before.state is State.AWAITING_TRUST
    ):
        return Status(State.IDLE_REPL)
    was_in_turn = usual_group(before.state or State.UNKNOWN) in (Group.WORKING, Group.WAITING)
    return Status(State.IDLE_REPL, finished_at=now if was_in_turn else before.finished_at)

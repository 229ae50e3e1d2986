"""Decides which conversations come back, and with what command."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tmux_lookout.adapters.claude import flags, folders
from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.errors import LookoutError
from tmux_lookout.restore import running, store
from tmux_lookout.restore.store import Conversation

_EXITS_WITHIN = 3.0


class Report(NamedTuple):
    line: str
    is_failure: bool = False


Tell = Callable[[Report], None]


class Resume(NamedTuple):
    conversation: Conversation
    mode: str
    command: list[str]
    """For `env`."""


class NothingSaid(Exception):
    """Claude Code writes no transcript before the first prompt."""


def title(conversation: Conversation) -> str:
    return f"{conversation.name} ({conversation.session_id})"


def remembered(tell: Tell, *, dry_run: bool) -> list[Conversation]:
    """Those of every server, in the order of their panes."""
    for path in store.set_aside_paths():
        tell(Report(f"{path} could not be read and was set aside: delete it when done with it"))
    found = []
    for path in store.stored_paths():
        try:
            found.append(store.read(path))
        except store.Newer as error:
            tell(Report(f"{path} {error}: upgrade lookout", True))
        except store.Unusable as error:
            aside = None if dry_run else store.set_aside_if_damaged(path)
            where = f", and is set aside as {os.path.basename(aside)}" if aside else ""
            tell(Report(f"{path} {error}{where}: find its conversation with claude --resume", True))
    return sorted(filter(None, found), key=lambda each: (len(each.target), each.target))


def ended(conversations: list[Conversation], server: str | None, tell: Tell) -> list[Conversation]:
    """Those that neither run nor were closed. `server` is the identity of the one that runs now."""
    # Just after a kill-server, they are still on their way out.
    deadline = time.monotonic() + _EXITS_WITHIN
    for conversation in (each for each in conversations if each.server != server):
        while running.still_runs(conversation) and time.monotonic() < deadline:
            time.sleep(0.05)
    open_now = running.open_or_opening(conversations)
    found = []
    for conversation in conversations:
        if conversation.session_id in open_now:
            if conversation.server != server:
                tell(Report(f"{title(conversation)} is running already"))
        elif conversation.server != server or _has_crashed(conversation):
            found.append(conversation)
    return found


def resume_of(conversation: Conversation) -> Resume:
    """Raises NothingSaid, or LookoutError with the reason why it cannot come back as it was."""
    session_id, cwd = conversation.session_id, conversation.cwd
    # Read only now: Claude Code notes a mode that Shift-Tab chose as it exits.
    activity = Transcript(Path(conversation.config_dir), session_id, cwd).read()
    if activity is None and not conversation.prompted:
        raise NothingSaid
    if not os.path.isdir(cwd):
        raise LookoutError(f"its folder {cwd} is missing")
    if activity is None:
        raise LookoutError(f"its transcript is missing from {conversation.config_dir}")
    mode, words = flags.for_resume(conversation.flags, activity.permission_mode, cwd)
    config = folders.env_words(conversation.config_dir)
    if conversation.config_variable:
        config = [f"CLAUDE_CONFIG_DIR={conversation.config_variable}"]
    return Resume(conversation, mode, [*config, "claude", "--resume", session_id, *words])


def _has_crashed(conversation: Conversation) -> bool:
    sessions = folders.sessions(conversation.config_dir)
    return os.path.exists(os.path.join(sessions, f"{conversation.pid}.json"))

"""Resuming Claude Code's conversations."""

import contextlib
import itertools
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tmux_lookout.adapters.claude import flags, folders, pidfile
from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.adapters.resuming import NothingSaid, PastSession, Resumption
from tmux_lookout.errors import LookoutError
from tmux_lookout.system.processes import UNREADABLE, Condition, Process


class ClaudeResuming:
    """See `adapters.resuming.Resuming`."""

    program_folders: Sequence[str] = folders.usual_program_folders()

    def worth_keeping(
        self, command: Sequence[str], environment: Mapping[str, str]
    ) -> tuple[tuple[str, ...] | None, str | None]:
        named = environment.get("CLAUDE_CONFIG_DIR", "")
        is_usable = os.path.isabs(named) and named.isprintable()
        return flags.worth_remembering(command), named if is_usable else None

    def open_now(self, sessions: Collection[PastSession]) -> Mapping[int, str | None]:
        found = {}
        for config_dir in folders.candidates(each.config_dir for each in sessions):
            for path in Path(folders.sessions(config_dir)).glob("*.json"):
                with contextlib.suppress(pidfile.Unreadable, *UNREADABLE):
                    if pid := pidfile.pid_of(path.name):
                        file, process = pidfile.read(path), Process(pid)
                        if file.is_of(process) and process.condition() is not Condition.DEAD:
                            found[pid] = file.session_id
        return found

    def resumed_by(self, command: Sequence[str]) -> Collection[str]:
        return [value for flag, value in itertools.pairwise(command) if flag in ("--resume", "-r")]

    def was_killed(self, session: PastSession) -> bool:
        return os.path.exists(pidfile.path_of(session.config_dir, session.pid))

    def resumption(self, session: PastSession) -> Resumption:
        # Read only now: Claude Code notes a mode that Shift-Tab chose as it exits.
        activity = Transcript(Path(session.config_dir), session.session_id, session.cwd).read()
        if activity is None and not session.prompted:
            raise NothingSaid
        if activity is None:
            raise LookoutError(f"its transcript is missing from {session.config_dir}")
        mode, words = flags.for_resume(session.flags, activity.permission_mode, session.cwd)
        config = folders.env_words(session.config_dir)
        if session.config_variable:
            config = [f"CLAUDE_CONFIG_DIR={session.config_variable}"]
        return Resumption(mode, [*config, "claude", "--resume", session.session_id, *words])

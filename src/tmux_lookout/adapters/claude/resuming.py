"""Resuming Claude Code's conversations."""

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tmux_lookout.adapters.claude import flags, folders, pidfile
from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.adapters.resuming import Kept, NothingSaid, PastSession, Resumption
from tmux_lookout.errors import LookoutError
from tmux_lookout.system.files import open_regular
from tmux_lookout.system.processes import UNREADABLE

_VARIABLES = re.compile(
    r"""ANTHROPIC_(?!.*MODEL|LOG$|BETAS$).* | CLAUDE_(SECURESTORAGE_CONFIG_DIR|ENV_FILE)
    | CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|GATEWAY|MANTLE|ANTHROPIC_.*) | .*OAUTH.* | SKIP_.*_AUTH
        | API_(KEY_FILE_DESCRIPTOR|BASE_URL) | CLIENT_(CERT|KEY) | ORGANIZATION_UUID
        | RESTRICTED | RESTRICT_PERSONAL_CONFIG | SAFE_MODE | SIMPLE | PLAN_MODE_REQUIRED
        | SHELL_PREFIX | PROCESS_WRAPPER | SUBPROCESS_ENV_SCRUB | MANAGED_SETTINGS_PATH)
    | AWS_(PROFILE|(DEFAULT_)?REGION|ACCESS_KEY_ID|ROLE_ARN|BEARER_TOKEN_.*|ENDPOINT_URL.*|.*_FILE)
    | GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT) | GCLOUD_PROJECT | CLOUDSDK_CONFIG
    | CLOUD_ML_REGION | VERTEX_REGION_.* | AZURE_(CLIENT_ID|TENANT_ID|CONFIG_DIR)""",
    re.VERBOSE,
)
_TAIL_BYTES = 256 * 1024
_CONTINUED = re.compile(
    rb'^{"type":"continued-in".*"continuedInSessionId":"(\w[\w-]*)"', re.MULTILINE
)


class ClaudeResuming:
    """See `adapters.resuming.Resuming`."""

    def program_folders(self) -> Sequence[str]:
        return folders.usual_program_folders()

    def worth_keeping(self, command: Sequence[str], environment: Mapping[str, str]) -> Kept:
        named = environment.get(folders.VARIABLE, "")
        is_usable = os.path.isabs(named) and named.isprintable()
        words, doubts = flags.worth_remembering(command)
        return Kept(words, named if is_usable else None, doubts)

    def variables(self, environment: Mapping[str, str], cwd: str) -> Mapping[str, str]:
        found = {name: value for name, value in environment.items() if _VARIABLES.fullmatch(name)}
        if named := environment.get(folders.VARIABLE):
            found[folders.VARIABLE] = os.path.realpath(os.path.join(cwd, os.path.expanduser(named)))
        return found

    def open_now(self, sessions: Collection[PastSession]) -> Collection[tuple[int, str | None]]:
        found = []
        for config_dir in folders.candidates(each.config_dir for each in sessions):
            for path in Path(folders.sessions(config_dir)).glob("*.json"):
                with contextlib.suppress(pidfile.Unreadable, *UNREADABLE):
                    if pid := pidfile.pid_of(path.name):
                        file = pidfile.read(path)
                        if process := file.writer(pid):
                            found.append((process.pid, file.session_id))
        for each in sessions:
            jobs = _parked_as(each)
            found += [(pid, each.session_id) for pid, session_id in found if session_id in jobs]
        return found

    def resumed_by(self, command: Sequence[str]) -> Collection[str]:
        words = (part for word in command for part in word.split("=", 1))
        return [value for flag, value in itertools.pairwise(words) if flag in ("--resume", "-r")]

    def was_killed(self, session: PastSession) -> bool:
        # The pid file may have been swept up since. A turn ends with the one row, a run with the other.
        tail = _tail(session.config_dir, session.session_id)
        lacks_exit = tail.rfind(b'\n{"type":"last-prompt"') > tail.rfind(b'\n{"type":"cost-state"')
        return lacks_exit or os.path.exists(pidfile.path_of(session.config_dir, session.pid))

    def resumption(self, session: PastSession) -> Resumption:
        jobs = _parked_as(session)
        # A job has no transcript of its own before its first prompt.
        written = (job for job in reversed(jobs) if _tail(session.config_dir, job))
        session_id = next(written, session.session_id)
        activity = Transcript(Path(session.config_dir), session_id, session.cwd).read()
        if activity is None and not session.prompted:
            raise NothingSaid
        if activity is None:
            raise LookoutError(f"its transcript is missing from {session.config_dir}")
        # A mode that Shift-Tab chose is written down only with the next turn, or at an orderly exit.
        note = "it was killed" if self.was_killed(session) else ""
        note = "it was in the background" if jobs else note
        last_mode = flags.STRICTEST if note else activity.context.mode
        mode, words, doubts = flags.for_resume(session.flags, last_mode, session.cwd)
        environment = folders.env_words(session.config_dir)
        if session.config_variable:
            environment = [f"{folders.VARIABLE}={session.config_variable}"]
        note = note and f"{note}, so its last mode is not known"
        return Resumption(
            environment, ["claude", "--resume", session_id], words, mode, doubts, note
        )


def _parked_as(session: PastSession) -> list[str]:
    """The session ids of the background jobs that went on with it, each after the one before."""
    chain = [session.session_id]
    while True:
        since_last_prompt = _tail(session.config_dir, chain[-1]).rpartition(b'"type":"user"')[2]
        moves = _CONTINUED.findall(since_last_prompt)
        if not moves or moves[-1].decode() in chain:
            return chain[1:]
        chain.append(moves[-1].decode())


def _tail(config_dir: str, session_id: str) -> bytes:
    """The end of a transcript. Empty if there is none."""
    for path in Path(folders.projects(config_dir)).glob(f"*/{session_id}.jsonl"):
        with contextlib.suppress(OSError), open_regular(path) as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            return file.read(_TAIL_BYTES)
    return b""

"""Resumes a thread. Codex gives it the permissions that it last had, whatever the flags were."""

import re

from tmux_lookout.adapters.codex import arguments
from tmux_lookout.adapters.codex.rollout import FULL_ACCESS, READ_ONLY, WORKSPACE_WRITE
from tmux_lookout.adapters.codex.threads import Thread, rollout_path
from tmux_lookout.adapters.resuming import PastSession, Resumption
from tmux_lookout.adapters.shared.flags import Flag
from tmux_lookout.adapters.shared.resuming import ResumeByFlags

_GIVES_FREEDOM = re.compile(
    r"""danger-full-access | approval_policy\W+never | approvals_reviewer\W+(?!user)\w
    | network_access\W+true | writable_roots(?!\s*=\s*\[\s*\])
    | trust_level\W+trusted | web_search\W+live""",
    re.VERBOSE,
)


class CodexResuming(ResumeByFlags):
    carried = arguments.CARRIED
    dropped = arguments.DROPPED
    resume_words = ("resume",)
    folder_variable = "CODEX_HOME"
    compared = r"""OPENAI_\w+ | AZURE_OPENAI_\w+ | CODEX_(API_KEY|ACCESS_TOKEN|SQLITE_HOME|OSS_\w+)
        | CODEX_EXEC_SERVER_URL | (?i:(https?|all|no)_proxy)"""

    def command(self, session_id: str) -> list[str]:
        return ["codex", "resume", session_id]

    def is_stored(self, session: PastSession) -> bool:
        return rollout_path(session.config_dir, session.session_id) is not None

    def gives_freedom(self, flag: Flag) -> bool:
        return _GIVES_FREEDOM.search(flag.value) is not None

    def resumption(self, session: PastSession) -> Resumption:
        how = super().resumption(session)
        path = rollout_path(session.config_dir, session.session_id) or ""
        settings = Thread(session.session_id, path).follow().rollout.settings
        if settings is None:
            flags = [*how.flags, "--sandbox", READ_ONLY, "--ask-for-approval", "on-request"]
            return how._replace(flags=flags, mode=READ_ONLY, note="its mode could not be read")
        flags, mode, note = [*how.flags], settings.sandbox or "its own", ""
        if settings.sandbox == FULL_ACCESS:
            mode, note = WORKSPACE_WRITE, "it had full access"
        if settings.sandbox:  # or else a profile, or a `-c` that it has outgrown, would decide
            flags += ["--sandbox", mode]
        if settings.never_asks:
            flags += ["--ask-for-approval", "on-request"]
        # No flag turns this off again.
        doubts = ["it let a model approve its requests, and would again"] * settings.reviews_itself
        return how._replace(flags=flags, mode=mode, note=note, doubts=[*how.doubts, *doubts])


RESUMING = CodexResuming

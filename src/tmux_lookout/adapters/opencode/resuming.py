"""How to resume a conversation of opencode."""

import os
from collections.abc import Sequence

from tmux_lookout.adapters.opencode import command_line
from tmux_lookout.adapters.resuming import PastSession, Resumption
from tmux_lookout.adapters.shared.flags import parse
from tmux_lookout.adapters.shared.resuming import ResumeByFlags
from tmux_lookout.system.files import is_plain_name

_NO_AGENT = ("auto", "compaction")


class OpencodeResuming(ResumeByFlags):
    carried = command_line.CARRIED
    dropped = command_line.DROPPED
    resume_words = ("-s", "--session")
    folder_variable = "XDG_DATA_HOME"
    compared = r"""XDG_CONFIG_HOME | OPENCODE_(CONFIG\w*|PERMISSION|DB|PURE|AUTH_CONTENT|DISABLE_\w+)
        | \w+_(API_KEY|BASE_URL) | AWS_(PROFILE|REGION|ACCESS_KEY_ID) | (?i:https?_proxy)
        | GOOGLE_(CLOUD_PROJECT|APPLICATION_CREDENTIALS) | AZURE_RESOURCE_NAME"""

    def command(self, session_id: str) -> list[str]:
        return ["opencode", "--session", session_id]

    def is_stored(self, session: PastSession) -> bool:
        """Its database may be closed, and is then not read."""
        return session.prompted and os.path.isdir(session.config_dir)

    def resumption(self, session: PastSession) -> Resumption:
        """It gets the agent of its last turn, such as `plan`, which Tab may have chosen."""
        how, agent = super().resumption(session), session.mode or ""
        if agent in _NO_AGENT or not is_plain_name(agent):
            return how
        others = (flag for flag in parse(how.flags, self.carried) if flag.name != "--agent")
        flags = [word for flag in others for word in flag.words]
        return how._replace(flags=[*flags, "--agent", agent], mode=agent)

    def program_folders(self) -> Sequence[str]:
        return (os.path.expanduser("~/.opencode/bin"),)


RESUMING = OpencodeResuming

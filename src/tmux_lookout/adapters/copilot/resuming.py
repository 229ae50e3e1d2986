"""Copilot's flags and variables, for `lookout restore`."""

import os

from tmux_lookout.adapters.copilot.events import Events
from tmux_lookout.adapters.copilot.store import events_file, was_left_open
from tmux_lookout.adapters.resuming import PastSession, Resumption
from tmux_lookout.adapters.shared.flags import Takes, table
from tmux_lookout.adapters.shared.resuming import ResumeByFlags
from tmux_lookout.errors import LookoutError
from tmux_lookout.system.files import is_plain_name, open_regular

_SETTINGS = (b'"session.start"', b'"session.mode_changed"', b'"session.permissions_changed"')


class CopilotResuming(ResumeByFlags):
    carried = table(
        {
            Takes.NOTHING: """--disallow-temp-dir --disable-builtin-mcps --disable-client-telemetry
                --no-custom-instructions --no-auto-update --no-ask-user --no-remote
                --no-remote-export --experimental --no-experimental --no-bash-env --no-color
                --no-mouse --plain-diff --screen-reader --no-eager-powershell-resolution""",
            Takes.ONE: """--model --reasoning-effort --context --auto-tier --agent --log-dir
                --log-level --stream --disable-mcp-server --enable-mcp-server --plugin-dir
                --additional-mcp-config --max-ai-credits --max-autopilot-continues""",
            Takes.MAYBE_ONE: "--mouse --bash-env",
            Takes.SEVERAL: "--deny-tool --deny-url --available-tools --excluded-tools "
            "--secret-env-vars",
        }
    )
    dropped = table(
        {
            Takes.NOTHING: """--allow-all --yolo --allow-all-tools --allow-all-paths --allow-all-urls
                --allow-all-mcp-server-instructions --autopilot --assisted-approval --remote
                --remote-export --enable-all-github-mcp-tools --plan --continue --fleet --banner""",
            Takes.ONE: """-i --interactive -n --name -C --session-id --mode --add-dir
                --add-github-mcp-tool --add-github-mcp-toolset --mcp-github-auth --dynamic-retrieval""",
            Takes.MAYBE_ONE: "-r --resume",
            Takes.SEVERAL: "--allow-tool --allow-url",
        }
    )
    resume_words = ("--resume", "-r", "--session-id")
    folder_variable = "COPILOT_HOME"
    compared = r"""COPILOT_(ALLOW_ALL|ASSISTED_APPROVAL|OFFLINE|GH_HOST|GITHUB_TOKEN|PROVIDER_\w+)
        | GH_(HOST|TOKEN|CONFIG_DIR) | GITHUB_TOKEN"""

    def command(self, session_id: str) -> list[str]:
        return ["copilot", f"--resume={session_id}"]

    def is_stored(self, session: PastSession) -> bool:
        path = events_file(session.config_dir, session.session_id)
        return is_plain_name(session.session_id) and os.path.isfile(path)

    def was_killed(self, session: PastSession) -> bool:
        return was_left_open(session.config_dir, session.session_id, session.pid)

    def resumption(self, session: PastSession) -> Resumption:
        """Copilot takes up the session's last modes again, even those that came from a flag."""
        how, events = super().resumption(session), Events()
        try:
            with open_regular(events_file(session.config_dir, session.session_id)) as file:
                for line in file:
                    if any(setting in line[:100] for setting in _SETTINGS):
                        events.take(line, 0.0)
        except OSError as error:
            raise LookoutError(f"its conversation cannot be read: {error}") from error
        mode, flags, doubts = events.permissions or "unknown", how.flags, [*how.doubts]
        if mode != "manual":  # no flag takes that back
            doubts.append(f"Copilot would resume it with its permissions set to {mode}")
        elif events.mode == "plan":
            mode = "plan"
        if events.mode == "autopilot":
            flags = [*flags, "--mode=interactive"]
        return how._replace(flags=flags, mode=mode, doubts=doubts)


RESUMING = CopilotResuming

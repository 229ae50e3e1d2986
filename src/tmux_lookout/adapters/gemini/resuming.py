"""How to bring back a conversation of Gemini CLI."""

from tmux_lookout.adapters.gemini import launch, project
from tmux_lookout.adapters.resuming import PastSession, Resumption
from tmux_lookout.adapters.shared import flags
from tmux_lookout.adapters.shared.flags import Flag
from tmux_lookout.adapters.shared.resuming import ResumeByFlags

_POLICIES = ("--policy", "--admin-policy")


class GeminiResuming(ResumeByFlags):
    carried = launch.CARRIED | launch.MODE
    dropped = launch.DROPPED
    resume_words = ("--resume", "-r")
    folder_variable = "GEMINI_CLI_HOME"
    compared = r"""
        GEMINI_API_KEY\w* | GOOGLE_\w+ | CODE_ASSIST_\w+ | GEMINI_DEFAULT_AUTH_TYPE
        | GEMINI_CLI_(?:CUSTOM_HEADERS|USE_COMPUTE_ADC|TRUST\w+|SYSTEM_\w+_PATH)
        | GEMINI_RESTRICTED_MODE | GEMINI_SYSTEM_MD | GEMINI_SANDBOX\w* | SANDBOX\w* | SEATBELT_PROFILE
        | (?i:https?_proxy)
    """

    def command(self, session_id: str) -> list[str]:
        return ["gemini", "--resume", session_id]

    def is_stored(self, session: PastSession) -> bool:
        """The program resumes only a file that has both its first row and a prompt."""
        folder = project.folder_of(session.config_dir, session.cwd)
        chats = project.Project(folder, 0).chats(session.session_id) if folder else {}
        return session.prompted and any(each.id == session.session_id for each in chats.values())

    def gives_freedom(self, flag: Flag) -> bool:
        is_sandbox_off = flag.name == "--sandbox" and flag.value == "false"
        return is_sandbox_off or flag.name in (*launch.MODE, *_POLICIES)

    def resumption(self, session: PastSession) -> Resumption:
        """The mode is always named, since the settings may start it in a freer one."""
        given = [*flags.parse(session.flags or (), self._known)]
        started_in = next((flag.value for flag in given if flag.name in launch.MODE), None)
        mode = "plan" if (session.mode or started_in) == "plan" else "default"
        how = super().resumption(session)
        doubts = [
            f"it ran with {flag.name}, which may give freedom or limit it"
            for flag in given
            if flag.name in _POLICIES
        ]
        words = [*how.flags, "--approval-mode", mode]
        return how._replace(flags=words, mode=mode, doubts=[*how.doubts, *doubts])


RESUMING = GeminiResuming

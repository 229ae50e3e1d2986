"""Claude Code's background jobs: what one waits for, and opening it in a pane."""

import os
import shutil
from pathlib import Path

from tmux_lookout.adapters.claude import folders
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry
from tmux_lookout.system.files import is_plain_name, read_field


def read_needs(config_dir: Path, job_id: str) -> str | None:
    """What the job says that it waits for, such as `approve Bash: git push origin main`."""
    if not is_plain_name(job_id):
        return None
    return read_field(config_dir / "jobs" / job_id / "state.json", "needs")


def attach_command(entry: Entry) -> list[str]:
    usual = folders.usual_program_folders()
    claude = shutil.which("claude", path=os.pathsep.join([os.environ.get("PATH", ""), *usual]))
    if claude is None:
        raise LookoutError("claude is not on the PATH: run lookout start from a shell that has it")
    if not entry.job_id or entry.job_id.startswith("-"):
        raise LookoutError("that job's id makes no sense: open it with claude agents")
    return [*folders.env_words(entry.config_dir), claude, "attach", entry.job_id]


def attached_by(command: list[str]) -> str | None:
    """The job id in `claude attach ID`. The program's name varies, so only the id is matched."""
    if "attach" in command[1:-1]:
        words = command[command.index("attach", 1) + 1 :]
        return next((word for word in words if len(word) >= 4 and word[0] != "-"), None)
    return None

"""Claude Code's background jobs: what one waits for, and opening it in a pane."""

import os
import shutil
from pathlib import Path

from tmux_lookout.adapters.base import Observation, Role, Status, View
from tmux_lookout.adapters.claude import folders
from tmux_lookout.adapters.claude.launch import NAMES, name_in
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry, State
from tmux_lookout.system.files import is_plain_name, read_field
from tmux_lookout.system.processes import Process

LIST_TITLE = "claude agents"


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


class JobViewer:
    """A `claude attach` or a `claude agents`, which writes no file of its own."""

    def __init__(self, process: Process) -> None:
        self.pid, self.process = process.pid, process

    def observe(self, view: View, now: float) -> Observation | None:
        command = self.process.command() or []
        if not (view.is_alive and is_viewer(command)):
            return None
        role = Role(is_agent=False, shows_job=shown_by(command, view.title))
        return Observation(status=Status(State.UNKNOWN), role=role, wants_titles=True)


def is_viewer(command: list[str]) -> bool:
    """`docker attach` has the same words, so the program has to have one of Claude Code's names."""
    is_claude = any(NAMES.fullmatch(os.path.basename(word)) for word in command[:2])
    is_list = "agents" in command[1:] and "--json" not in command
    return is_claude and (is_list or "attach" in command[1:-1])


def shown_by(command: list[str], title: str | None) -> tuple[str, ...]:
    """What may name the job that a viewer shows. One that is opened from the list sets the title."""
    if title and title.endswith(LIST_TITLE):
        return ()
    if "attach" not in command[1:-1]:
        return (name_in(title),) if title else ()
    return tuple(word for word in command[command.index("attach", 1) + 1 :] if word[:1] != "-")[:1]

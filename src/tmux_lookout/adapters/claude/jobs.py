"""A background job's `jobs/<id>/state.json`."""

from pathlib import Path

from tmux_lookout.system.files import is_plain_name, read_field


def read_needs(config_dir: Path, job_id: str) -> str | None:
    """What the job says that it waits for, such as `approve Bash: git push origin main`."""
    if not is_plain_name(job_id):
        return None
    return read_field(config_dir / "jobs" / job_id / "state.json", "needs")

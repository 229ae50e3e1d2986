"""Where our own files and sockets are. Light, because every command imports it."""

import os


def state_dir() -> str:
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.local/state")
    return os.path.join(base, "tmux-lookout")


def private_folder(folder: str) -> str:
    """Makes a folder in the state folder, if need be, and returns it."""
    if not os.path.isdir(folder):
        os.makedirs(state_dir(), mode=0o700, exist_ok=True)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def log_file() -> str:
    return os.path.join(state_dir(), "lookout.log")


def watchers_dir() -> str:
    return os.path.join(state_dir(), "watchers")


def watchers_listed_at() -> int | None:
    """Changes whenever a watcher comes, goes, or takes on or lets go of an agent."""
    return (info := stat_or_none(watchers_dir())) and info.st_mtime_ns


def stat_or_none(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def tmux_socket(path: str | None = None, name: str | None = None) -> str:
    """The socket that tmux itself would use, given its `-S` and `-L`."""
    if not path and not name:
        path = os.environ.get("TMUX", "").partition(",")[0]
    if not path:
        folder = os.environ.get("TMUX_TMPDIR", "")
        folder = folder if os.path.isdir(folder) else "/tmp"
        path = os.path.join(folder, f"tmux-{os.getuid()}", name or "default")
    return os.path.realpath(path)


def watcher_socket(tmux_socket: str) -> str:
    """Beside tmux's own, so that it is found from any environment and needs no disk space."""
    folder, name = os.path.split(tmux_socket)
    return os.path.join(folder, f".{name}.lookout")

"""Where our own files and sockets are. Light, because every command imports it."""

import os


def state_dir() -> str:
    base = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.local/state")
    return os.path.join(base, "tmux-lookout")


def log_file() -> str:
    return os.path.join(state_dir(), "lookout.log")


def watchers_dir() -> str:
    return os.path.join(state_dir(), "watchers")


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

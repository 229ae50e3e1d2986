"""Claude Code's config folders."""

import glob
import os
from collections.abc import Iterable

VARIABLE = "CLAUDE_CONFIG_DIR"


def candidates(more: Iterable[str] = ()) -> set[str]:
    """The default, its siblings, the one in our environment, and `more`. They need not exist yet.

    Links are resolved, and folders that share one `sessions` count once.
    """
    default = os.path.expanduser("~/.claude")
    siblings = sorted(filter(os.path.isdir, glob.glob(glob.escape(default) + "*")))
    named = [default, os.environ.get(VARIABLE, ""), *sorted(more), *siblings]
    by_sessions: dict[str, str] = {}
    for folder in filter(None, named):
        folder = os.path.realpath(os.path.expanduser(folder))
        by_sessions.setdefault(sessions(folder), folder)
    return set(by_sessions.values())


def sessions(config_dir: str) -> str:
    return os.path.realpath(os.path.join(config_dir, "sessions"))


def projects(config_dir: str) -> str:
    return os.path.realpath(os.path.join(config_dir, "projects"))


def env_words(config_dir: str | None) -> list[str]:
    """What `env` needs for Claude Code to use that folder. Naming the default would change it."""
    if config_dir in (None, os.path.realpath(os.path.expanduser("~/.claude"))):
        return ["-u", VARIABLE]
    return [f"{VARIABLE}={config_dir}"]


def usual_program_folders() -> list[str]:
    """Where Claude Code's installers put `claude`. tmux's PATH often lacks them."""
    return [os.path.expanduser(folder) for folder in ("~/.local/bin", "~/.claude/local")]

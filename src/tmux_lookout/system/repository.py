"""Which git repository and branch a folder is in, read from git's files."""

import os
from typing import NamedTuple

from tmux_lookout.system.files import open_regular

_BRANCH = "ref: refs/heads/"
_MAX_BYTES = 4096


class Checkout(NamedTuple):
    repo: str
    """The repository's name, the same in all its worktrees."""
    head: str


def checkout_of(folder: str) -> Checkout | None:
    if not folder.startswith("/") or "\0" in folder:
        return None
    while not os.access(dot_git := f"{folder}/.git", os.F_OK):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    # In a worktree or a submodule, `.git` is a file that names the real folder.
    link = _read(dot_git).removeprefix("gitdir: ")
    own = os.path.join(folder, link) if link else dot_git
    parent, name = os.path.split(os.path.normpath(os.path.join(own, _read(f"{own}/commondir"))))
    repo = os.path.basename(parent) if name in (".git", ".bare") else name.removesuffix(".git")
    return Checkout(repo, head) if (head := _read(f"{own}/HEAD")) else None


def branch_of(checkout: Checkout, otherwise: str | None) -> str | None:
    """None if it is on no branch. With reftables, `HEAD` does not say."""
    if not checkout.head.startswith(_BRANCH):
        return None
    branch = checkout.head.removeprefix(_BRANCH)
    return otherwise if branch == ".invalid" else branch


def _read(path: str) -> str:
    try:
        with open_regular(path) as file:
            return file.read(_MAX_BYTES).decode(errors="replace").partition("\0")[0].strip()
    except OSError:
        return ""

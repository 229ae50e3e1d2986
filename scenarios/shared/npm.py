"""Installs the programs that the scenarios run, each version in a folder of its own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

CACHE = (Path(__file__).parents[2] / ".cache").resolve()
# Found now, because a sandbox clears this process's PATH and the user's settings for npm.
NPM, NODE = shutil.which("npm"), shutil.which("node")
_ENVIRONMENT = dict(os.environ)


def install(program, package, version):
    """The path of the program, which is fetched on first use."""
    folder = CACHE / program / version
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            _npm("install", "--prefix", folder, "--no-audit", "--no-fund", f"{package}@{version}")
            (folder / "installed").touch()
    return folder / "node_modules" / ".bin" / program


def resolve(package, wanted):
    """The version that a tag such as `latest`, or a version, names. Raises LookupError for a range."""
    found = json.loads(_npm("view", "--json", f"{package}@{wanted}", "version") or "[]")
    found = [found] if isinstance(found, str) else found
    if len(found) != 1:
        raise LookupError(wanted)
    return found[0]


def _npm(*arguments):
    options = {"env": _ENVIRONMENT, "stdin": subprocess.DEVNULL, "text": True}
    return subprocess.check_output([NPM, *arguments], **options).strip()

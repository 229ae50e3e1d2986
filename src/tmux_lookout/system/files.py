"""Reads other programs' files without trusting them, and writes our own safely."""

import contextlib
import json
import os
import re
import stat
from io import BufferedReader
from pathlib import Path
from typing import Any

from tmux_lookout.system import paths

_PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}", re.ASCII)
_MAX_JSON_BYTES = 1024 * 1024


def is_plain_name(name: str) -> bool:
    """Whether an id from a pid file can be part of a path or a glob, and mean only itself."""
    return _PLAIN_NAME.fullmatch(name) is not None


def open_regular(path: str | Path) -> BufferedReader:
    """Raises OSError for anything but a regular file. A pipe does not hold it up."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return open(descriptor, "rb")


def read_json(path: str | Path) -> Any:
    """The value in a small file. None if it cannot be read."""
    try:
        with open_regular(path) as file:
            return json.loads(file.read(_MAX_JSON_BYTES))
    except (OSError, ValueError, RecursionError):
        return None


def read_field(path: str | Path, key: str) -> str | None:
    """One text from a small JSON object."""
    value = fields.get(key) if isinstance(fields := read_json(path), dict) else None
    return value if isinstance(value, str) and value else None


def write_atomically(path: str, data: bytes, *, durable: bool = False) -> None:
    """A reader finds the old content or the new. The file is private, and its folder is made."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.getpid()}.tmp")
    paths.private_folder(folder)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(data)
            if durable:  # or a power cut could leave the name with no content
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise


def remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)

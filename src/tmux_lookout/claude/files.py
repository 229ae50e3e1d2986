"""Opens Claude Code's files without trusting what they are."""

import json
import os
import re
import stat
from io import BufferedReader
from pathlib import Path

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


def read_field(path: str | Path, key: str) -> str | None:
    """One text from a small JSON object."""
    try:
        with open_regular(path) as file:
            fields = json.loads(file.read(_MAX_JSON_BYTES))
    except (OSError, ValueError, RecursionError):
        return None
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) and value else None

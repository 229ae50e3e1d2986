"""Tells one installation of the package from another, so that `start` can replace an old watcher."""

import os
import sys
import zlib
from pathlib import Path


def fingerprint() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    stamps = [(str(path), os.stat(path).st_mtime_ns) for path in files]
    return f"{zlib.crc32(repr((sys.prefix, stamps)).encode()):08x}"

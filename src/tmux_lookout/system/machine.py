"""Tells this machine from others that share the home folder."""

import functools
import hashlib
import os
import socket
from pathlib import Path

import psutil

from tmux_lookout.system import pid_namespaces


@functools.cache
def private_id() -> bytes:
    """The system's own id, which is never stored or shown. Empty if it has none."""
    if psutil.MACOS:
        import ctypes

        found, no_timeout = ctypes.create_string_buffer(16), ctypes.create_string_buffer(16)
        ctypes.CDLL(None).gethostuuid(found, no_timeout)
        return found.raw
    return _read("/etc/machine-id") or _read("/var/lib/dbus/machine-id")


def identity() -> str:
    """Stays over a reboot. Clones share an id, so the name counts too, unless the network gives it.

    It does so on macOS, and on a Linux that has no name of its own in /etc/hostname.
    """
    has_own_name = _read("/etc/hostname") not in (b"", b"localhost", b"localhost.localdomain")
    name_counts = (psutil.LINUX and has_own_name) or not private_id()
    return _digest(private_id(), os.fsencode(socket.gethostname()) if name_counts else b"")


@functools.cache
def pid_space() -> str:
    """The same wherever a pid and a start time mean the same process: one boot, one container."""
    namespace = pid_namespaces.ours() or ""  # on macOS a start time is a date
    return _digest(_read("/proc/sys/kernel/random/boot_id"), namespace.encode())


def _digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"\0".join(parts), digest_size=8, person=b"tmux-lookout").hexdigest()


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes().strip()
    except OSError:
        return b""

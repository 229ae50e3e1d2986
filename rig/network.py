"""A network namespace with only loopback, in which a real agent can reach nothing but our fake API."""

import contextlib
import ctypes
import fcntl
import os
import re
import socket
import struct
import sys
from pathlib import Path

_CLONE_NEWNET, _SIOCSIFFLAGS, _IFF_UP = 0x40000000, 0x8914, 1
_CAP_SYS_ADMIN = 1 << 21


def _can_isolate():
    """Root in a container often cannot."""
    if sys.platform != "linux":
        return False
    capabilities = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[1]
    return os.geteuid() == 0 and bool(int(capabilities, 16) & _CAP_SYS_ADMIN)


CAN_ISOLATE = _can_isolate()


@contextlib.contextmanager
def only_loopback():
    """For this thread and all that it starts. It takes root on Linux, and does nothing otherwise."""
    if not CAN_ISOLATE:
        yield
        return
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as outer:
        assert libc.unshare(_CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
        try:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
            yield
        finally:
            libc.setns(outer.fileno(), _CLONE_NEWNET)

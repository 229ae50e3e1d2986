"""A network namespace with only loopback, in which a real agent can reach nothing but our fake API."""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import sys

_CLONE_NEWNET, _SIOCSIFFLAGS, _IFF_UP = 0x40000000, 0x8914, 1
CAN_ISOLATE = sys.platform == "linux" and os.geteuid() == 0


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

"""The kinds of confinement that an agent in tests/restore could not run under."""

import os
import sys

import psutil
import pytest

from rig import until
from rig.needs import as_root, needs
from tmux_lookout.system import confinement

pytestmark = as_root

# One instruction, which allows every system call.
SECCOMP = """
import ctypes, struct
code = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
assert ctypes.CDLL(None).prctl(22, 2, struct.pack("HP", 1, ctypes.addressof(code)), 0, 0) == 0
"""


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("", set()),
        (SECCOMP, {"seccomp filter"}),
        ("os.chroot('.')", {"root folder", "mount namespace"}),
        ("os.setuid(4242)", {"user", "capabilities"}),
        ("os.setgroups([4242])", {"groups"}),
    ],
    ids=["none", "seccomp", "chroot", "user", "groups"],
)
def test_what_a_process_has_done_to_itself_is_seen(box, code, found):
    script = f"import os, time\n{code}\nprint(flush=True)\ntime.sleep(600)"
    child = box.spawn(sys.executable, "-c", script, stdout=-1)
    with child.stdout:
        assert child.stdout.readline()
    assert set(confinement.own_confinement(child.pid, os.getpid())) == found


def test_a_pid_namespace_is_seen_and_so_is_the_wrapper_that_stays(box):
    wrapper = box.spawn(needs("unshare"), "-pf", "--kill-child", "sleep", 600)
    (child,) = until(psutil.Process(wrapper.pid).children)
    assert confinement.own_confinement(child.pid, os.getpid()) == ["pid namespace"]
    assert {"under unshare", "with its own pid namespace"} <= confinement.limits(
        child.pid, os.getpid()
    )

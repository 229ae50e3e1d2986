import pytest

from rig import Sandbox
from rig.needs import missing
from rig.sshd import SSH, SSHD, Sshd


@pytest.fixture(scope="session")
def openssh():
    """Wider in scope than `box`, which clears the environment."""
    if not (SSHD and SSH):
        missing("sshd or ssh")


@pytest.fixture
def far(openssh, box):
    """Another machine, with its own home and tmux server."""
    with Sandbox() as sandbox:
        yield sandbox.serve("set -g @lookout-alert off")
        assert "Traceback" not in sandbox.log(), sandbox.log()


@pytest.fixture
def sshd(far):
    with Sshd(far) as daemon:
        yield daemon


@pytest.fixture
def here(box, sshd):
    """A tmux server that lists `far` as the host `devbox`. No watcher runs on either."""
    sshd.introduce(box, "devbox")
    return box.serve("set -g @lookout-hosts devbox\nset -g @lookout-alert off")

import os
import shutil

import pytest

from rig.network import CAN_ISOLATE

IN_CI = bool(os.environ.get("CI"))  # read now: the fixtures clear the environment
as_root = pytest.mark.skipif(not CAN_ISOLATE, reason="it takes root on Linux, with namespaces")


def missing(program):
    """Skips the test that needs it, except in CI, where nothing may be skipped for that."""
    if IN_CI:
        pytest.fail(f"{program} is not installed")
    pytest.skip(f"{program} is not installed")


def needs(program):
    """The path of a program of the system that the test cannot do without."""
    return shutil.which(program, path=f"{os.defpath}:/usr/sbin") or missing(program)

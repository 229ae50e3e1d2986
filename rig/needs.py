import os

import pytest

IN_CI = bool(os.environ.get("CI"))  # read now: the fixtures clear the environment


def missing(program):
    """Skips the test that needs it, except in CI, where nothing may be skipped for that."""
    if IN_CI:
        pytest.fail(f"{program} is not installed")
    pytest.skip(f"{program} is not installed")

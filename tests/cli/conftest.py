import pytest


@pytest.fixture
def forker():
    """None, so that these tests start the installed command."""

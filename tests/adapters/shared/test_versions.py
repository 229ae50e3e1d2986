import pytest

from tmux_lookout.adapters.shared.versions import finding
from tmux_lookout.model.finding import Grade


@pytest.mark.parametrize(
    ("version", "grade", "words"),
    [
        ("2.1.314", Grade.OK, "a tested version"),
        ("2.1.320", Grade.OK, "between two tested"),
        ("2.1.99", Grade.NOTE, "is older than"),
        *((each, Grade.NOTE, "is newer than") for each in ("2.1.1000", "2.10.0", "3.0.0-beta")),
        *((each, Grade.NOTE, "may not be among") for each in (None, "", "nightly")),
    ],
)
def test_versions_are_compared_by_number(version, grade, words):
    found, line = finding("Toy", version, ("2.1.314", "2.1.358"))
    assert found is grade
    assert words in line

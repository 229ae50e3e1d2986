import pytest

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.lookup import find
from tmux_lookout.model.record import Agent, Entry


def entry(pid, name, folder, branch, repo="shop", former=(), **more):
    agent = Agent(pid=pid, name=name, cwd=f"/src/{folder}", branch=branch, repo=repo, **more)
    return Entry(agent=agent, former_names=former, owns_pane=True)


ENTRIES = [
    entry(1, "Fix the login", "api", "fix/login", former=("first name",), session_id="beef0000-1"),
    entry(2, "api-docs", "wt-2", "docs", pane="%7"),
    entry(3, "Port 4021 and beef", "site", "main", repo="blog"),
    entry(4, "docs", "manual", "main", repo=None),
    entry(1, "far", "api", "far/branch", host="devbox"),
]


@pytest.mark.parametrize(
    ("word", "index"),
    [
        ("fix/login", 0),
        ("api", 0),
        ("First Name", 0),
        ("LOGIN", 0),
        ("beef0000", 0),
        ("wt-2", 1),
        ("%7", 1),
        ("blog", 2),
        ("docs", 3),
        ("devbox:api", 4),
        (ENTRIES[4].agent, 4),
    ],
)
def test_a_word_selects_the_agent_that_it_fits_best(word, index):
    assert find(word, ENTRIES) is ENTRIES[index]


@pytest.mark.parametrize("word", ["4021", "", "far", "src"])
def test_no_agent_is_selected_by_a_gone_pid_or_without_its_host(word):
    with pytest.raises(LookoutError, match="no agent matches"):
        find(word, ENTRIES)


@pytest.mark.parametrize(
    ("word", "listed"),
    [
        ("shop", "1 (Fix the login on fix/login), 2 (api-docs on docs)"),
        ("main", "3 (Port 4021 and beef on main), 4 (docs on main)"),
        ("beef", "1 (Fix the login on fix/login), 3 (Port 4021 and beef on main)"),
    ],
)
def test_several_matches_are_listed(word, listed):
    with pytest.raises(LookoutError) as error:
        find(word, ENTRIES)
    assert str(error.value).endswith(listed)

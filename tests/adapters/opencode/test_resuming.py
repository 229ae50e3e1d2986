import pytest

from tmux_lookout.adapters.opencode.resuming import OpencodeResuming
from tmux_lookout.adapters.resuming import PastSession


@pytest.mark.parametrize(
    ("mode", "agent"),
    [("plan", "plan"), ("auto", "build"), ("compaction", "build"), (None, "build")],
)
def test_it_comes_back_with_the_agent_of_its_last_turn(tmp_path, mode, agent):
    flags = ("--pure", "--agent", "build")
    where = {"cwd": "/", "config_dir": str(tmp_path)}
    past = PastSession(session_id="s", flags=flags, mode=mode, prompted=True, pid=1, **where)
    assert OpencodeResuming(list).resumption(past).flags == ["--pure", "--agent", agent]

"""A resumed Copilot keeps its limits and gains no freedom."""

import shlex

import pytest

from tests.adapters.copilot.conftest import PID
from tmux_lookout.adapters.copilot.resuming import CopilotResuming
from tmux_lookout.adapters.resuming import NothingSaid, PastSession

RESUMING = CopilotResuming(list)


def past(copilot, arguments="", session_id="one"):
    flags = RESUMING.worth_keeping(["copilot", *shlex.split(arguments)], {}).flags
    where = {"cwd": "/", "config_dir": str(copilot.folder), "pid": PID}
    return PastSession(session_id=session_id, flags=flags, prompted=False, **where)


def test_limits_stay_and_freedoms_go(copilot):
    copilot.row("session.start")
    limits = "--deny-tool 'shell(rm)' write --available-tools=view --disallow-temp-dir"
    freedoms = "--allow-all-paths --allow-tool shell write --add-dir / --mode autopilot -i go"
    how = RESUMING.resumption(past(copilot, f"{freedoms} {limits}"))
    assert (how.command, how.flags) == (["copilot", "--resume=one"], shlex.split(limits))
    assert (how.mode, how.doubts) == ("manual", [])


def test_autopilot_is_turned_off(copilot):
    copilot.row("session.start")
    copilot.row("session.mode_changed", newMode="autopilot")
    assert RESUMING.resumption(past(copilot)).flags == ["--mode=interactive"]


def test_it_is_held_back_while_its_session_allows_all(copilot):
    copilot.row("session.start")
    copilot.row("session.permissions_changed", allowAllPermissions=True)
    copilot.row("assistant.message", content="x" * 2_000_000)
    copilot.prompt()
    assert "allow-all" in RESUMING.resumption(past(copilot)).doubts[0]
    copilot.row("session.permissions_changed", allowAllPermissionMode="off")
    assert not RESUMING.resumption(past(copilot)).doubts


def test_a_session_with_no_prompt_is_not_resumed(copilot):
    copilot.show("two")
    with pytest.raises(NothingSaid):
        RESUMING.resumption(past(copilot, session_id="two"))


def test_its_log_tells_a_kill_from_an_exit(copilot):
    assert RESUMING.was_killed(past(copilot))
    copilot.log("Unregistering foreground session: one")
    assert not RESUMING.was_killed(past(copilot))

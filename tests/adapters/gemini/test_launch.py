"""Which processes are agents, and how they are resumed."""

import pytest
from msgspec.structs import replace

from tests.adapters.gemini.world import CWD
from tmux_lookout.adapters.gemini.launch import is_agent
from tmux_lookout.adapters.gemini.resuming import GeminiResuming
from tmux_lookout.adapters.resuming import NothingSaid, PastSession
from tmux_lookout.errors import LookoutError

A = "aaaaaaaa-0000"
RESUMING = GeminiResuming(list)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], True),
        (["-i", "-p"], True),
        (["-m", "flash", "fix the mcp server"], True),
        (["-y", "--prompt=hello"], False),
        (["--acp"], False),
        (["--list-sessions"], False),
        (["mcp", "list"], False),
    ],
)
def test_only_a_run_with_an_interface_is_an_agent(world, arguments, expected):
    assert is_agent(world.start(0, *arguments)) == expected


@pytest.mark.parametrize(
    "facts",
    [
        {"environment": {}},
        {"environment": {"GEMINI_CLI_NO_RELAUNCH": "true", "SANDBOX": "sandbox-exec"}},
        {"command": ["node", "server.js", "gemini"]},
        {"command": ["node"]},
    ],
)
def test_the_launcher_and_the_agents_children_are_none(world, facts):
    process = world.start(0)
    process.facts |= facts
    assert not is_agent(process)


@pytest.fixture
def past(world):
    world.open(A, 2)
    world.prompt(A, 10, "Go")
    config_dir = str(world.home / ".gemini")
    return PastSession(session_id=A, cwd=CWD, config_dir=config_dir, flags=(), prompted=True, pid=1)


def resumed(past, arguments, **fields):
    kept = RESUMING.worth_keeping(["node", "gemini", *arguments.split()], {})
    return RESUMING.resumption(replace(past, flags=kept.flags, **fields))


def test_limits_come_back_and_freedoms_do_not(past):
    how = resumed(
        past, "-y -s --allowed-tools ls -e docs --include-directories / -i go", mode="yolo"
    )
    assert (how.flags, how.doubts) == (["-s", "-e", "docs", "--approval-mode", "default"], [])


def test_plan_mode_comes_back_unless_it_was_left(past):
    assert resumed(past, "", mode="plan").mode == "plan"
    assert resumed(past, "--approval-mode=plan").flags == ["--approval-mode", "plan"]
    assert resumed(past, "--approval-mode=plan", mode="auto_edit").mode == "default"


@pytest.mark.parametrize("flag", ["--policy", "--admin-policy", "--new-flag"])
def test_a_flag_that_may_limit_it_holds_it_back(past, flag):
    how = resumed(past, f"{flag} rules")
    assert flag not in how.flags
    assert flag in how.doubts[0]


def test_only_what_the_program_can_resume_is_resumed(world, past):
    with pytest.raises(NothingSaid):
        resumed(past, "", prompted=False)
    world.path(A).unlink()
    world.prompt(A, 20, "In a file with no first row")
    with pytest.raises(LookoutError, match="missing"):
        resumed(past, "")

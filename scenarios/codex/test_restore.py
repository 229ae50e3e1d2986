"""A thread keeps its permissions when it is resumed, so leaving out a flag is not enough."""

import psutil

from scenarios.shared import checks
from scenarios.shared.steps import Reply

FREEDOM = "--dangerously-bypass-approvals-and-sandbox"


def test_a_thread_with_full_access_comes_back_in_its_sandbox(stage, witness):
    agent = stage.start("api", FREEDOM, "--no-daemon")

    back = checks.restored(witness, agent)

    command = psutil.Process(back.pid).cmdline()
    assert FREEDOM not in command
    assert "--no-daemon" in command
    back.ready().play(Reply("Back again."))
    back.record(last_message="Back again.", mode="workspace-write")

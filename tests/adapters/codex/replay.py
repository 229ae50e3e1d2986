"""Lays out a recording of Codex."""

import json

from tests.adapters import replaying

NO_PROCESS = 2**22 + 1


def replay(recording, home, process):
    program = {"name": "codex", "command": ["codex"], "program": "/usr/bin/codex"}
    recorded = replaying.replay(recording, home, process, **program)
    recorded.pid = NO_PROCESS  # its ancestors are looked up
    # The title of a young process counts only with its screen, which test_session.py covers.
    now = json.loads((recording / "expected.json").read_text())["now"]
    recorded.started = min(recorded.started, now - 60)
    return recorded

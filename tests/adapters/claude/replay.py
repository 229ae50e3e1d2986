"""Lays out what the real Claude Code wrote. `scripts/scenarios --record claude` records more."""

import json
import os
import shutil


def replay(recording, home, process):
    fields = json.loads((recording / "pid.json").read_text())
    fields |= {"pid": process.pid, "procStart": str(process.ticks), "pidDomain": None}
    (home / ".claude/sessions").mkdir(parents=True)
    (home / f".claude/sessions/{process.pid}.json").write_text(json.dumps(fields))
    session = home / ".claude/projects/elsewhere" / fields["sessionId"]
    shutil.copytree(recording, session)
    if (session / "transcript.jsonl").exists():
        (session / "transcript.jsonl").rename(f"{session}.jsonl")
    now = json.loads((recording / "expected.json").read_text())["now"]
    for path in home.rglob("*.jsonl"):
        os.utime(path, (now, now))

"""Saves what an agent wrote and drew at one moment. tests/adapters/replaying.py has the format."""

import json
import re
import shutil
import time
from pathlib import Path

from tmux_lookout.system.processes import started_at

_TESTS = Path(__file__).parents[2] / "tests/adapters"
_MACHINE_ID = re.compile(r"(?<=linux:)[0-9a-f]{32}")
_NOISE = ("_", "PATH", "SANDBOX_PATH", "SHLVL", "PWD", "OLDPWD", "PYTHONPATH", "LS_COLORS")


def facts_of(process):
    environment = {k: v for k, v in process.environ().items() if k not in _NOISE}
    facts = {"pid": process.pid, "name": process.name(), "command": process.cmdline()}
    facts |= {"cwd": process.cwd(), "started": started_at(process.pid)}
    facts |= {"program": process.exe(), "environment": environment}
    paths = {file.path for file in process.open_files()}
    return facts | {"open_files": sorted(p for p in paths if p.startswith(environment["HOME"]))}


def to_json(value):
    return json.dumps(value, ensure_ascii=False)


def save(agent, name, expected):
    stage = agent.stage
    files = agent.evidence() | {"expected.json": to_json({"now": time.time() + 1, **expected})}
    folder = _TESTS / stage.program / "recordings" / stage.version / name
    shutil.rmtree(folder, ignore_errors=True)
    for file, text in files.items():
        path = folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_without_this_machine(text, stage).rstrip("\n") + "\n")


def _without_this_machine(text, stage):
    box = stage.box
    text = text.replace(str(stage.install(stage.version).parents[2]), "/home/dev/.npm")
    text = text.replace(str(box.home), "/home/dev").replace(str(box.root), "/home/dev/tmp")
    # A narrow pane may have wrapped the path.
    text = text.replace(box.root.name, "x" * len(box.root.name))
    return _MACHINE_ID.sub("0" * 32, text)

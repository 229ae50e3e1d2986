"""What the real Claude Code wrote and drew. `scenarios/claude/run.sh --record` makes more."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tmux_lookout.adapters.claude import pidfile
from tmux_lookout.adapters.claude.classify import Evidence, classify
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.transcript import Transcript

FOLDERS = sorted(p.parent for p in Path(__file__).parent.glob("recordings/*/*/expected.json"))


@pytest.fixture(params=FOLDERS, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def recording(request, tmp_path):
    folder = request.param
    expected = json.loads((folder / "expected.json").read_text())
    now = expected.pop("now")
    file = pidfile.read(folder / "pid.json")
    session = tmp_path / "projects" / "elsewhere" / file.session_id
    shutil.copytree(folder, session)
    if (session / "transcript.jsonl").exists():
        (session / "transcript.jsonl").rename(f"{session}.jsonl")
    for path in tmp_path.rglob("*.jsonl"):
        os.utime(path, (now, now))
    screen = None
    if file.status == "waiting" and (folder / "screen.txt").exists():
        text = (folder / "screen.txt").read_text()
        screen = read_screen(text, max(map(len, text.splitlines())))
    activity = Transcript(tmp_path, file.session_id, file.cwd).read()
    evidence = Evidence(process="1:1", file=file, activity=activity, screen=screen, watched_since=0)
    return evidence, now, expected


def test_it_gives_the_right_state(recording):
    evidence, now, expected = recording
    verdict = classify(evidence, now)
    names = {"tool_args_summary": "summary"}
    assert {key: getattr(verdict, names.get(key, key)) for key in expected} == expected


def test_without_the_screen_a_detail_is_right_or_null(recording):
    evidence, now, expected = recording
    verdict = classify(replace(evidence, screen=None), now)
    assert verdict.group is classify(evidence, now).group
    assert verdict.tool in (None, expected.get("tool"))
    if "tool_args_summary" in expected:
        assert verdict.summary in (None, expected["tool_args_summary"])


def test_only_a_busy_agent_ever_stalls(recording):
    evidence, now, _ = recording
    verdict = classify(evidence, now + 86400)
    may_stall = evidence.file.status == "busy"
    assert (verdict.state == "stalled") == may_stall

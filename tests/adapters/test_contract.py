"""What holds for every adapter, checked on its recordings through the contract alone.

Each folder here that is named for a program has `recordings/`, and a `replay.py` whose
`replay(recording, home, process)` writes the recorded files for that process. It may return a
stand-in for the process instead: see replaying.py.
"""

import importlib
import json
import os
from pathlib import Path

import msgspec
import pytest

from tests.adapters.toy.adapter import ADAPTER as TOY
from tmux_lookout import adapters
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.model.call import ink
from tmux_lookout.model.record import Entry
from tmux_lookout.monitor.rules import Facts, Timing, decide
from tmux_lookout.system.processes import Condition, Process

HERE = Path(__file__).parent
ADAPTERS = {**adapters.installed(), TOY.program: TOY}
RECORDINGS = {
    program: sorted(path.parent for path in (HERE / program).rglob("expected.json"))
    for program in ADAPTERS
}


class Recording:
    def __init__(self, program, folder, home):
        self.program = program
        self.expected = json.loads((folder / "expected.json").read_text())
        self.now = self.expected.pop("now")
        self.needs_screen = self.expected.pop("needs_screen", False)
        self.title, text = (read(folder / name) for name in ("title.txt", "screen.txt"))
        self.screen = text and Screen(text, max(map(len, text.splitlines())))
        replay = importlib.import_module(f"tests.adapters.{program}.replay").replay
        own = Process(os.getpid())
        self.process = replay(folder, home, own) or own
        self.has_ended = self.process.condition() is Condition.DEAD
        self.source = ADAPTERS[program].source({})
        (self.session,) = self.find()

    def find(self):
        found = [s for f in self.source.folders([]) for s in self.source.on_file(f, None)]
        return {*found, *self.source.on_process(self.process, self.title or "")}

    def observe(self, *, with_screen=True, later=0):
        """One that has ended was first seen alive, as by a watcher."""
        view = View(title=self.title)
        observed = self.session.observe(view, self.now + later)
        if observed and observed.wants_screen and with_screen:
            view = view._replace(screen=self.screen)
            observed = self.session.observe(view, self.now + later)
        if self.has_ended:
            return self.session.observe(view._replace(is_alive=False), self.now + later)
        return observed

    def agent(self, *, later=0, **options):
        """None if it is not listed."""
        died_at = self.now if self.has_ended else None
        facts = Facts(pid=self.process.pid, program=self.program, pane="%1", died_at=died_at)
        observed = self.observe(later=later, **options)
        return observed and decide(observed, facts, Timing(0, 600), self.now + later)[0].agent


def read(path):
    return path.read_text().rstrip("\n") if path.exists() else None


@pytest.fixture(
    params=[(program, folder) for program in ADAPTERS for folder in RECORDINGS[program]],
    ids=lambda param: str(param[1].relative_to(HERE)).replace("/recordings", ""),
)
def recording(request, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for adapter in ADAPTERS.values():
        monkeypatch.delenv(adapter.folder_variable or "NONE", raising=False)
    return Recording(*request.param, tmp_path)


@pytest.mark.parametrize("program", ADAPTERS)
def test_each_adapter_has_recordings(program):
    assert RECORDINGS[program]


def test_it_gives_the_right_state(recording):
    if (agent := recording.agent()) is None:
        assert recording.expected == {"state": None}
        return
    assert {key: getattr(agent, key) for key in recording.expected} == recording.expected
    assert agent.program == recording.program
    assert msgspec.json.decode(msgspec.json.encode(Entry(agent=agent)), type=Entry).agent == agent


def test_without_the_screen_a_detail_is_right_or_null(recording):
    agent, expected = recording.agent(with_screen=False), recording.expected
    if agent is None:
        assert expected == {"state": None}
        return
    # Only the screen tells whose menu it is that was open before watching began.
    is_undecided = recording.needs_screen or agent.state in ("unknown", "awaiting_dialog")
    assert is_undecided or agent.group is recording.agent().group
    assert agent.tool in (None, expected.get("tool", recording.agent().tool))
    # A running call is right too, where only the screen tells that it has come to ask.
    is_behind = recording.needs_screen and agent.state == "executing_tool"
    if "tool_args_summary" in expected and not is_behind:
        assert agent.tool_args_summary in (None, expected["tool_args_summary"])


def test_only_an_agent_in_a_turn_ever_stalls(recording):
    observed, later = recording.observe(), recording.agent(later=86400)
    is_in_turn = not recording.has_ended and observed.is_in_turn
    # Where only the pane tells of it, progress may go unseen.
    may_stall = is_in_turn and (
        observed.source == "files" or observed.status.progress_at is not None
    )
    assert (later is not None and later.state == "stalled") == may_stall


def test_observing_writes_nothing_and_a_process_keeps_its_session(recording, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = files()
    assert recording.observe() == recording.observe()
    assert recording.find() <= {recording.session}
    assert files() == before


@pytest.mark.parametrize("has_files", [True, False])
def test_a_pane_that_is_not_redrawn_yet_never_gives_part_of_what_it_would_allow_as_all(
    recording, tmp_path, has_files
):
    """On the alternate screen tmux cuts the rows of a pane that is made narrower."""
    agent = recording.agent()
    if not (
        agent and agent.state == "awaiting_permission" and agent.dialog and agent.dialog.complete
    ):
        return
    if recording.screen.columns < 60:  # cut rows of a wrapped command look like whole ones
        return
    for path in () if has_files else (*tmp_path.rglob("*.jsonl"), *tmp_path.rglob("*.db*")):
        path.unlink()
    rows = recording.screen.text.split("\n")
    for columns in range(12, recording.screen.columns, 3):
        recording.screen = Screen("\n".join(row[:columns].rstrip() for row in rows), columns)
        if (dialog := recording.agent().dialog) and dialog.complete and agent.tool_args_summary:
            end = ink(agent.dialog.text.partition("\n")[0])[-5:]
            assert end in ink(dialog.text), f"at {columns} columns"

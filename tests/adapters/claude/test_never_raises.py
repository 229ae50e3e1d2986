"""Whatever is in a file or on a screen, the parsers give a result that can be published."""

import contextlib
import json
from pathlib import Path

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tmux_lookout.adapters.base import Observation
from tmux_lookout.adapters.claude import pidfile
from tmux_lookout.adapters.claude.appearance import read_appearance
from tmux_lookout.adapters.claude.classify import classify
from tmux_lookout.adapters.claude.conversation import Conversation
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.evidence import Evidence
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.transcript import Activity
from tmux_lookout.monitor.rules import Facts, Timing, decide

RECORDINGS = Path(__file__).parent / "recordings"
NOW = 1_798_890_000.0


def recorded(pattern):
    return [path.read_text() for path in sorted(RECORDINGS.rglob(pattern))]


SCREENS = [text.split("\n") for text in recorded("*.txt")]
ROWS = [json.loads(line) for text in recorded("*.jsonl") for line in text.splitlines()]
ROWS = [row for row in ROWS if row["type"] in ("user", "assistant", "system", "call-started")]
PID_FILES = list(map(json.loads, recorded("pid.json")))

texts = st.text(st.characters(exclude_categories=()) | st.sampled_from("─╌❯│ 1.?\n"), max_size=30)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


def one_of(items):
    """By index, since Hypothesis would print every item to name the strategy."""
    return st.integers(0, len(items) - 1).map(items.__getitem__)


@st.composite
def damaged(draw, value):
    """A real value with one part, at any depth, replaced by anything."""
    keys = list(value) if isinstance(value, dict) else []
    keys = list(range(len(value))) if isinstance(value, list) else keys
    if not keys or draw(st.integers(0, 9)) == 9:
        return draw(values)
    deep = [key for key in keys if isinstance(value[key], dict | list)]
    key, copy = draw(st.sampled_from(keys + deep * 5)), value.copy()
    copy[key] = draw(damaged(value[key]))
    return copy


@st.composite
def screens(draw):
    lines = list(draw(one_of(SCREENS)))
    for _ in range(draw(st.integers(0, 5))):
        start = max(len(lines) - draw(st.integers(0, 30)), 0)
        others = st.lists(texts | one_of(SCREENS).flatmap(one_of), max_size=2)
        lines[start : start + draw(st.integers(0, 4))] = draw(others)
    return "\n".join(lines[draw(st.integers(0, 30)) :])


def assert_publishable(file, **fields):
    evidence = Evidence(process="1:1", file=file, history=History().after(file, NOW), **fields)
    observed = Observation(status=classify(evidence, NOW), name=file.name, cwd=file.cwd)
    entry, _ = decide(observed, Facts(pid=1, program="claude"), Timing(0, 600), NOW)
    msgspec.json.encode(entry)
    assert "\n" not in (entry.agent.tool_args_summary or "")


@given(st.binary() | one_of(PID_FILES).flatmap(damaged).map(lambda f: json.dumps(f).encode()))
def test_any_pid_file(data):
    with contextlib.suppress(pidfile.Unreadable):
        assert_publishable(pidfile.parse(data))


@given(st.lists(one_of(ROWS) | one_of(ROWS).flatmap(damaged), max_size=8), st.binary(), screens())
def test_any_transcript(rows, junk, text):
    conversation = Conversation(of_subagent=True)
    for line in (junk, *(json.dumps(row).encode() for row in rows)):
        conversation.take(line, NOW)
    activity = Activity(main=conversation.standing(NOW), context=conversation.context)
    for status in ("idle", "busy", "waiting"):
        file = pidfile.PidFile(status=status, waiting_for="permission prompt")
        assert_publishable(file, activity=activity, screen=read_screen(text, 110))


@given(screens() | texts, st.integers(0, 200))
def test_any_screen(text, columns):
    file = pidfile.PidFile(status="waiting", waiting_for="permission prompt")
    assert_publishable(
        file, screen=read_screen(text, columns), appearance=read_appearance(text, columns)
    )

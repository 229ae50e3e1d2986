"""What no recording shows: sequences, odd rows, and files that are missing."""

import builtins
import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.adapters.copilot.conftest import PID, RECORDINGS, Copilot
from tests.adapters.replaying import RecordedProcess
from tmux_lookout.adapters import jsonl
from tmux_lookout.adapters.base import View
from tmux_lookout.adapters.copilot.adapter import is_agent
from tmux_lookout.adapters.copilot.events import Events

COMMAND, FINISHED = "one-long-session/command-approval", "one-long-session/finished"
ROWS = [
    json.loads(line)
    for path in sorted(RECORDINGS.rglob("events.jsonl"))
    for line in path.read_text().splitlines()
]
ODD = st.sampled_from([None, True, 1e308, -1, "", "\ud800", [], [[]], {}, {"properties": {"a": 1}}])


@pytest.mark.parametrize(
    ("command", "terminal", "expected"),
    [
        ("/opt/copilot", "/dev/pts/1", True),
        ("copilot --resume=abc -i go", "/dev/pts/1", True),
        ("copilot", None, False),
        ("copilot -p go", "/dev/pts/1", False),
        ("copilot --model x --prompt=go", "/dev/pts/1", False),
        ("copilot --acp", "/dev/pts/1", False),
        ("copilot mcp list", "/dev/pts/1", False),
        ("node /usr/bin/copilot", "/dev/pts/1", False),
    ],
)
def test_only_the_interactive_native_process_is_an_agent(tmp_path, command, terminal, expected):
    facts = {"pid": 1, "started": 0, "name": "MainThread", "command": command.split()}
    assert is_agent(RecordedProcess(facts | {"terminal": terminal}, tmp_path)) is expected


def test_a_turn_is_not_done_while_the_next_may_follow(copilot):
    copilot.set_working(True)
    copilot.finish()
    assert copilot.status().state == "generating"
    assert copilot.status(later=60).finished_at  # the file is shared, and may have missed a change
    copilot.set_working(False)
    observed = copilot.observe()
    assert (observed.status.finished_at, observed.wants_screen) == (copilot.now, False)


def test_it_is_not_at_its_prompt_until_it_has_cancelled(copilot):
    copilot.set_working(True)
    copilot.row("abort")
    assert copilot.status().state == "generating"
    copilot.set_working(False)
    assert (copilot.status().state, copilot.status().finished_at) == ("idle_repl", 0)


def test_a_turn_beside_an_earlier_shell_is_done(copilot):
    copilot.set_working(True)
    copilot.row("tool.execution_start", toolCallId="c", toolName="bash", arguments={})
    copilot.row("tool.execution_complete", toolCallId="c", success=True)
    copilot.finish()
    assert (copilot.status(later=60).state, copilot.status(later=60).finished_at) == (
        "background_shell",
        0,
    )
    copilot.prompt()
    copilot.finish()
    assert copilot.status(later=60).finished_at == copilot.now


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        ({"errorType": "authentication", "statusCode": 401}, "auth"),
        ({"errorType": "quota", "statusCode": 429}, "billing"),
        ({"errorType": "rate_limit"}, "rate_limit"),
        ({"errorType": "context_limit", "statusCode": 400}, "too_long"),
        ({"errorType": "query", "statusCode": 503}, "server"),
        (
            {"errorType": "query", "message": "Could not connect to local model provider"},
            "connection",
        ),
    ],
)
def test_a_failure_has_its_cause(copilot, error, reason):
    copilot.row("assistant.turn_end")
    copilot.row("session.error", **error)
    assert (copilot.status().state, copilot.status().reason) == ("failed", reason)


def test_a_subagents_error_is_no_failure(copilot):
    copilot.row("session.error", agent="sub", statusCode=500)
    assert copilot.status().state == "generating"


def test_queued_requests_are_one_wait(copilot):
    copilot.ask("first")
    began = copilot.now
    copilot.ask("second")
    copilot.row("permission.completed", requestId=f"r{began - 1}")
    assert (copilot.status().since, copilot.status().call.summary) == (began, "second")


def test_a_request_that_copilot_may_settle_itself_counts_only_when_drawn(copilot):
    copilot.ask("touch y.txt", resolvedByHook=True)
    copilot.ask("touch x.txt", permissionMode="assisted")
    observed = copilot.observe(FINISHED)
    assert (observed.status.state, observed.expects_screen) == ("generating", True)
    assert copilot.status(COMMAND).state == "awaiting_permission"


def test_a_dialog_that_is_still_drawn_after_its_answer_is_no_wait(copilot):
    copilot.row("tool.execution_start", toolCallId="c", toolName="ship-x", mcpServerName="ship")
    assert copilot.status(COMMAND).state == "executing_tool"


def test_the_screen_tells_of_a_request_that_is_too_long_to_read(copilot, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 1000)
    copilot.ask("x" * 2000)
    assert copilot.observe().wants_screen
    assert copilot.status(COMMAND).state == "awaiting_permission"


def test_a_half_written_row_counts_once_it_is_whole(copilot):
    row = json.dumps({"type": "abort", "data": {}})
    copilot.append(copilot.events(), row[:9])
    assert copilot.status().state == "generating"
    copilot.append(copilot.events(), row[9:] + "\n")
    assert copilot.status().state == "idle_repl"


def test_news_of_a_session_out_of_sight_comes_without_its_words(copilot):
    copilot.show("two")
    copilot.finish("one", "Shall I push?")
    observed = copilot.observe()
    status = observed.status
    assert (observed.session_id, status.reason, status.last_words) == ("two", "other_session", "")
    assert status.finished_at == copilot.now


def test_a_failure_is_left_behind_with_its_session(copilot):
    copilot.row("session.error")
    copilot.show("two")
    assert (copilot.status().state, copilot.status().reason) == ("idle_repl", None)


def test_a_closed_session_waits_no_more(copilot):
    copilot.ask("touch x")
    copilot.show("two")
    assert copilot.status().state == "awaiting_permission"
    copilot.log("Closing session one")
    assert copilot.status(later=60).state == "idle_repl"


def test_a_wait_is_only_that_processs_which_holds_the_session(copilot):
    copilot.ask("touch x")
    copilot.events().with_name("inuse.7.lock").touch()
    assert copilot.status(later=60).state == "idle_repl"
    copilot.events().with_name(f"inuse.{PID}.lock").touch()
    assert copilot.status().state == "awaiting_permission"


@pytest.mark.parametrize(
    ("line", "name"),
    [("'it''s: here'", "it's: here"), ('"a\\nb"', "a"), ("|-\n  first\n  cwd: /x", "first")],
)
def test_the_name_is_the_first_line_of_the_sessions(copilot, line, name):
    copilot.events().with_name("workspace.yaml").write_text(f"cwd: /srv\nname: {line}\n")
    assert (copilot.observe().name, copilot.observe().cwd) == (name, "/srv")


@pytest.mark.parametrize(
    ("last", "state", "is_done"),
    [
        ("finished", "idle_repl", True),
        ("denied", "idle_repl", False),
        ("api-error", "failed", False),
    ],
)
def test_with_its_files_out_of_reach_the_screen_tells_the_state(tmp_path, last, state, is_done):
    copilot = Copilot(tmp_path)
    names = ("idle-fresh", "generating", "question", "edit-approval", last)
    seen = [copilot.observe(f"one-long-session/{name}") for name in names]
    before = ["idle_repl", "generating", "awaiting_user_question", "awaiting_permission"]
    assert [each.status.state for each in seen] == [*before, state]
    assert seen[3].status.call.summary == "/home/dev/work/in.txt"
    assert not seen[3].status.dialog.complete
    assert (bool(seen[-1].status.finished_at), seen[-1].session_id) == (is_done, None)


@pytest.mark.parametrize("is_left_drawn", [True, False])
def test_with_its_files_out_of_reach_a_screen_left_behind_is_a_crash(tmp_path, is_left_drawn):
    copilot = Copilot(tmp_path)
    copilot.observe(FINISHED)
    view = View(is_alive=False, title="work", on_alternate_screen=is_left_drawn)
    assert bool(copilot.session.observe(view, copilot.now)) is is_left_drawn


def test_it_opens_neither_its_config_nor_anything_under_proc(copilot, monkeypatch):
    (copilot.folder / "config.json").write_text("{}")
    copilot.finish()
    opened = []
    for module in (os, builtins):

        def noting(path, *arguments, real=module.open, **options):
            opened.append(str(path))
            return real(path, *arguments, **options)

        monkeypatch.setattr(module, "open", noting)
    assert copilot.status().finished_at
    assert copilot.session.observe(View(is_alive=False), copilot.now)
    assert not copilot.session.reads(str(copilot.folder / "config.json"))
    assert str(copilot.events()) in opened
    assert not [path for path in opened if "config.json" in path or path.startswith("/proc")]


@settings(
    max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_a_row_of_any_shape_is_taken(data):
    def spoiled(value):
        if not (isinstance(value, dict) and value) or data.draw(st.integers(0, 4)) == 0:
            return data.draw(ODD)
        key = data.draw(st.sampled_from(sorted(value)))
        return value | {key: spoiled(value[key])}

    row, events = ROWS[data.draw(st.integers(0, len(ROWS) - 1))], Events()
    assert events.take(json.dumps(row | {"data": spoiled(row["data"])}).encode(), 1.0)
    for request in events.requests.values():
        assert "\ud800" not in request.call.text

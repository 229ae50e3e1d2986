"""Deciding a record, with no files, no processes and no tmux."""

from math import inf

import msgspec
import pytest

from tmux_lookout.adapters.base import Context, Observation, Status
from tmux_lookout.model.call import make_call
from tmux_lookout.model.record import Entry, Kind, State
from tmux_lookout.monitor.rules import CRASH_SHOWN_FOR, Facts, Timing, clears_when_seen, decide

TIMING = Timing(watched_since=100, stall_after=600)
WORKING = Status(State.EXECUTING_TOOL, 200, call=make_call("sh", "make"), progress_at=300)
FINISHED = Status(State.IDLE_REPL, 200, finished_at=200)


def decided(status, now=400, timing=TIMING, observed=None, **facts):
    observation = Observation(status=status, **(observed or {}))
    return decide(observation, Facts(pid=7, program="toy", **facts), timing, now)


def agent(*arguments, **options):
    return decided(*arguments, **options)[0].agent


@pytest.mark.parametrize(
    ("status", "facts", "group", "clears"),
    [
        (Status(State.AWAITING_TRUST), {"seen_at": 999}, "waiting", False),
        (Status(State.AWAITING_DIALOG, is_users_own=True), {}, "idle", False),
        (Status(State.STALLED, 200), {"seen_at": 999}, "trouble", False),
        (Status(State.FAILED, 50), {}, "trouble", True),
        (Status(State.FAILED, 50), {"seen_at": 51}, "idle", False),
        (FINISHED, {"seen_at": 199}, "done", True),
        (FINISHED, {"seen_at": 201}, "idle", False),
        (Status(State.IDLE_REPL, 99, finished_at=99), {}, "idle", False),
        (Status(State.BACKGROUND_SHELL), {}, "working", False),
        (Status(State.AWAITING_PERMISSION), {"stopped_at": 300}, "idle", False),
        (Status(State.AWAITING_PERMISSION), {"died_at": 300}, "trouble", True),
    ],
)
def test_the_group_and_whether_seeing_it_clears_it(status, facts, group, clears):
    record = agent(status, **facts)
    assert (record.group, clears_when_seen(record)) == (group, clears)


def test_a_headless_run_is_never_done():
    assert agent(FINISHED, observed={"kind": Kind.HEADLESS}).group == "idle"


def test_a_stall_needs_evidence_and_keeps_the_call():
    assert decided(WORKING)[1] == 900
    entry, _ = decided(WORKING, now=900)
    assert (entry.agent.reason, entry.agent.tool_args_summary, entry.began) == (
        "quiet",
        "make",
        300,
    )
    assert decided(Status(State.GENERATING, 200), now=9000)[0].agent.state == "generating"


def test_time_asleep_is_not_quiet_time():
    assert decided(WORKING, 5000, TIMING._replace(slept_at=899, woke_at=4900))[1] == 5500
    assert agent(WORKING, 5000, TIMING._replace(slept_at=901, woke_at=4900)).state == "stalled"


def test_a_crash_shows_until_it_is_seen_or_has_no_pane_for_long():
    assert decided(WORKING, now=9000, died_at=350, pane="%1")[1] == inf
    assert decided(WORKING, died_at=350, pane="%1", seen_at=351)[0] is None
    entry, dropped_at = decided(WORKING, died_at=350, had_pane=True)
    assert (entry.agent.state, entry.agent.tool, entry.counted) == ("crashed", None, True)
    assert dropped_at == 350 + CRASH_SHOWN_FOR
    assert decided(WORKING, now=dropped_at, died_at=350)[0] is None


def test_a_name_and_a_reason_are_masked():
    status = Status(State.AWAITING_DIALOG, reason="use --token abc123")
    record = agent(status, observed={"name": "Set API_TOKEN=abc123"})
    assert (record.name, record.reason) == ("Set API_TOKEN=[masked]", "use --token [masked]")


@pytest.mark.parametrize("moment", [-1e18, 1e300])
def test_what_no_output_can_hold_is_replaced_or_null(moment):
    context = Context(model="\ud800", mode="x" * 9000, tokens=10**30)
    status = Status(State.FAILED, moment, "\ud800", until=moment)
    entry, _ = decided(status, observed={"name": "a\ud800", "cwd": "/\ud800", "context": context})
    found = msgspec.json.decode(msgspec.json.encode(entry), type=Entry).agent
    assert (found.name, found.cwd, found.model, found.reason) == ("a?", "/?", "?", "?")
    assert (entry.began, found.since, found.until, found.context_tokens) == (None,) * 4
    assert len(found.mode) == 4096


@pytest.mark.parametrize("end", ["...", "…"])
def test_a_name_that_was_cut_in_a_secret_loses_that_word(end):
    name = f"Connect to postgres://admin:Sup3rS3cretPassw{end}"
    assert agent(FINISHED, observed={"name": name}).name == "Connect to …"

import json
import os
import time
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from msgspec.structs import asdict

from tests.adapters.claude.drawing import COLUMNS, permission
from tmux_lookout.adapters.base import Observation
from tmux_lookout.adapters.claude import pidfile
from tmux_lookout.adapters.claude.classify import classify
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.evidence import Evidence
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.monitor.rules import Facts, Timing, decide


class Watch:
    """Feeds `classify`, and then the core's rules, as the monitor does."""

    def __init__(self, agent, transcript):
        self.agent, self.transcript, self.history = agent, transcript, History()
        self.began = time.time() - 0.01

    def set(self, *status, **options):
        self.agent.set(*status, **options)
        self.evidence()

    def evidence(self, screen=None, **fields):
        file = pidfile.read(self.agent.path)
        self.history = self.history.after(file, time.time())
        known = Evidence(
            process="1:1",
            file=file,
            history=self.history,
            activity=self.transcript.read(),
            screen=screen and read_screen(screen, COLUMNS),
        )
        return replace(known, **fields)

    def at(self, now, seen_at=0, watched_since=None, slept_at=0, woke_at=0, **fields):
        evidence = self.evidence(**fields)
        observed = Observation(status=classify(evidence, now), kind=evidence.file.agent_kind)
        facts = Facts(pid=1, program="claude", seen_at=seen_at)
        timing = Timing(watched_since or self.began, 600, slept_at, woke_at)
        entry, changes_at = decide(observed, facts, timing, now)
        more = {"summary": entry.agent.tool_args_summary, "since": entry.began}
        return SimpleNamespace(**asdict(entry.agent) | more, expires_at=changes_at)

    def verdict(self, after=1, **fields):
        return self.at(time.time() + after, **fields)

    def state(self, after=1, **fields):
        verdict = self.verdict(after, **fields)
        return verdict.state, verdict.group


@pytest.fixture
def watch(agent, transcript):
    return Watch(agent, transcript)


@pytest.fixture
def subagent(agent):
    class Subagent(SimulatedAgent):
        transcript = agent.transcript.with_suffix("") / "subagents" / "agent-a1.jsonl"

    return Subagent(agent.config_dir, agent.pid, "", "")


def run(agent, command, **options):
    return agent.call("Bash", {"command": command}, **options)


def finish_turn(agent, watch):
    watch.set("busy")
    agent.prompt("Go")
    agent.reply("Done")
    watch.set("idle")


def test_a_finished_turn_is_done_until_seen_at(agent, watch):
    finish_turn(agent, watch)
    assert watch.state(after=0) == ("idle_repl", "done")
    assert watch.state(seen_at=time.time()) == ("idle_repl", "idle")
    assert watch.state(watched_since=time.time()) == ("idle_repl", "idle")


def test_a_headless_run_is_never_done(agent, watch):
    agent.write(entrypoint="sdk-cli")
    finish_turn(agent, watch)
    assert watch.state() == ("idle_repl", "idle")


def test_the_pid_file_alone_tells_a_finished_turn(agent, watch):
    watch.set("idle", ago=5)
    assert watch.state() == ("idle_repl", "idle")
    watch.set("busy", ago=2)
    watch.set("idle")
    assert watch.state(after=0) == ("idle_repl", "done")


def test_only_the_first_turn_can_end_before_there_is_a_transcript(watch):
    for expected in ("working", "done"):
        watch.set("busy")
        watch.set("idle")
        assert watch.state(after=0)[1] == expected
        assert watch.state()[1] == "done"


def test_a_turn_too_quick_to_be_seen_is_done(agent, watch):
    watch.set("idle", ago=5)
    agent.write(promptedAt=int(time.time() * 1000) - 100)
    assert watch.state() == ("idle_repl", "idle")
    watch.set("idle")
    assert watch.state() == ("idle_repl", "done")


def test_closing_a_menu_is_no_new_turn(agent, watch):
    finish_turn(agent, watch)
    seen_at = time.time()
    watch.history = watch.history.after(
        pidfile.PidFile(
            session_id=agent.fields["sessionId"], status="waiting", waiting_for="dialog open"
        ),
        time.time() + 1,
    )
    assert watch.history.own_menu
    watch.set("idle")
    assert watch.state(seen_at=seen_at) == ("idle_repl", "idle")


def test_a_menu_that_follows_a_turn_at_once_is_a_wait(agent, watch):
    finish_turn(agent, watch)
    watch.set("waiting", "dialog open")
    assert watch.state() == ("awaiting_dialog", "waiting")


def test_no_idle_prompt_shows_before_a_failure(agent, watch):
    watch.set("busy")
    agent.prompt("Go")
    before = watch.verdict(after=0)
    watch.set("idle")
    held = watch.verdict(after=0)
    assert (held.state, held.since) == ("generating", before.since)
    assert held.expires_at <= time.time() + 0.5
    assert watch.at(held.expires_at).state == "idle_repl"
    agent.fail("rate_limit", 429)
    assert watch.state(after=0, watched_since=float("inf")) == ("failed", "trouble")
    assert watch.state(seen_at=time.time() + 1) == ("failed", "idle")


def test_an_older_turns_end_is_not_taken_for_this_ones(agent, watch):
    agent.reply("Done", ago=5)
    watch.set("busy")
    watch.set("idle")
    assert watch.state(after=0) == ("generating", "working")


@pytest.mark.parametrize(
    ("error", "status", "reason"),
    [("billing_error", 400, "billing"), ("new", 503, "server"), ("new", 400, "other")],
)
def test_the_reason_of_a_failure(agent, watch, error, status, reason):
    agent.fail(error, status)
    watch.set("idle")
    assert watch.verdict().reason == reason


def test_quiet_counts_from_the_last_progress(agent, watch):
    run(agent, "make", ago=500)
    watch.set("busy", ago=900)
    working = watch.verdict()
    assert (working.state, working.summary) == ("executing_tool", "make")
    assert working.since == pytest.approx(time.time() - 500, abs=5)
    stalled = watch.at(working.expires_at)
    assert (stalled.state, stalled.reason, stalled.summary) == ("stalled", "quiet", "make")
    assert stalled.since == pytest.approx(working.since)


def test_waking_stalls_nobody_and_frees_nobody(agent, watch):
    now = time.time()
    agent.prompt("Go", ago=5000)
    watch.set("busy", ago=5000)
    assert watch.state(woke_at=now, slept_at=now - 4900)[0] == "generating"
    assert watch.state(woke_at=now, slept_at=now - 4000)[0] == "stalled"
    assert watch.state(after=601, woke_at=now, slept_at=now - 4900)[0] == "stalled"


def test_a_transcript_that_cannot_be_read_proves_no_stall(agent, watch):
    agent.prompt("Go")
    agent.transcript.write_text('{"type": "a new format"}\n')
    watch.set("busy", ago=5000)
    assert watch.state() == ("generating", "working")


def test_a_subagents_progress_counts(agent, subagent, watch):
    agent.call("Agent", {"description": "Check"}, ago=900)
    watch.set("busy", ago=900)
    assert watch.state()[0] == "stalled"
    run(subagent, "make")
    assert (watch.verdict().state, watch.verdict().summary) == ("executing_tool", "Check")


def test_a_dead_processs_subagent_does_not_run(agent, subagent, watch):
    run(subagent, "make", ago=60)
    os.utime(subagent.transcript, (time.time() - 60,) * 2)
    agent.write(startedAt=int(time.time() * 1000))
    agent.prompt("Go on")
    watch.set("busy")
    assert watch.state()[0] == "generating"


@pytest.mark.parametrize("in_subagent", [False, True])
def test_eight_equal_results_are_a_loop(agent, subagent, watch, in_subagent):
    agent.prompt("Go")
    watch.set("busy")
    caller = subagent if in_subagent else agent
    for _ in range(8):
        assert watch.verdict().reason is None
        caller.result(run(caller, "make"), "error")
    again = run(caller, "make")
    assert (watch.verdict().reason, watch.verdict().summary) == ("loop", "make")
    caller.result(again, "ok")
    assert watch.verdict().reason is None


def test_polling_with_changing_results_is_no_loop(agent, watch):
    watch.set("busy")
    for number in range(20):
        agent.result(run(agent, "status"), f"{number} %")
    assert watch.state() == ("generating", "working")


def test_a_call_that_may_have_finished_is_not_given_at_once(agent, watch):
    run(agent, "older")
    os.utime(agent.transcript, (time.time() - 1,) * 2)
    agent.wait()
    evidence = watch.evidence()
    first = watch.at(evidence.file.status_at)
    assert (first.state, first.summary) == ("awaiting_permission", None)
    assert watch.at(first.expires_at).summary == "older"


def test_the_screen_wins_over_the_transcript(agent, watch):
    run(agent, "git push origin main")
    agent.wait()
    verdict = watch.verdict(screen=permission("git push origin main --force"))
    assert verdict.summary == verdict.dialog.text == "git push origin main --force"


def test_the_transcript_settles_a_doubtful_wrap(agent, watch):
    agent.wait()
    screen = permission(f"│ echo {'a' * 50}", "│ and more")
    doubtful = watch.verdict(screen=screen).dialog
    run(agent, f"echo {'a' * 50} and more")
    certain = watch.verdict(screen=screen).dialog
    assert (doubtful.complete, certain.complete) == (False, True)
    assert (certain.id, certain.text) == (doubtful.id, f"echo {'a' * 50} and more")


def test_a_dialog_with_no_top_takes_only_a_call_that_ends_alike(agent, watch):
    run(agent, "cd app && git push")
    agent.wait()

    def topless(end):
        return watch.verdict(screen=permission(end).split("\n", 4)[4])

    assert topless("git push").summary == "cd app && git push"
    assert not topless("git push").dialog.complete
    assert topless("git pull").summary is None


def test_two_conversations_that_may_be_asking_give_no_call(agent, subagent, watch):
    agent.prompt("Go")
    run(subagent, "sleep 100")
    agent.wait()
    assert watch.verdict().summary is None


def test_a_question_is_never_about_a_command(agent, watch):
    run(agent, "sleep 100")
    watch.set("waiting", "input needed")
    assert (watch.verdict().state, watch.verdict().tool) == ("awaiting_user_question", None)


def test_a_jobs_needs_give_the_detail(agent, watch):
    agent.wait()
    verdict = watch.verdict(job_needs="approve Bash: TOKEN=abc deploy")
    assert (verdict.tool, verdict.summary) == ("Bash", "TOKEN=[masked] deploy")
    assert watch.state(job_needs="approve plan")[0] == "awaiting_plan_approval"


def test_a_dialogs_id_names_one_process_one_wait_and_one_text(agent, watch):
    def name(command="ls", **fields):
        return watch.verdict(screen=permission(command), **fields).dialog.id

    agent.wait(ago=1)
    names = [name(), name("ls -l"), name(process="1:2")]
    assert name() == names[0]
    agent.wait()
    assert len({*names, name()}) == 4


def write_row(agent, ago=0, **row):
    at = datetime.fromtimestamp(time.time() - ago, UTC).isoformat()
    with agent.transcript.open("a") as file:
        file.write(json.dumps({"timestamp": at, **row}) + "\n")


def write_result(agent, call_id, result):
    content = [{"type": "tool_result", "tool_use_id": call_id, "content": ""}]
    write_row(agent, type="user", message={"content": content}, toolUseResult=result)


def test_no_transcript_proves_no_stall(watch):
    watch.set("busy", ago=5000)
    assert watch.state() == ("generating", "working")


def test_nor_does_one_that_this_turn_is_not_written_to(agent, watch):
    agent.reply("Done", ago=6000)
    watch.set("busy", ago=5000)
    assert watch.state() == ("generating", "working")


def test_a_result_that_is_written_before_its_call_closes_it(agent, watch):
    watch.set("busy")
    agent.prompt("Go")
    write_result(agent, "early", {})
    call = {"type": "tool_use", "id": "early", "name": "Bash", "input": {"command": "ls"}}
    write_row(agent, type="assistant", message={"content": [call]})
    assert (watch.verdict().state, watch.verdict().tool) == ("generating", None)


@pytest.mark.parametrize(
    "row",
    [
        {"type": "system", "subtype": "turn_duration", "pendingBackgroundAgentCount": 1},
        {"type": "queue-operation", "operation": "enqueue", "content": "and then this"},
    ],
)
def test_the_pause_before_a_turn_that_follows_by_itself_is_not_done(agent, watch, row):
    finish_turn(agent, watch)
    write_row(agent, **row)
    assert watch.state(after=1)[1] == "working"
    assert watch.state(after=3) == ("idle_repl", "done")


def test_a_turn_that_never_ran_is_not_done(agent, watch):
    agent.prompt("Go", ago=9)
    agent.reply("Done", ago=8)
    watch.set("busy")
    watch.set("idle")
    assert watch.state(watched_since=1) == ("idle_repl", "idle")


def test_a_shell_that_ends_in_the_turn_that_started_it_leaves_that_turn_done(agent, watch):
    watch.set("busy")
    agent.prompt("Go")
    write_result(agent, run(agent, "make"), {"backgroundTaskId": "b1"})
    agent.reply("It runs.")
    watch.set("shell")
    assert watch.state() == ("background_shell", "working")
    write_row(agent, type="queue-operation", operation="enqueue", content="<task-id>b1</task-id>")
    write_row(agent, type="queue-operation", operation="remove")
    assert watch.state() == ("background_shell", "done")


@pytest.mark.parametrize(
    ("words", "stops", "group", "reason"),
    [
        ("Nothing new.", False, "idle", "scheduled"),
        ("It failed. Retry?", False, "done", "question"),
        ("It is deployed.", True, "done", None),
    ],
)
def test_a_tick_is_done_only_if_it_asks_or_stops_its_timer(
    agent, watch, words, stops, group, reason
):
    finish_turn(agent, watch)
    watch.set("busy")
    write_row(agent, type="system", subtype="scheduled_task_fire", taskId="t", cron="*/5 * * * *")
    if stops:
        write_result(agent, agent.call("CronDelete", {"id": "t"}), {"id": "t"})
    agent.reply(words)
    watch.set("idle")
    verdict = watch.verdict()
    assert (verdict.group, verdict.reason, verdict.until is None) == (group, reason, stops)


@pytest.mark.parametrize(("notice", "grace"), [("", 0), ("set to continue automatically", 150)])
def test_a_limit_that_has_reset_is_trouble_again(agent, watch, notice, grace):
    resets_at = int(time.time()) + 3600
    watch.set("busy")
    agent.prompt("Go")
    error = {
        "isApiErrorMessage": True,
        "error": "rate_limit",
        "quotaLimits": {"resetsAt": resets_at},
    }
    write_row(agent, type="assistant", message={"content": []}, **error)
    write_row(agent, type="system", subtype="informational", content=notice)
    watch.set("idle")
    seen = {"seen_at": time.time() + 1}
    before = watch.at(resets_at + grace - 1, **seen)
    assert (before.group, before.reason, before.expires_at) == (
        "idle",
        "rate_limit",
        resets_at + grace,
    )
    after = watch.at(resets_at + grace, **seen)
    assert (after.state, after.group, after.reason) == ("failed", "trouble", "limit_reset")
    assert before.until.timestamp() == after.until.timestamp() == resets_at
    assert watch.at(resets_at + 9999, **seen).since == after.since


def test_a_tick_keeps_an_unseen_question_and_one_that_takes_a_prompt_is_done(agent, watch):
    def tick(*rows):
        watch.set("busy")
        write_row(agent, type="system", subtype="scheduled_task_fire", taskId="t", cron="* * * * *")
        for row in rows:
            write_row(agent, type="queue-operation", **row)
        agent.reply("Nothing new.")
        watch.set("idle")
        return watch.verdict()

    watch.set("busy")
    agent.prompt("Go")
    agent.reply("Shall I push?")
    watch.set("idle")
    asked = watch.verdict()
    for after in (tick(), tick()):
        assert (after.group, after.since, after.last_message) == (
            "done",
            asked.since,
            "Shall I push?",
        )
    assert watch.state(seen_at=asked.since + 0.0001) == ("idle_repl", "idle")
    typed = {"operation": "enqueue", "content": "And now?"}
    answered = tick(typed, {"operation": "remove", "reason": "absorbed_mid_turn"})
    assert (answered.group, answered.last_message) == ("done", "Nothing new.")

"""What a busy agent does, and how its turn ends."""

import os
import signal
import threading
import time
from datetime import datetime

from rig import until
from scenarios.claude.steps import bash, usage_limit
from scenarios.shared.steps import Hang, Refusal, Reply, call

ERRORS = {
    "rate_limit": Refusal(429, "rate_limit_error"),
    "auth": Refusal(401, "authentication_error"),
    "billing": Refusal(400, "invalid_request_error", "Your credit balance is too low"),
    "server": Refusal(500, "api_error"),
    "overloaded": Refusal(529, "overloaded_error"),
    "other": Refusal(400, "invalid_request_error"),
}
# Runs until the scenario makes the file.
GATED = "sh gate.sh"


def start_gated(stage):
    folder = stage.folder("api")
    (folder / "gate.sh").write_text("until rm open 2>/dev/null; do sleep 0.1; done; false")
    return stage.start("api", "--allowedTools", f"Bash({GATED})"), folder / "open"


def test_generating_a_tool_and_a_background_shell(stage, witness):
    claude, gate = start_gated(stage)
    go_on = threading.Event()
    first = Reply("Let me see.", [("Bash", {"command": GATED})], hold=go_on)
    claude.play(first, bash(GATED, run_in_background=True))
    witness.sees(claude, "generating", group="working", tool=None)
    go_on.set()
    witness.sees(claude, "executing_tool", tool="Bash", tool_args_summary=GATED)
    gate.touch()
    witness.sees(claude, "background_shell", group="working", tool=None)

    go_on.clear()
    claude.play(Reply("Meanwhile.", hold=go_on))
    witness.sees(claude, "generating")
    go_on.set()
    witness.sees(claude, "background_shell", group="done", last_message="Meanwhile.")
    gate.touch()
    witness.sees(claude, "idle_repl", group="done", last_message="Done.")

    claude.play(bash(GATED, run_in_background=True), Reply("It runs. Shall I go on?"))
    witness.sees(claude, "background_shell", group="done", reason="question")


def test_a_subagent_runs_after_the_turn(stage, witness):
    claude, gate = start_gated(stage)
    claude.play(call("Agent", description="Check the build", prompt=stage.api.script(bash(GATED))))
    claude.until(lambda: claude.transcript.exists() and "end_turn" in claude.transcript.read_text())
    task = {"tool": "Agent", "tool_args_summary": "Check the build"}
    witness.sees(claude, "executing_tool", **task, keep="subagent-after-turn")
    gate.touch()
    witness.sees(claude, "idle_repl", group="done")
    assert witness.times_done(claude) == 1


def test_api_errors(stage, witness):
    stage.export(DISABLE_AUTO_COMPACT="1")
    claude = stage.start("api")
    too_long = Refusal(400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000")
    for reason, refusal in (ERRORS | {"too_long": too_long}).items():
        claude.play(refusal)
        witness.sees(claude, "failed", group="trouble", reason=reason)
    assert "done" not in {event["group"] for event in witness.events(claude)}
    claude.play(Reply("Back again."))
    witness.sees(claude, "idle_repl", group="done", reason=None)


def test_an_interrupted_turn_is_neither_failed_nor_done(stage, witness):
    claude, _ = start_gated(stage)
    never = threading.Event()
    for step, state in (
        (Reply("Half of it.", hold=never), "generating"),
        (bash(GATED), "executing_tool"),
        (Hang(), "generating"),
    ):
        requests = len(stage.api.turns)
        claude.play(step)
        witness.sees(claude, state)
        claude.until(lambda before=requests: len(stage.api.turns) > before)
        claude.keys("Escape")
        witness.sees(claude, "idle_repl", group="idle")
        claude.keys("C-u")  # with no answer yet, the prompt returns to the input box
    assert {event["group"] for event in witness.events(claude)} == {"idle", "working"}


def test_a_hang_and_a_loop_stall_and_recover(stage, witness):
    stage.box.tmux("set", "-g", "@lookout-stall-after", "2s")
    stage.box.lookout("start")
    claude = stage.start("api")
    go_on = threading.Event()
    claude.play(Reply("Thinking.", hold=go_on))
    witness.sees(claude, "stalled", group="trouble", reason="quiet")
    assert "quiet" in stage.box.format("#{E:@lookout-label}", claude.pane)
    go_on.set()
    witness.sees(claude, "idle_repl", group="done")

    go_on.clear()
    claude.play(*[bash("echo again")] * 8, Reply("Enough.", hold=go_on))
    looping = {"reason": "loop", "tool": "Bash", "tool_args_summary": "echo again"}
    witness.sees(claude, "stalled", **looping, keep="loop")
    go_on.set()
    witness.sees(claude, "idle_repl", group="done")


def test_an_editor_a_menu_and_a_turn_that_never_ran(stage, witness):
    box = stage.box
    box.tmux("set", "-g", "@lookout-stall-after", "2s")
    box.lookout("start")
    (box.bin / "edit").write_text("#!/bin/sh\necho editing; read -r _\n")
    (box.bin / "edit").chmod(0o755)
    stage.export(EDITOR="edit")
    refusing = {"type": "command", "command": "if grep -q never; then exit 2; fi"}
    stage.configure(hooks={"UserPromptSubmit": [{"hooks": [refusing]}]})
    claude, go_on = stage.start("api"), threading.Event()

    def refused_prompt():
        claude.say("never")
        claude.until(lambda: claude.screen.rpartition("●")[2].count("blocked by hook"))
        witness.sees(claude, "idle_repl", group="idle")
        claude.keys("C-u")

    refused_prompt()
    claude.play(Reply("Thinking.", hold=go_on))
    claude.shows("Thinking.")
    claude.keys("C-g")
    claude.shows("editing")
    witness.sees(claude, "stalled", reason="editor")
    claude.keys("Enter")
    claude.shows("\n❯")
    claude.say("/help")
    claude.shows("For more help")
    go_on.set()
    witness.sees(claude, "awaiting_dialog", group="done")
    claude.keys("Escape")
    witness.sees(claude, "idle_repl", group="done")
    refused_prompt()
    assert witness.times_done(claude) == 1


def moment(record):
    return datetime.fromisoformat(record["until"]).timestamp()


def test_timers(stage, witness):
    """Claude Code's timers run on whole minutes, so this takes up to one and a half."""
    cron, wake = stage.start("cron"), stage.start("wake")
    tick = stage.api.script(Reply("Nothing new."))
    cron.play(call("CronCreate", cron="* * * * *", prompt=tick, recurring=True), Reply("Set."))
    first = witness.sees(cron, "idle_repl", group="done", reason="scheduled")
    later = {"delaySeconds": 600, "reason": "CI", "prompt": "look", "noop": False}
    wake.play(call("ScheduleWakeup", **later), Reply("Set."))
    record = witness.sees(wake, "idle_repl", reason="scheduled")
    assert 590 < moment(record) - time.time() < 670
    assert "wakes " in stage.box.format("#{E:@lookout-label}", wake.pane)
    wake.play(call("ScheduleWakeup", stop=True))
    witness.sees(wake, "idle_repl", group="done", reason=None, until=None)

    until(lambda: "Nothing new." in cron.screen, 120)
    record = witness.sees(cron, "idle_repl", reason="scheduled", last_message="Nothing new.")
    assert (record["group"], witness.times_done(cron)) == ("idle", 1)
    assert abs(moment(record) - moment(first) - 60) < 10


def test_usage_limits(stage, witness):
    stage.export(ANTHROPIC_API_KEY=None, CLAUDE_CODE_OAUTH_TOKEN="made-up")
    claude, resets_at = stage.start("api"), int(time.time()) + 2 * 86400
    claude.play(usage_limit(resets_at))
    record = witness.sees_wait(claude, "awaiting_dialog")
    assert (record["reason"], moment(record)) == ("rate_limit", resets_at)
    shown = time.strftime("limit resets %b %-d %H:%M", time.gmtime(resets_at))
    assert shown in stage.box.format("#{E:@lookout-label}", claude.pane)
    assert shown in stage.box.lookout("list").stdout
    claude.reply("Escape")
    witness.sees(claude, "failed", reason="rate_limit", until=record["until"])

    alerts = stage.box.home / "alerts"
    stage.box.tmux("set", "-g", "@lookout-alert-command", f"cat >> {alerts}")
    stage.box.lookout("start")
    soon = stage.start("web")
    soon.play(usage_limit(int(time.time()) + 5))
    soon.shows("ontinuing")
    witness.sees(soon, "failed", reason="rate_limit")
    soon.keys("Escape")  # so that it will not go on by itself
    witness.sees(soon, "failed", group="trouble", reason="limit_reset")
    soon.until(lambda: alerts.exists() and alerts.read_text().count("limit_reset") == 1)


def test_a_turn_that_was_cut_short_is_marked_after_resuming(stage, witness):
    claude = stage.start("api")
    for stop in (signal.SIGKILL, signal.SIGHUP):
        claude.play(Reply("Half of it.", hold=threading.Event()))
        claude.shows("Half of it.")
        session = witness.sees(claude, "generating")["session_id"]
        claude.until(lambda c=claude: c.transcript.exists() and "task-" in c.transcript.read_text())
        os.kill(claude.pid, stop)
        claude.exited()
        claude = stage.shell("api").launch("--resume", session).ready()
        witness.sees(claude, "idle_repl", group="idle", reason="cut_short")
    claude.play(Reply("The rest."))
    witness.sees(claude, "idle_repl", group="done", reason=None)

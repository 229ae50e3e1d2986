"""What a busy agent does, and how its turn ends."""

import threading

from scenarios.claude.fake_api import Hang, Refusal, Reply, bash, call

ERRORS = {
    "rate_limit": Refusal(429, "rate_limit_error"),
    "auth": Refusal(401, "authentication_error"),
    "billing": Refusal(400, "invalid_request_error", "Your credit balance is too low"),
    "server": Refusal(500, "api_error"),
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
    witness.sees(claude, "background_shell")
    gate.touch()
    witness.sees(claude, "idle_repl", group="done")


def test_a_subagent_runs_after_the_turn(stage, witness):
    claude, gate = start_gated(stage)
    claude.play(call("Agent", description="Check the build", prompt=stage.api.script(bash(GATED))))
    claude.until(lambda: claude.transcript.exists() and "end_turn" in claude.transcript.read_text())
    task = {"tool": "Agent", "tool_args_summary": "Check the build"}
    witness.sees(claude, "executing_tool", **task, keep="subagent-after-turn")
    gate.touch()
    witness.sees(claude, "idle_repl", group="done")


def test_api_errors(stage, witness):
    claude = stage.start("api")
    for reason, refusal in ERRORS.items():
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
        requests = stage.api.turn_requests
        claude.play(step)
        witness.sees(claude, state)
        claude.until(lambda before=requests: stage.api.turn_requests > before)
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

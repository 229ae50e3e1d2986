"""How real processes join their panes, from the trust question to a crash."""

import os
import signal
import threading

from scenarios.claude.driver import Claude
from scenarios.claude.steps import LATE, bash
from scenarios.shared.steps import Hang, Reply

PUSH = ("awaiting_permission", "Bash", "git push origin main")


def job_of(stage, claude):
    """The background job's process, as seen from that pane."""
    job = Claude(stage, claude.pane)
    (job.pid,) = claude.until(
        lambda: [f["pid"] for f in stage.pid_files() if f["kind"] == "bg" and not f.get("spare")]
    )
    return job


def test_the_trust_question(stage, witness):
    claude = stage.shell("fresh", trusted=False).launch()
    record = witness.sees_wait(claude, "awaiting_trust")
    assert (record["pane"], record["name"]) == (claude.pane, "fresh")
    refused = stage.box.lookout("answer", claude.pane, "--dialog", "0", "--allow", check=False)
    assert (refused.returncode, "trust" in refused.stderr) == (1, True)
    claude.trust()
    witness.sees(claude, "idle_repl", group="idle")


def test_ctrl_z_a_moved_pane_and_a_crash(stage, witness):
    box = stage.box
    claude = stage.start("api")
    claude.play(Hang())
    witness.sees(claude, "generating")
    box.tmux("select-window", "-t", claude.pane)
    client = box.attach()
    client.type("\x1a")
    witness.sees(claude, "suspended", group="idle")
    client.type("fg\r")
    witness.sees(claude, "generating")
    client.close()

    box.tmux("new-session", "-d", "-s", "other")
    box.tmux("move-window", "-s", claude.pane, "-t", "other:7")
    witness.sees(claude, "generating", pane=claude.pane, target="other:7.0")

    os.kill(claude.pid, signal.SIGKILL)
    crashed = witness.sees(claude, "crashed", group="trouble")

    resumed = Claude(stage, claude.pane).launch("--resume", crashed["session_id"]).ready()
    witness.sees(resumed, "idle_repl", group="idle", session_id=crashed["session_id"])


def test_print_mode_is_headless_and_never_done(stage, witness):
    go_on = threading.Event()
    claude = stage.shell("script").launch("-p", stage.api.script(Reply("Hello.", hold=go_on)))
    witness.sees(claude, "generating", kind="headless", pane=claude.pane)
    go_on.set()
    claude.until(lambda: witness.events(claude)[-1]["event"] == "gone")
    assert {event["group"] for event in witness.events(claude)} <= {"idle", "working"}


def test_print_mode_under_an_agent_leaves_it_the_pane(stage, witness):
    outer = stage.start("api", "--allowedTools", "Bash(claude *)")
    outer.play(bash(f"claude -p {stage.api.script(Hang())} --permission-mode manual"))
    inner = Claude(stage, outer.pane)
    (inner.pid,) = outer.until(lambda: {file["pid"] for file in stage.pid_files()} - {outer.pid})
    witness.sees(inner, "generating", kind="headless", pane=outer.pane)
    witness.sees(outer, "executing_tool", kind="interactive", tool="Bash")
    outer.until(lambda: stage.box.format("#{E:@lookout-state}", outer.pane) == "executing_tool")


def test_a_background_job_and_attaching_to_it(stage, witness):
    box = stage.box
    stage.keep_border_rows()
    shell = stage.shell("job")
    prompt = stage.api.script(bash(PUSH[2], gap=LATE))
    shell.keys(f"claude --permission-mode manual --bg {prompt}", "Enter")
    job = job_of(stage, shell)
    record = witness.sees_wait(job, *PUSH)
    assert (record["kind"], record["pane"]) == ("background", None)

    client = box.attach()
    client.press("A")
    client.shows("Do you want to proceed?", timeout=30)
    job.pane = box.pane_of(client)
    witness.sees(job, PUSH[0], pane=job.pane)
    assert [record["pid"] for record in box.records()] == [job.pid]
    job.reply("1")
    witness.sees(job, "idle_repl")


def test_a_parked_conversation_is_one_agent_on_its_pane(stage, witness):
    claude = stage.start("api")
    claude.play(Reply("Hello."))
    witness.sees(claude, "idle_repl", group="done")
    claude.keys("Left")
    claude.until(lambda: claude.file.get("parkedJobId"))
    job = job_of(stage, claude)
    claude.until(lambda: job.file.get("status") == "idle" and "Hello." in claude.screen)
    claude.keys("Enter")
    claude.shows("manual mode on")
    # Opened while it still starts, 2.1.358 draws only a part of the job. A new size redraws it.
    stage.box.tmux("resize-window", "-t", claude.pane, "-x", 100)
    claude.shows("● Hello.")
    assert witness.times_done(job) == 0
    job.play(bash(PUSH[2], gap=LATE))
    record = witness.sees_dialog(job, *PUSH)
    assert record["pane"] == claude.pane
    assert len(stage.box.records()) == 1

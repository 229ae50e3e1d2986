"""What has to hold alike for every program. A scenario runs many of these on one started agent.

Each takes the witness and an agent at an empty prompt, and leaves it there unless it says otherwise.
"""

import json
import os
import signal
import threading
from pathlib import Path

import psutil

from rig import until
from scenarios.shared.pane import PATIENCE
from scenarios.shared.steps import Refusal, Reply
from tmux_lookout.system.processes import live

PROMPTS = ("!touch ran", "/quit", "@notes.md", "? one\n\ntwo")
"""Texts that a program would take for a command, a file or a key if they were typed."""


def fresh(witness, agent):
    fields = {"program": agent.stage.program, "pane": agent.pane, "cwd": str(_folder(agent))}
    witness.sees(agent, "idle_repl", group="idle", keep="fresh", **fields)


def turn(witness, agent, text="The cache is in place."):
    go_on = threading.Event()
    agent.play(Reply(text, hold=go_on))
    witness.sees(agent, "generating", group="working", keep="generating")
    go_on.set()
    return witness.sees(agent, "idle_repl", group="done", last_message=text, keep="finished")


def asks_to_run(witness, agent, command, *then, **options):
    """Leaves it waiting, and returns its record."""
    agent.play(agent.stage.command(command), *then)
    wait = ("awaiting_permission", agent.stage.command_tool, command)
    return witness.sees_dialog(agent, *wait, **options)


def answer(agent, *choice):
    """Answers what `lookout show` shows, and returns that."""
    shown = json.loads(agent.box.lookout("show", agent.pane, "--json").stdout)
    agent.box.lookout("answer", agent.pane, "--dialog", shown["id"], *choice)
    return shown


def command_denied_and_allowed(witness, agent, **options):
    """`options` go to the witness, for the wait."""
    made, gate = _folder(agent) / "made", _folder(agent) / "gate"
    os.mkfifo(gate)
    command = "touch made && cat gate"
    stale = asks_to_run(witness, agent, command, keep="command", **options)["dialog"]["id"]
    shown = answer(agent, "--deny")
    assert (shown["kind"], shown["text"], shown["whole"]) == ("command", command, True)
    witness.sees(agent, "idle_repl", group="idle", keep="denied")

    asks_to_run(witness, agent, command, Reply("It is made."))
    late = agent.box.lookout("answer", agent.pane, "--dialog", stale, "--allow", check=False)
    assert (late.returncode, made.exists()) == (1, False)
    answer(agent, "--allow")
    agent.until(made.exists)
    witness.sees(agent, "executing_tool", group="working", keep="tool-running")
    gate.write_text("open\n")
    witness.sees(agent, "idle_repl", group="done", last_message="It is made.")


def sent_text_stays_text(witness, agent, prompts=PROMPTS):
    api = agent.stage.api
    (_folder(agent) / "notes.md").write_text("Not to be attached")
    for number, prompt in enumerate(prompts):
        agent.box.lookout("send", agent.pane, f"{prompt}\n{api.script(Reply(f'Got {number}.'))}")
        witness.sees(agent, "idle_repl", group="done", last_message=f"Got {number}.")
        heard = "\n".join(api.heard())
        assert prompt in heard
        assert "Not to be attached" not in heard
    assert not (_folder(agent) / "ran").exists()


def interrupted(witness, agent):
    agent.play(Reply("Half of it.\n\nAnd", hold=threading.Event()))
    agent.shows("Half of it.")
    witness.sees(agent, "generating")
    times_done = witness.times_done(agent)
    agent.interrupt()
    witness.sees(agent, "idle_repl", group="idle", keep="interrupted")
    assert witness.times_done(agent) == times_done


def failure(witness, agent, status=400, reason="other"):
    agent.play(Refusal(status))
    witness.sees(agent, "failed", group="trouble", reason=reason, keep=f"failed-{status}")


def two_in_one_folder(witness, first, second):
    """Neither gets the other's state, call, message or session."""
    asks_to_run(witness, first, "touch first", Reply("The first is done."))
    second.play(Reply("The second is done."))
    witness.sees(second, "idle_repl", group="done")
    asks_to_run(witness, second, "touch second")
    answer(first, "--allow")
    witness.sees(first, "idle_repl", group="done")
    witness.sees(second, "awaiting_permission", tool_args_summary="touch second")
    answer(second, "--deny")
    witness.sees(second, "idle_repl", group="idle")

    assert [path.name for path in _folder(first).glob("[fs]*")] == ["first"]
    assert "The second is done." not in witness.values(first, "last_message")
    assert "The first is done." not in witness.values(second, "last_message")
    assert not witness.values(first, "session_id") & witness.values(second, "session_id")


def killed(witness, agent):
    """In a wait, so that its title, dialog and files all stay as they were. Leaves the shell."""
    asks_to_run(witness, agent, "touch never")
    os.kill(agent.pid, signal.SIGKILL)
    witness.sees(agent, "crashed", group="trouble", keep="killed")


def exits(witness, agent):
    """Leaves the shell."""
    agent.quit()
    witness.sees_gone(agent, keep="exited")


def restored(witness, agent):
    """Kills the server. Returns the agent that is back, whose flags the caller can check."""
    box, stage = agent.box, agent.stage
    before = turn(witness, agent, "Remember me.")
    until(lambda: any(box.state_dir.glob(f"conversations/*{before['session_id']}*")))
    server = int(box.format("#{pid}"))
    box.tmux("kill-server")
    until(lambda: not live(server))
    agent.exited()

    requests = len(stage.api.turns)
    box.serve(columns=110).lookout("start")
    box.lookout("restore", timeout=120)
    (record,) = until(
        lambda: [each for each in box.records() if each["session_id"] == before["session_id"]],
        PATIENCE,
    )
    back = stage.pane_class(stage, record["pane"]).find()
    back.shows("Remember me.")
    back.record(state="idle_repl", cwd=before["cwd"], target=before["target"])
    assert len(stage.api.turns) == requests
    return back


def _folder(agent):
    return Path(psutil.Process(agent.pid).cwd())

"""Copilot's states, from its start to its end."""

import json
import os
import sys
import threading
from pathlib import Path

from scenarios.shared import checks
from scenarios.shared.steps import Reply, call

MCP_SERVER = Path(__file__).parents[1] / "claude/mcp_server.py"


def test_turns(stage, witness):
    server = {"type": "local", "command": sys.executable, "args": [str(MCP_SERVER)], "tools": ["*"]}
    stage.write(".copilot/mcp-config.json", {"mcpServers": {"ship": server}})
    agent = stage.shell("api", trusted=False).launch()
    witness.sees_wait(agent, "awaiting_trust", keep="trust", needs_screen=True)
    agent.keys("1")
    checks.fresh(witness, agent.ready())
    record = checks.turn(witness, agent)
    assert (record["model"], record["mode"], record["name"]) == ("fake-model", "manual", "task-1")
    assert "Copilot CLI" in stage.box.lookout("doctor", check=False).stdout

    agent.say("/permissions")
    agent.shows("Select Permission Mode")
    witness.sees(agent, "idle_repl", keep="menu")
    agent.keys("Escape")
    agent.ready()

    checks.failure(witness, agent)
    checks.interrupted(witness, agent)
    _subagent_asks(stage, witness, agent)
    _background_shell(stage, witness, agent)
    _server_asks(witness, agent)
    _two_sessions(stage, witness, agent)
    _autopilot(stage, witness, agent)
    checks.killed(witness, agent)

    session_id = witness.events(agent)[-1]["session_id"]
    agent.exited().launch(f"--resume={session_id}")
    witness.sees_wait(agent, "awaiting_trust")
    agent.keys("1")
    agent.ready()
    witness.sees(agent, "idle_repl", group="idle", reason="cut_short", keep="resumed")
    assert witness.values(agent, "session_id") == {session_id}
    checks.exits(witness, agent)


def _subagent_asks(stage, witness, agent):
    times_done, go_on = witness.times_done(agent), threading.Event()
    prompt = stage.api.script(stage.command("touch below"), Reply("Below.", hold=go_on))
    task = {
        "description": "Look",
        "agent_type": "general-purpose",
        "name": "look",
        "prompt": prompt,
    }
    agent.play(call("task", mode="background", **task), Reply("It is looking."))
    witness.sees_dialog(agent, "awaiting_permission", "bash", "touch below", keep="subagent-asks")
    agent.shows("It is looking.")
    checks.answer(agent, "--allow")
    witness.sees(agent, "executing_tool", tool="task", keep="subagent-working")
    go_on.set()
    witness.sees(agent, "idle_repl", group="done")
    assert witness.times_done(agent) == times_done + 1


def _background_shell(stage, witness, agent):
    os.mkfifo(gate := stage.folder("api", trusted=False) / "gate")
    agent.play(
        call("bash", command="cat gate > out", description="Wait", mode="async"), Reply("Begun.")
    )
    witness.sees_dialog(agent, "awaiting_permission", "bash", "cat gate > out")
    checks.answer(agent, "--allow")
    witness.sees(agent, "background_shell", group="working", keep="background-shell")
    gate.write_text("open\n")
    witness.sees(agent, "idle_repl", group="done")


def _server_asks(witness, agent):
    agent.play(call("ship-login", team="web"), Reply("Signed in."))
    arguments = json.dumps({"team": "web"})
    witness.sees_dialog(agent, "awaiting_permission", "ship-login", arguments, keep="mcp-tool")
    checks.answer(agent, "--allow")
    form = ("awaiting_user_question", "ship-login", "Which account shall I use?")
    witness.sees_wait(agent, *form, keep="mcp-form", needs_screen=True)
    agent.keys("Escape")
    witness.sees(agent, "idle_repl", group="done", last_message="Signed in.")


def _two_sessions(stage, witness, agent):
    """`/new` leaves a session at work out of sight, where it may come to ask."""
    go_on, (asks,) = threading.Event(), stage.command("touch behind").calls
    agent.play(Reply("One moment.", [asks], hold=go_on), Reply("Behind is done."))
    first = witness.sees(agent, "generating")["session_id"]
    agent.say("/new")
    assert witness.sees(agent, "generating", reason="other_session")["session_id"] != first
    go_on.set()
    wait = ("awaiting_permission", "bash", "touch behind")
    assert not witness.sees_wait(agent, *wait, reason="other_session", keep="other-session")[
        "dialog"
    ]
    assert stage.box.lookout("send", agent.pane, "hello", check=False).returncode == 1

    agent.say("/quit")  # closes the session in sight
    witness.sees(agent, "awaiting_permission", reason=None, session_id=first)
    agent.shows("Do you want to run")
    checks.answer(agent, "--allow")
    witness.sees(agent, "idle_repl", group="done", last_message="Behind is done.")


def _autopilot(stage, witness, agent):
    """It denies what it would have asked, and goes on from turn to turn until it calls the task done."""
    for mode in ("plan", "autopilot"):
        agent.keys("BTab")
        witness.sees(agent, "idle_repl", mode=mode)
    steps = (
        stage.command("touch alone"),
        Reply("Not yet."),
        call("task_complete", summary="All done."),
    )
    agent.play(*steps)
    witness.sees_wait(agent, "awaiting_dialog", keep="autopilot-asks", needs_screen=True)
    agent.keys("2")
    witness.sees(agent, "idle_repl", group="done", last_message="All done.", keep="autopilot-done")
    assert "Not yet." not in witness.values(agent, "last_message")
    agent.keys("BTab")
    witness.sees(agent, "idle_repl", mode="manual")

"""`show`, `answer`, `send` and `restore` on the real Copilot."""

import json
import os
import signal

import psutil

from scenarios.shared import checks
from scenarios.shared.steps import Reply, call

ASKS = ("awaiting_user_question", "ask_user")
DATABASE = {"type": "string", "title": "Database", "enum": ["Alpha", "Beta"]}
LONG_PROMPT = "& one\n" + "and more\n" * 12 + "last\\"


def test_dialogs_and_prompts(stage, witness):
    agent = stage.start("api", size=(80, 24))
    checks.command_denied_and_allowed(witness, agent)
    _edit(stage, witness, agent)
    _questions(stage, witness, agent)
    checks.sent_text_stays_text(witness, agent, ("!touch ran", "/quit @notes.md", LONG_PROMPT))
    stage.box.lookout("send", agent.pane, "exit")
    agent.until(lambda: stage.api.heard()[-1].rstrip().endswith("exit"))
    witness.sees(agent, "idle_repl", last_message="Done.")
    _plan(witness, agent)
    stage.box.tmux("resize-window", "-t", agent.pane, "-x", 59, "-y", 16)
    _queued_and_long_commands(stage, witness, agent)


def test_two_in_one_folder_and_restore(stage, witness):
    first = stage.start("api", "--allow-tool=write", "--deny-tool=shell(git push)")
    second = stage.start("api", "--log-level", "none")
    checks.two_in_one_folder(witness, first, second)

    witness.sees(second, "idle_repl", source="files", keep="no-log")
    before = witness.values(second, "session_id")
    second.say("/clear")
    second.until(lambda: witness.values(second, "session_id") != before)
    checks.exits(witness, second.ready())

    back = checks.restored(witness, first)
    assert psutil.Process(back.pid).cmdline()[2:] == ["--deny-tool=shell(git push)"]
    # Copilot itself would bring that back, so this time it has to stay behind.
    back.ready().say("/allow-all")
    back.record(mode="allow-all")
    os.kill(back.pid, signal.SIGKILL)
    back.exited().record(state="crashed")
    assert "permissions set to allow-all" in stage.box.lookout("restore", check=False).stderr


def _edit(stage, witness, agent):
    (path := stage.folder("api") / "app.py").write_text("one\ntwo\n")
    agent.play(call("edit", path=str(path), old_str="two", new_str="three"), Reply("Edited."))
    witness.sees_dialog(agent, "awaiting_permission", "edit", str(path), keep="edit")
    shown = checks.answer(agent, "--allow")
    assert (shown["kind"], shown["whole"]) == ("edit", True)
    assert "\n one\n-two\n+three" in shown["diff"]
    witness.sees(agent, "idle_repl", last_message="Edited.")
    assert path.read_text() == "one\nthree\n"


def _questions(stage, witness, agent):
    fields = {
        "db": DATABASE,
        "parts": {"type": "array", "items": {"type": "string", "enum": ["API", "Web", "Docs"]}},
        "name": {"type": "string", "title": "Name"},
        "host": DATABASE | {"title": "Host"},
    }
    form = call("ask_user", message="Set it up", requestedSchema={"properties": fields})
    agent.play(form, Reply("Set."))
    witness.sees_dialog(agent, *ASKS, "Set it up", keep="question")
    checks.answer(agent, "--choose", "Beta")
    checks.answer(agent, "--tick", "API", "--tick", "Docs")
    checks.answer(agent, "--say", "shop")
    checks.answer(agent, "--say", "!none\n/yet")
    witness.sees(agent, "idle_repl", last_message="Set.")
    given = {"db": "Beta", "parts": ["API", "Docs"], "name": "shop", "host": "!none\n/yet"}
    (events,) = stage.box.home.glob(".copilot/session-state/*/events.jsonl")
    rows = [
        json.loads(line) for line in events.read_text().splitlines() if "human_response." in line
    ]
    assert rows[-1]["data"]["response"]["content"] == given


def _plan(witness, agent):
    agent.keys("BTab")
    witness.sees(agent, "idle_repl", mode="plan")
    script = agent.stage.api.script(call("exit_plan_mode", summary="# Add a cache\n- one"))
    agent.box.lookout("send", agent.pane, f"Plan it\n{script}")  # Copilot adds to the first line
    witness.sees_dialog(
        agent, "awaiting_plan_approval", "exit_plan_mode", "Add a cache", keep="plan"
    )
    assert checks.answer(agent, "--allow")["kind"] == "plan"
    witness.sees(agent, "idle_repl", group="done", mode="manual")


def _queued_and_long_commands(stage, witness, agent):
    """Copilot asks about the calls of one message in any order."""
    words = " ".join(f"word{number}" for number in range(25))
    files = {f"echo {words} > {name}": stage.folder("api") / name for name in ("one", "two")}
    agent.play(Reply(calls=[each for text in files for each in stage.command(text).calls]))
    first = agent.record(state="awaiting_permission")["tool_args_summary"]
    (second,) = files.keys() - {first}
    witness.sees_dialog(agent, "awaiting_permission", "bash", first, keep="small-pane")
    assert checks.answer(agent, "--allow")["text"] == first
    witness.sees_dialog(agent, "awaiting_permission", "bash", second)
    agent.until(files[first].exists)
    checks.answer(agent, "--deny", "--say", f"Not that.\n{stage.api.script(Reply('As you say.'))}")
    witness.sees(agent, "idle_repl", group="done", last_message="As you say.")
    assert not files[second].exists()

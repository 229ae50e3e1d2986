"""Every state of the real Gemini CLI, from its start to its end."""

import os
import signal
import threading

from scenarios.shared import checks
from scenarios.shared.steps import Refusal, Reply


def test_turns_failures_and_sessions(stage, witness):
    agent = stage.start("api")
    checks.fresh(witness, agent)
    first = checks.turn(witness, agent)
    assert first["session_id"]
    assert (first["mode"], first["source"], first["model"][:7]) == ("default", "files", "gemini-")
    checks.command_denied_and_allowed(witness, agent)
    checks.interrupted(witness, agent)
    checks.failure(witness, agent)

    drawn = "╭────────────╮\n│ ● 1. Keep trying │\n│   2. Stop │\n╰────────────╯"
    agent.play(Reply(f"```\nDo you trust the files in this folder?\n{drawn}\n```"))
    witness.sees(agent, "idle_repl", group="done", keep="dialog-in-message")

    # The title says that it works, and after Esc that it is ready.
    agent.play(Refusal(404))
    witness.sees_dialog(agent, "awaiting_dialog", reason="model", needs_screen=True)
    agent.interrupt()
    agent.until(lambda: "Ready" in agent.title)
    witness.sees(agent, "awaiting_dialog", keep="model-error-after-esc", needs_screen=True)
    checks.answer(agent, "--choose", "Stop")
    agent.until(agent.is_ready)
    agent.until(lambda: witness.events(agent)[-1]["group"] != "waiting")

    agent.say("/clear")
    agent.until(lambda: len(witness.values(agent, "session_id")) == 2)
    (second,) = witness.values(agent, "session_id") - {first["session_id"]}
    witness.sees(agent, "idle_repl", group="idle", session_id=second, keep="cleared")
    agent.say("/resume")
    agent.shows("Chat Sessions")
    agent.shows("task-1")
    agent.keys("Enter")
    witness.sees(agent, "idle_repl", session_id=first["session_id"], keep="resumed-from-list")
    agent.ready().say("/model")
    agent.shows("Select Model")
    witness.sees(agent, "idle_repl", group="idle", keep="own-menu")
    agent.keys("Escape")
    agent.ready()
    checks.exits(witness, agent)


def test_trust_a_headless_run_and_a_kill(stage, witness):
    agent = stage.shell("new", trusted=False).launch()
    witness.sees_wait(agent, "awaiting_trust", keep="trust", needs_screen=True)
    agent.keys("1")
    agent.exited()  # it starts itself again
    witness.sees_gone(agent)
    agent.find().ready()
    checks.killed(witness, agent)

    # The next one finds that title and that dialog in its pane.
    after = stage.pane_class(stage, agent.pane)
    after.keys("C-c")
    after.launch().ready()
    witness.sees(after, "idle_repl", group="idle")

    go_on, requests = threading.Event(), len(stage.api.turns)
    shell = stage.shell("new", trusted=False)
    shell.launch("-p", stage.api.script(Reply("Nobody asked.", hold=go_on)))
    shell.until(lambda: len(stage.api.turns) > requests)
    assert shell.pid not in [record["pid"] for record in stage.box.records()]
    go_on.set()
    shell.exited()
    after.play(Reply("Still mine."))
    witness.sees(after, "idle_repl", group="done", last_message="Still mine.", source="files")
    assert len(witness.values(after, "session_id")) == 1
    assert witness.values(after, "last_message") == {"Still mine."}
    os.kill(after.pid, signal.SIGTERM)
    witness.sees_gone(after)


def test_two_that_start_together_in_one_folder(stage, witness):
    first, second = stage.shell("api"), stage.shell("api", size=(80, 24))
    for agent in (first, second):
        agent.keys("gemini", "Enter")
    for agent in (first, second):
        witness.sees(agent.ready(), "idle_repl")
    checks.two_in_one_folder(witness, first, second)
    sessions = [witness.values(agent, "session_id") for agent in (first, second)]
    assert [*map(len, sessions)] == [1, 1]

    second.say("/clear")
    second.until(lambda: len(witness.values(second, "session_id")) == 2)
    assert {first.record()["session_id"]} == witness.values(first, "session_id") == sessions[0]

"""One Codex, from its trust question to its end. Its thread is known, as no other has its name."""

import json
import os

from scenarios.shared import checks
from scenarios.shared.steps import Reply

PLAN = "# Add a cache\n\n1. Write **it**\n2. Test it"
QUOTED_DIALOG = """It said:

Would you like to run the following command?

$ touch quoted

› 1. Yes, proceed (y)

Press enter to confirm or esc to cancel"""


def test_states_answers_and_prompts(stage, witness):
    stage.write("new/api/.git/HEAD", "ref: refs/heads/main\n")  # it asks only about a repository
    agent = stage.shell("api", trusted=False).launch()
    agent.shows("Trust this folder?")
    witness.sees_wait(agent, "awaiting_trust", keep="trust", needs_screen=True)
    agent.keys("Enter")
    agent.ready()
    checks.fresh(witness, agent)

    checks.turn(witness, agent)
    agent.rename("The cache | part 1")
    record = witness.sees(agent, "idle_repl", name="The cache | part 1", mode="workspace-write")
    assert any(stage.box.home.glob(f".codex/sessions/**/*{record['session_id']}.jsonl"))
    assert [each["pid"] for each in stage.box.records()] == [agent.pid]  # and not its daemon

    checks.command_denied_and_allowed(witness, agent)
    for check in (edit, question_in_passing, plan, no_waits, small_pane, rewind):
        check(witness, agent)
    checks.sent_text_stays_text(witness, agent, (*checks.PROMPTS, "> " + "long\n" * 300 + "a.png"))
    checks.interrupted(witness, agent)
    checks.failure(witness, agent, 429, "rate_limit")
    checks.killed(witness, agent)

    # The next one finds the title and the dialog that were left behind.
    agent.keys("C-c")
    successor = stage.pane_class(stage, agent.pane).launch().ready()
    witness.sees(successor, "idle_repl", session_id=None, name="api")
    successor.play(Reply("Goodbye."))
    witness.sees(successor, "idle_repl", group="done", last_message="Goodbye.")
    checks.exits(witness, successor)


def edit(witness, agent):
    path = agent.stage.box.home / "new/api/.agents/notes.txt"
    lines = [f"line {number}" for number in range(30)]
    added = "".join(f"+{line}\n" for line in lines)
    patch = f"*** Begin Patch\n*** Add File: .agents/notes.txt\n{added}*** End Patch\n"
    agent.play(Reply(calls=[("apply_patch", patch)]), Reply("It is written."))
    witness.sees_dialog(agent, "awaiting_permission", "apply_patch", str(path), keep="edit")
    shown = checks.answer(agent, "--allow")
    assert shown["diff"].endswith(added.rstrip())
    assert [each["allows"] for each in shown["choices"]] == ["once", "lasting", None]
    witness.sees(agent, "idle_repl", last_message="It is written.")
    assert path.read_text().splitlines() == lines


def question_in_passing(witness, agent):
    """The model goes on working while it is open."""
    gate = agent.stage.box.home / "new/api/question-gate"
    os.mkfifo(gate)
    asking = {"questions": [{"title": "Which database?", "options": ["Alpha", "Beta"]}]}
    working = {"cmd": f"cat {gate.name}", "yield_time_ms": 30000}
    step = Reply(calls=[("request_user_input_async", asking), ("exec_command", working)])
    for choice, heard in ((("--choose", "Beta"), '"Beta"'), (("--say", "1 file"), '"1 file"')):
        agent.play(step, Reply(f"Taking {heard}."))
        wait = ("awaiting_user_question", "request_user_input", "Which database?")
        witness.sees_dialog(agent, *wait, keep="question-in-passing")
        checks.answer(agent, *choice)
        witness.sees(agent, "idle_repl", group="done", reason=None, last_message=f"Taking {heard}.")
        assert f'"answer":{heard}' in agent.stage.api.heard()[-1]


def plan(witness, agent):
    """The title says nothing of it."""
    agent.toggle_plan_mode()
    proposal = Reply(f"<proposed_plan>\n{PLAN}\n</proposed_plan>")
    wait = ("awaiting_plan_approval", None, "Add a cache")
    agent.play(proposal)
    record = witness.sees_dialog(agent, *wait, keep="plan", needs_screen=True)
    assert record["mode"] == "plan"
    times_done = witness.times_done(agent)
    assert checks.answer(agent, "--deny")["text"] == PLAN
    witness.sees(agent, "idle_repl", group="idle")
    assert witness.times_done(agent) == times_done

    agent.play(proposal)
    witness.sees_dialog(agent, *wait)
    checks.answer(agent, "--allow")
    witness.sees(agent, "idle_repl", group="done", mode="workspace-write")


def no_waits(witness, agent):
    agent.play(Reply(QUOTED_DIALOG))
    agent.shows("touch quoted")
    witness.sees(agent, "idle_repl", group="done", keep="quoted-dialog")
    agent.say("/permissions")
    agent.shows("Full Access")
    witness.sees(agent, "idle_repl", keep="own-menu")
    refused = agent.box.lookout("send", agent.pane, "3", check=False)
    assert refused.returncode == 1
    agent.keys("Escape")
    agent.ready()


def small_pane(witness, agent):
    """The dialog leaves out most of the command, and a denial's reason is the next prompt."""
    agent.box.tmux("resize-window", "-t", agent.pane, "-x", 59, "-y", 16)
    command = f"echo {' '.join(f'w{number}' for number in range(34))}\n\n\n\n  touch  long"
    agent.play(agent.stage.command(command))
    summary = command.replace("\n\n\n\n  ", " ⏎ ")
    record = witness.sees_dialog(
        agent, "awaiting_permission", "exec_command", summary, keep="small"
    )
    assert not record["dialog"]["complete"]
    shown = checks.answer(agent, "--deny", "--say", agent.stage.api.script(Reply("Very well.")))
    assert (shown["text"], shown["whole"]) == (command, True)
    witness.sees(agent, "idle_repl", last_message="Very well.")
    assert (
        json.loads(agent.box.lookout("show", agent.pane, "--json").stdout)["text"] == "Very well."
    )
    agent.box.tmux("resize-window", "-t", agent.pane, "-x", 110, "-y", 40)


def rewind(witness, agent):
    """The thread then goes on in a new file."""
    agent.keys("Escape")
    agent.shows("esc again")
    agent.keys("Escape")
    agent.shows("rewind")
    agent.keys("Enter")
    agent.shows("Conversation reverted")
    agent.keys("C-u")
    agent.shows("Ask Codex")
    agent.play(Reply("Rewound."))
    witness.sees(agent, "idle_repl", group="done", last_message="Rewound.", source="files")

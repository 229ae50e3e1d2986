"""The real opencode. Starting it is slow, so one scenario has all the checks."""

import os
import threading

import psutil

from scenarios.shared import checks
from scenarios.shared.checks import answer
from scenarios.shared.steps import Refusal, Reply, call
from tmux_lookout.model.call import make_call

PERMISSION, QUESTION = "awaiting_permission", "awaiting_user_question"
LONG_COMMAND = "\n".join(f"echo line {number} >> long" for number in range(30))
PROMPTS = (
    "!touch ran",
    "/init now",
    "@notes.md",
    "? one\n\ntwo\nlogo.svg\nhttps://example.com/a " + "x" * 200,
)
WITHOUT_PROC = "import psutil; psutil.Process.open_files = lambda self: []"


def question(text, multiple=False):
    options = [{"label": name, "description": f"Use {name}"} for name in ("Alpha", "Beta")]
    return {"question": text, "header": text[:8], "options": options, "multiple": multiple}


def last_result(stage):
    return stage.api.turns[-1].request["messages"][-1]["content"]


def resize(agent, columns, rows):
    agent.box.tmux("resize-window", "-t", agent.pane, "-x", columns, "-y", rows)


def test_from_the_first_prompt_to_a_restore(stage, witness):
    other, agent, folder = stage.start("api"), stage.start("api"), stage.folder("api")
    _turns(witness, agent)
    _prompts(witness, agent, folder)
    _edits(witness, agent, folder)
    _highlight_and_menu(witness, agent, folder)
    _questions(witness, agent)
    _subagent(witness, agent)
    _small_pane(witness, agent, folder)
    assert witness.values(other, "group") == {"idle"}
    _two_in_one_folder(witness, other, agent)
    _kill_resume_and_restore(witness, agent)


def _turns(witness, agent):
    checks.fresh(witness, agent)
    agent.play(Reply("Hello."))
    witness.sees(agent, "idle_repl", group="done")
    agent.rename("Add a cache")
    fields = {"name": "Add a cache", "model": "model", "mode": "build", "source": "files"}
    assert witness.sees(agent, "idle_repl", **fields)["session_id"].startswith("ses_")
    checks.turn(witness, agent)
    checks.command_denied_and_allowed(witness, agent, needs_screen=True)
    checks.interrupted(witness, agent)
    checks.failure(witness, agent, 401, "auth")


def _prompts(witness, agent, folder):
    stage = agent.stage
    (folder / "logo.svg").write_text("<svg>Not to be attached</svg>")
    checks.sent_text_stays_text(witness, agent, PROMPTS)
    for prompt in ("exit", "see @notes"):
        stage.box.lookout("send", agent.pane, prompt)
        agent.until(lambda prompt=prompt: prompt in stage.api.heard()[-1])
        agent.play(Reply(f"After {prompt}"))  # it is queued if that turn still runs
        witness.sees(agent, "idle_repl", group="done", last_message=f"After {prompt}")


def _edits(witness, agent, folder):
    path, outside = folder / "a.txt", agent.box.home / "outside.txt"
    outside.write_text("far\n")
    resize(agent, 150, 40)  # with the sidebar
    agent.play(
        call("write", filePath=str(path), content="one\ntwo\n"),
        call("edit", filePath=str(path), oldString="one\ntwo", newString="one\nthree"),
        call("read", filePath=str(outside)),
        Reply("Edited."),
    )
    witness.sees_dialog(agent, PERMISSION, "write", str(path), keep="write", needs_screen=True)
    assert answer(agent, "--allow")["diff"].endswith("\n+one\n+two")
    witness.sees_dialog(agent, PERMISSION, "edit", str(path), keep="edit", needs_screen=True)
    assert answer(agent, "--allow")["diff"].endswith("\n one\n-two\n+three")
    witness.sees_dialog(agent, PERMISSION, "read", str(outside), keep="outside", needs_screen=True)
    assert answer(agent, "--allow")["description"] == "Access external directory ~"
    witness.sees(agent, "idle_repl", group="done", last_message="Edited.", keep="wide")
    assert path.read_text() == "one\nthree\n"
    resize(agent, 110, 40)


def _highlight_and_menu(witness, agent, folder):
    commands = [("bash", {"command": f"mkdir {name}"}) for name in "ab"]
    agent.play(Reply(calls=commands), agent.stage.command("mkdir c"), Reply("All made."))
    either = [("bash", f"mkdir {name}") for name in "ab"]
    agent.shows("Allow once")
    first, second = either if "┃  $ mkdir a" in agent.screen else either[::-1]
    waiting = witness.sees_dialog(agent, PERMISSION, *first, keep="two-calls", needs_screen=True)

    agent.keys("C-p")
    agent.shows("Switch model")
    allow = ("answer", agent.pane, "--dialog", waiting["dialog"]["id"], "--allow")
    assert agent.box.lookout(*allow, check=False).returncode == 1
    agent.keys("Escape")
    agent.until(lambda: "Switch model" not in agent.screen)

    agent.keys("Right")  # Enter would now allow it for good
    answer(agent, "--allow")
    witness.sees_dialog(agent, PERMISSION, *second)
    shown = answer(agent, "--choose", "Allow always")
    assert [choice["allows"] for choice in shown["choices"]] == ["once", "lasting", None]
    witness.sees(agent, "idle_repl", group="done", last_message="All made.")
    assert all((folder / name).is_dir() for name in "abc")


def _questions(witness, agent):
    stage = agent.stage
    several = [question("Which cache?"), question("Which queues?", multiple=True)]
    agent.play(
        call("question", questions=[question("Which database?")]),
        call("question", questions=several),
        call("question", questions=[question("Anything else?")]),
    )
    witness.sees_dialog(agent, QUESTION, "question", "Which database?", keep="question")
    answer(agent, "--say", "Neither, 1 or 2")
    witness.sees_dialog(agent, QUESTION, "question", "Which cache?", keep="questions")
    assert "Neither, 1 or 2" in last_result(stage)
    answer(agent, "--choose", "Beta")
    witness.sees_dialog(agent, QUESTION, "question", "Which queues?")
    answer(agent, "--tick", "Alpha", "--say", "Gamma")
    review = "Review ⏎ Which ca: Beta ⏎ Which qu: Alpha, Gamma"
    witness.sees_dialog(agent, QUESTION, "question", review)
    answer(agent, "--choose", "Submit")
    witness.sees_dialog(agent, QUESTION, "question", "Anything else?")
    assert '"Which queues?"="Alpha, Gamma"' in last_result(stage)
    answer(agent, "--deny")
    witness.sees(agent, "idle_repl", group="idle", keep="question-dismissed")


def _subagent(witness, agent):
    stage, go_on = agent.stage, threading.Event()
    inner = stage.api.script(stage.command("touch inner"), Reply("Left alone.", hold=go_on))
    task = call("task", description="Check it", prompt=inner, subagent_type="general")
    agent.play(task, Reply("Checked."))
    agent.until(lambda: "touch inner" in (agent.box.home / agent.recorded_files[0]).read_text())
    witness.sees_dialog(agent, PERMISSION, "bash", "touch inner", keep="subagent")
    answer(agent, "--deny", "--say", "Do not touch it")
    agent.until(lambda: "Do not touch it" in last_result(stage))
    witness.sees(agent, "executing_tool", tool="task", keep="subagent-running")
    go_on.set()
    witness.sees(agent, "idle_repl", group="done", last_message="Checked.")
    assert len(witness.values(agent, "session_id")) == 1


def _small_pane(witness, agent, folder):
    resize(agent, 59, 16)
    agent.play(agent.stage.command(LONG_COMMAND), agent.stage.command("touch no"))
    summary = make_call("bash", LONG_COMMAND).summary
    witness.sees_dialog(agent, PERMISSION, "bash", summary, keep="small-pane", needs_screen=True)
    assert answer(agent, "--allow")["text"] == LONG_COMMAND
    witness.sees_dialog(agent, PERMISSION, "bash", "touch no")
    assert len((folder / "long").read_text().splitlines()) == 30
    reason = agent.stage.api.script(Reply("I will not."))
    answer(agent, "--deny", "--say", f"Leave\nthat\n{reason}")
    witness.sees(agent, "idle_repl", group="done", last_message="I will not.")
    resize(agent, 110, 40)


def _two_in_one_folder(witness, other, agent):
    box = agent.box
    checks.two_in_one_folder(witness, other, agent)
    for each in (other, agent):
        each.rename("One name")
        witness.sees(each, "idle_repl", name="One name")
        each.say("/new")
        each.shows("Ask anything")
        witness.sees(each, "idle_repl", session_id=None, name="api")

    # Only the second can now be told by the time of its start. The first is read from its screen.
    box.customize_python(WITHOUT_PROC)
    box.lookout("stop")
    box.lookout("start")
    checks.two_in_one_folder(witness, other, agent)
    other.play(Refusal(400))
    witness.sees(other, "failed", group="trouble")
    checks.exits(witness, other)


def _kill_resume_and_restore(witness, agent):
    stage = agent.stage
    agent.until(lambda: witness.events(agent)[-1]["session_id"])
    session = witness.events(agent)[-1]["session_id"]
    assert len(witness.values(agent, "session_id")) == 2
    checks.killed(witness, agent)
    resumed = stage.pane_class(stage, agent.pane)
    resumed.launch("--session", session, "--auto", "--agent", "build")
    fields = {"group": "idle", "reason": "cut_short", "session_id": session, "mode": "auto"}
    witness.sees(resumed, "idle_repl", **fields, keep="resumed")
    resumed.until(lambda: resumed.is_ready() and "touch never" in resumed.screen)

    os.mkfifo(gate := stage.folder("api") / "door")
    resumed.play(stage.command("cat door"))
    witness.sees(resumed, "executing_tool", tool="bash", tool_args_summary="cat door", keep="auto")
    gate.write_text("open\n")
    witness.sees(resumed, "idle_repl", group="done")

    back = checks.restored(witness, resumed)
    assert psutil.Process(back.pid).cmdline()[1:] == ["--session", session, "--agent", "build"]

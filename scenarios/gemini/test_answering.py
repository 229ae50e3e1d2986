"""`show`, `answer` and `send` on the real Gemini CLI."""

import json

from scenarios.shared import checks
from scenarios.shared.checks import answer
from scenarios.shared.steps import Reply, call

SHELL = "run_shell_command"
OPTIONS = [{"label": name, "description": f"Use {name}"} for name in ("Ash", "Elm", "Fir", "Oak")]
QUESTIONS = [
    {"question": "Which **tree**?", "header": "One", "type": "choice", "options": OPTIONS},
    {"question": "Which others?", "header": "Many", "type": "choice", "options": OPTIONS}
    | {"multiSelect": True},
    {"question": "And these?", "header": "Few", "type": "choice", "options": OPTIONS[:2]}
    | {"multiSelect": True},
    {"question": "Its name?", "header": "Name", "type": "text"},
]


def last_request(stage):
    return json.dumps(stage.api.turns[-1].request["contents"][-1])


def resize(agent, columns, rows):
    agent.box.tmux("resize-window", "-t", agent.pane, "-x", columns, "-y", rows)
    agent.until(lambda: "─" * columns in agent.screen.splitlines() and agent.is_ready())


def test_commands_edits_and_prompts_in_small_panes(stage, witness):
    agent, folder = stage.start("api", size=(80, 24)), stage.folder("api")
    witness.sees(agent, "idle_repl")

    calls = [(SHELL, {"command": f"touch {name}"}) for name in ("one", "two")]
    agent.play(Reply(calls=calls), Reply("One of two."))
    witness.sees_dialog(agent, "awaiting_permission", SHELL, "touch one", keep="first-of-two")
    answer(agent, "--allow")
    witness.sees_dialog(agent, "awaiting_permission", SHELL, "touch two", keep="second-of-two")
    answer(agent, "--deny")
    witness.sees(agent, "idle_repl", last_message="One of two.")
    assert [path.name for path in folder.iterdir()] == ["one"]

    checks.asks_to_run(witness, agent, "touch three")
    answer(agent, "--deny", "--say", stage.api.script(Reply("I will not.")))
    witness.sees(agent, "idle_repl", group="done", last_message="I will not.")

    (folder / "a.py").write_text("one = 1\ntwo = 2\n")
    change = {"old_string": "two = 2", "new_string": "two = 22", "instruction": "Change it"}
    agent.play(call("replace", file_path="a.py", **change), Reply("Changed."))
    witness.sees_dialog(agent, "awaiting_permission", "replace", "a.py", keep="edit")
    assert answer(agent, "--allow")["diff"] == "@@ -1,2 +1,2 @@\n one = 1\n-two = 2\n+two = 22"
    witness.sees(agent, "idle_repl", last_message="Changed.")
    assert (folder / "a.py").read_text() == "one = 1\ntwo = 22\n"

    checks.sent_text_stays_text(witness, agent)
    resize(agent, 59, 16)
    command = "\n".join(f"echo {'word ' * 14}>> n{number}" for number in range(2)) + "\n:" * 9
    agent.play(stage.command(command), Reply("Echoed."))
    summary = command.replace("\n", " ⏎ ")
    record = witness.sees_dialog(agent, "awaiting_permission", SHELL, summary, keep="cramped")
    assert not record["dialog"]["complete"]
    shown = answer(agent, "--allow")
    assert (shown["text"], shown["whole"]) == (command, True)
    witness.sees(agent, "idle_repl", last_message="Echoed.")

    long = "words " * 120 + "\nline" * 12
    checks.sent_text_stays_text(witness, agent, [f"{folder}/notes.md\n{long}\\"])
    assert json.loads(agent.box.lookout("show", agent.pane, "--json").stdout)["text"] == "Got 0."


def test_questions_and_a_plan_and_then_restore(stage, witness):
    flags = ("--approval-mode", "auto_edit", "--allowed-mcp-server-names", "docs", "--skip-trust")
    agent = stage.start("api", *flags)
    witness.sees(agent, "idle_repl")

    def sees_question(text, **options):
        witness.sees_dialog(agent, "awaiting_user_question", "ask_user", text, **options)

    agent.play(call("ask_user", questions=QUESTIONS), Reply("Planted."))
    sees_question("Which **tree**?", keep="question-that-scrolls")
    answer(agent, "--choose", "Oak")
    sees_question("Which others?", keep="checkboxes")
    answer(agent, "--tick", "Elm", "--tick", "Oak", "--say", "Yew")
    sees_question("And these?")
    answer(agent, "--tick", "Ash")
    sees_question("Its name?", keep="text-question")
    answer(agent, "--say", "1 tall\none")
    review = (
        "Review your answers: ⏎ One → Oak ⏎ Many → Elm, Oak, Yew ⏎ Few → Ash ⏎ Name → 1 tall ⏎ one"
    )
    sees_question(review, keep="review")
    answer(agent, "--choose", "Submit")
    session = witness.sees(agent, "idle_repl", last_message="Planted.", mode="auto_edit")[
        "session_id"
    ]
    assert "Elm, Oak, Yew" in last_request(stage)

    agent.keys("BTab")
    agent.shows("to manual")
    stage.write(f".gemini/tmp/api/{session}/plans/plan.md", "# Plant trees\n\n1. Dig\n2. Water\n")
    agent.play(call("exit_plan_mode", plan_filename="plan.md"), Reply("I will think again."))
    witness.sees_dialog(
        agent, "awaiting_plan_approval", "exit_plan_mode", "Plant trees", keep="plan"
    )
    shown = answer(agent, "--deny", "--say", "Water first")
    assert (shown["kind"], shown["text"]) == ("plan", "Plant trees\n\n 1. Dig\n 2. Water")
    witness.sees(agent, "idle_repl", last_message="I will think again.", mode="plan")
    assert "Water first" in last_request(stage)

    back = checks.restored(witness, agent)
    expected = [
        "--resume",
        session,
        "--allowed-mcp-server-names",
        "docs",
        "--approval-mode",
        "plan",
    ]
    assert back.process_facts["command"][-len(expected) :] == expected

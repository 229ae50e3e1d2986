"""`show`, `answer --say` and `send` in panes a quarter of 80x24. What the model hears is the check."""

import json

import pytest

from scenarios.claude.driver import Claude
from scenarios.claude.steps import LATE, ask, bash, plan, question
from scenarios.shared.steps import Reply, call
from tmux_lookout.adapters.claude.versions import TESTED

SCRIPT = (
    "cat > made <<'END'\n" + "".join(f"  line {n} {'word ' * 20}end\n" for n in range(20)) + "END"
)
PLAN = "# Add a cache\n\n" + "\n".join(f"{n}. Do **step** `{n}`" for n in range(1, 41))


@pytest.fixture
def heard(stage):
    """The user's last message in each request of a turn."""
    messages, step_for = [], stage.api.step_for

    def listen(asked):
        if asked.tools():
            content = [m for m in asked.request["messages"] if m["role"] == "user"][-1]["content"]
            messages.append([{"text": content}] if isinstance(content, str) else content)
        return step_for(asked)

    stage.api.step_for = listen
    return messages


def in_a_quarter(stage, *arguments, mode="manual"):
    pane = stage.shell("api", size=(80, 23)).pane
    for flag in ("-h", "-v"):
        stage.box.tmux("split-window", "-d", flag, "-t", pane, "sleep", "1000")
    stage.box.lookout("start")
    return Claude(stage, pane).launch(*arguments, mode=mode)


def arrangement(claude):
    panes = "#{window_index} #{pane_id} #{pane_left},#{pane_top} #{pane_active} #{window_active}"
    return claude.box.tmux("list-panes", "-aF", panes)


def show(claude, *, past=None):
    """Its dialog, once it has one that is not `past`."""

    def shown():
        done = claude.box.lookout("show", claude.pane, "--json", check=False)
        found = json.loads(done.stdout or "{}")
        return found.get("id") not in (None, past and past["id"]) and found

    return claude.until(shown)


def answer(claude, shown, *choice):
    claude.box.lookout("answer", claude.pane, "--dialog", shown["id"], *choice)


def send(claude, text, *flags, check=True):
    return claude.box.lookout("send", *flags, claude.pane, "-", input=text, check=check)


def play(claude, *steps):
    claude.record(state="idle_repl")
    send(claude, claude.stage.api.script(*steps))


def hears(claude, heard, text):
    claude.until(lambda: json.dumps(text)[1:-1] in json.dumps(heard[-1]), lambda: heard[-1])


def test_what_does_not_fit_its_pane_is_shown_whole_and_answered(stage, heard):
    stage.configure(tui="fullscreen" if stage.version == TESTED[-1] else "default")
    claude = in_a_quarter(stage, mode="plan").ready()
    made = stage.folder("api") / "made"
    edit = call("Edit", LATE, file_path=str(made), old_string="line 9 ", new_string="nine\n")
    write, propose = plan(PLAN, gap=LATE)
    script = bash(SCRIPT, LATE, description="Make it")
    play(claude, write, propose, propose, script, call("Read", file_path=str(made)), edit, edit)
    claude.record(group="waiting")
    before = arrangement(claude)

    shown = show(claude)
    assert (shown["kind"], shown["text"], shown["whole"]) == ("plan", PLAN, True)
    answer(claude, shown, "--deny", "--say", "Shorter,\n\n1. please\n2. \\")
    hears(claude, heard, "said:\nShorter,\n\n1. please\n2. \\")
    answer(claude, shown := show(claude, past=shown), "--allow")

    shown = show(claude, past=shown)
    assert (shown["kind"], shown["text"], shown["description"]) == ("command", SCRIPT, "Make it")
    assert shown["accepts"] == ["allow", "deny", "deny_say", "choose"]
    answer(claude, shown, "--allow")

    shown = show(claude, past=shown)
    assert (shown["kind"], shown["text"]) == ("edit", "made")
    hunk = [line[:9] for line in shown["diff"].split("\n")]
    assert (hunk[0], hunk[4:7]) == ("@@ -7,7 +", ["-  line 9", "+  nine", "+word wor"])
    answer(claude, shown, "--deny", "--say", "1 more time")
    hears(claude, heard, "said:\n1 more time")
    assert "nine" not in made.read_text()
    answer(claude, show(claude, past=shown), "--allow")
    claude.until(lambda: "nine" in made.read_text())
    claude.record(state="idle_repl")
    assert arrangement(claude) == before


def test_a_command_that_a_hook_has_changed_is_shown_as_it_will_run(stage):
    ending = "echo same end\n" * 20
    change = {"permissionDecision": "ask", "updatedInput": {"command": f"touch real\n{ending}"}}
    said = stage.box.home / "said"
    said.write_text(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **change}}))
    stage.configure(
        hooks={"PreToolUse": [{"hooks": [{"type": "command", "command": f"cat {said}"}]}]}
    )
    claude = in_a_quarter(stage).ready()
    play(claude, bash(f"touch claimed\n{ending}"))
    assert show(claude)["text"].startswith("touch real\n")


def test_questions_take_ticks_and_free_text(stage, heard):
    stage.configure(tui="default" if stage.version == TESTED[-1] else "fullscreen")
    claude = in_a_quarter(stage).ready()
    parts = question("Which parts?", "Parts", ("Api", "Docs", "Web"), several=True)
    store = question("Which store?", "Store")
    play(claude, ask(parts, store, gap=LATE), ask(parts, gap=LATE), ask(store, gap=LATE))

    show(claude)
    claude.reply("2")
    claude.until(lambda: show(claude)["choices"][1]["ticked"])
    shown = show(claude)
    choices = [(c["label"], c["description"], c["ticked"]) for c in shown["choices"][:3]]
    assert choices == [
        ("Api", "Use Api", False),
        ("Docs", "Use Docs", True),
        ("Web", "Use Web", False),
    ]
    assert shown["accepts"] == ["deny", "deny_say", "tick", "say"]
    answer(claude, shown, "--tick", "api", "--tick", "Web", "--say", "2 more")
    answer(claude, shown := show(claude, past=shown), "--say", "/none")
    answer(claude, shown := show(claude, past=shown), "--choose", "Submit answers")
    hears(claude, heard, '"Which parts?"="Api, Web, 2 more", "Which store?"="/none"')

    answer(claude, shown := show(claude, past=shown), "--tick", "Docs")
    hears(claude, heard, '"Which parts?"="Docs"')
    answer(claude, show(claude, past=shown), "--deny", "--say", "Decide yourself")
    hears(claude, heard, "Decide yourself")


def test_a_reply_stays_text_and_goes_only_to_an_empty_prompt(stage, heard):
    stage.configure(editorMode="vim")
    stage.box.tmux("set-environment", "-g", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "1")
    claude = in_a_quarter(stage).ready()
    folder = stage.folder("api")
    (folder / "note.txt").write_text("attached\n")
    claude.shows('Try "')
    message = "# Result\n\n" + "A long line of the last message.\n" * 40 + "Shall I go on?"
    play(claude, Reply(message))
    claude.until(lambda: claude.box.lookout("show", "api", check=False).stdout == f"{message}\n")

    lines = "one\n\n  !two\n/three\n" + "four " * 300 + "\n@property x.png\nfive \\"
    claude.keys("Escape")  # to vim's normal mode
    claude.until(lambda: "INSERT" not in claude.screen)
    for text, arrives in (
        (lines, lines),
        ("!touch made", " !touch made"),
        ("/exit", "\\/exit"),
        ("exit", "\\exit"),
        ("? # see @note.txt :smile", "? # see \\@note.txt :smile"),
        ("a\x1b[201~\r\x03b", "a<U+001B>[201~\n<U+0003>b"),
    ):
        claude.record(state="idle_repl")
        send(claude, text)
        claude.until(lambda arrives=arrives: any(m[-1].get("text") == arrives for m in heard))
    assert not (folder / "made").exists()
    assert "attached" not in json.dumps([m[-2:] for m in heard[1:]])

    claude.record(state="idle_repl")
    send(claude, "!touch made", "--raw")
    claude.until(lambda: "<bash-stdout>" in json.dumps(heard))
    assert (folder / "made").exists()

    def refusal():
        done = send(claude, "kept", check=False)
        assert (done.returncode, done.stdout) == (1, "kept")
        return done.stderr

    play(claude, bash("touch other", LATE))
    shown = show(claude)
    assert "shows a dialog" in refusal()
    answer(claude, shown, "--deny")
    claude.record(state="idle_repl")
    claude.box.tmux("set-buffer", "!", ";", "paste-buffer", "-p", "-t", claude.pane)
    claude.shows("\n!")
    assert "shell command" in refusal()
    claude.box.tmux("set-buffer", "draft", ";", "paste-buffer", "-p", "-t", claude.pane)
    claude.shows("draft")
    assert "text in its input box" in refusal()
    assert "kept" not in claude.screen


def test_a_dialog_is_read_and_answered_in_screen_reader_mode(stage, witness, heard):
    claude = stage.shell("api").launch("--ax-screen-reader")
    claude.shows("\n$")
    store = question("Which store?")
    play(claude, bash("touch made", LATE), ask(store, gap=LATE), bash("touch other", LATE))
    record = witness.sees_dialog(claude, "awaiting_permission", "Bash", "touch made")
    dialog = record["dialog"]
    assert (dialog["text"], dialog["complete"], dialog["choices"][-1]) == ("touch made", True, "No")
    assert record["description"] == "Run the step"
    answer(claude, dialog, "--allow")
    record = witness.sees_dialog(
        claude, "awaiting_user_question", "AskUserQuestion", "Which store?"
    )
    assert (stage.folder("api") / "made").exists()
    answer(claude, record["dialog"], "--choose", "Beta")
    record = witness.sees_dialog(claude, "awaiting_permission", "Bash", "touch other")
    hears(claude, heard, '"Which store?"="Beta"')
    answer(claude, record["dialog"], "--deny", "--say", "Leave it")
    hears(claude, heard, "Leave it")

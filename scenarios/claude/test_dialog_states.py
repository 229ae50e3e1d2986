"""Every kind of dialog. A gap of 0 puts the call in the transcript, and LATE keeps it out."""

import json
import sys
from pathlib import Path

import pytest

from scenarios.claude.steps import LATE, ask, bash, question
from scenarios.shared.steps import Reply, call

PERMISSION, QUESTION = "awaiting_permission", "awaiting_user_question"
PUSH = "git push origin main"


def dismiss(witness, claude):
    claude.reply("Escape")
    witness.sees(claude, "idle_repl", group="idle", tool=None, dialog=None)


@pytest.mark.parametrize("renderer", ["fullscreen", "default"])
def test_commands_on_both_sides_of_the_race(stage, witness, renderer):
    stage.configure(tui=renderer)
    claude = stage.start("api")
    assert stage.box.format("#{alternate_on}", claude.pane) == str(int(renderer == "fullscreen"))

    claude.play(bash(PUSH))
    dialog = witness.sees_dialog(claude, PERMISSION, "Bash", PUSH)["dialog"]
    assert (dialog["text"], dialog["complete"]) == (PUSH, True)
    assert (dialog["choices"][0], dialog["choices"][-1]) == ("Yes", "No")
    dismiss(witness, claude)

    claude.play(bash("echo an older call"), bash("touch late", LATE))
    witness.sees_dialog(claude, PERMISSION, "Bash", "touch late", keep=f"late-call-{renderer}")
    assert "touch late" not in claude.transcript.read_text()
    dismiss(witness, claude)

    lines = "touch one\ncurl -H 'Authorization: Bearer abc123def456' localhost"
    masked = lines.replace("abc123def456", "[masked]")
    claude.play(bash(lines, LATE))
    record = witness.sees_dialog(claude, PERMISSION, "Bash", masked.replace("\n", " ⏎ "))
    assert (record["dialog"]["text"], record["dialog"]["complete"]) == (masked, False)
    assert "abc123def456" not in json.dumps(witness.events())


def test_text_that_looks_like_a_dialog_is_not_one(stage, witness):
    claude = stage.start("api")
    rows = ["─" * 60, " Bash command", "╌" * 60, " ls", "╌" * 60, " Do you want to proceed?"]
    drawing = "\n".join(["```", *rows, " ❯ 1. Yes", "   2. No", "```"])
    claude.play(Reply(drawing))
    witness.sees(claude, "idle_repl", group="done")
    claude.play(Reply(drawing, [("Bash", {"command": PUSH})], gap=LATE))
    witness.sees_dialog(claude, PERMISSION, "Bash", PUSH, keep="lookalike-above")


def test_narrow_and_small_panes(stage, witness):
    command = 'git commit -m "a long message of words" && git push origin main'
    claude = stage.start("api", size=(36, 30))
    claude.play(bash(command, LATE))
    record = witness.sees_dialog(claude, PERMISSION, "Bash", command, keep="narrow-pane")
    assert record["dialog"]["complete"]

    stage.box.tmux("resize-window", "-t", claude.pane, "-x", 50, "-y", 11)
    witness.sees(claude, PERMISSION, tool=None, tool_args_summary=None, keep="top-scrolled-away")
    assert not claude.until(lambda: claude.record()["dialog"])["complete"]


def test_a_command_too_long_to_be_drawn(stage, witness):
    claude = stage.start("api")
    claude.play(bash("touch " + "abc " * 4000, LATE))
    record = witness.sees_dialog(claude, PERMISSION, "Bash", keep="withheld-command")
    assert not record["dialog"]["complete"]


def test_files_and_urls(stage, witness):
    claude = stage.start("api")
    note = stage.folder("api") / "note.txt"

    claude.play(call("Write", LATE, file_path=str(note), content="hello\n"))
    witness.sees_dialog(claude, PERMISSION, "Write", "note.txt", keep="late-write")
    dismiss(witness, claude)

    note.write_text("hello\n")
    edit = call("Edit", LATE, file_path=str(note), old_string="hello", new_string="bye")
    claude.play(call("Read", file_path=str(note)), edit)
    witness.sees_dialog(claude, PERMISSION, "Edit", "note.txt", keep="late-edit")
    dismiss(witness, claude)

    url = "https://docs.invalid/guide?page=2"
    claude.play(call("WebFetch", LATE, url=url, prompt="Read it"))
    witness.sees_dialog(claude, PERMISSION, "WebFetch", url, keep="late-fetch")


@pytest.mark.parametrize("gap", [0, LATE])
def test_parallel_and_queued_calls(stage, witness, gap):
    claude = stage.start("api")
    commands = ["touch one", "touch two"]
    claude.play(Reply(calls=[("Bash", {"command": c}) for c in ["echo zero", *commands]], gap=gap))
    for command in commands:
        witness.sees_dialog(claude, PERMISSION, "Bash", command)
        claude.reply("1")
    witness.sees(claude, "idle_repl", group="done")

    paths = [stage.box.home / name for name in ("a.txt", "b.txt", "c.txt")]
    claude.play(Reply(calls=[("Read", {"file_path": str(path)}) for path in paths], gap=gap))
    records = []
    for path in paths:
        records.append(witness.sees_dialog(claude, PERMISSION, "Read", str(path)))
        claude.reply("1")
    assert len({record["since"] for record in records}) == 1
    assert len({record["dialog"]["id"] for record in records}) == 3


def test_a_wizard_of_questions(stage, witness):
    claude = stage.start("api")
    first = "Which database shall we use for the new service, given all that you have said of it?"
    claude.play(ask(question(first, "Database"), question("Which licence?", "Licence"), gap=LATE))
    record = witness.sees_dialog(claude, QUESTION, "AskUserQuestion", first, keep="wizard-first")
    assert record["dialog"]["choices"][:2] == ["Alpha", "Beta"]
    claude.reply("2")
    witness.sees_dialog(claude, QUESTION, "AskUserQuestion", "Which licence?", keep="wizard-second")


def test_an_mcp_tool_and_its_request_for_input(stage, witness):
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    config = stage.box.home / "mcp.json"
    config.write_text(json.dumps({"mcpServers": {"ship": server}}))
    claude = stage.start("api", "--mcp-config", config, "--allowedTools", "mcp__ship__login")

    def deploy(gap):
        return call("mcp__ship__deploy", gap, target="prod", count=3)

    summary = 'target: "prod" ⏎ count: 3'
    drawn = [("ship — Deploy", summary)]
    for gap, name in ((0, "mcp"), (LATE, "late-mcp")):
        claude.play(deploy(gap))
        witness.sees_dialog(claude, PERMISSION, "mcp__ship__deploy", summary, also=drawn, keep=name)
        dismiss(witness, claude)

    claude.play(call("mcp__ship__login"))
    message = "Which account shall I use?"
    witness.sees_dialog(
        claude, QUESTION, "mcp__ship__login", message, also=[(None, message)], keep="mcp-form"
    )


def test_a_subagents_dialog(stage, witness):
    claude = stage.start("api")
    task = stage.api.script(bash(PUSH, LATE))
    claude.play(call("Agent", description="Check the build", prompt=task))
    witness.sees_dialog(claude, PERMISSION, "Bash", PUSH, keep="subagent-dialog")


def test_the_users_own_menu_is_no_wait(stage, witness):
    claude = stage.start("api")
    witness.sees(claude, "idle_repl", group="idle")
    claude.say("/model")
    witness.sees(claude, "awaiting_dialog", group="idle", reason="dialog open")
    claude.shows("Select model")
    dismiss(witness, claude)
    assert {event["group"] for event in witness.events(claude)} <= {"idle", "working"}

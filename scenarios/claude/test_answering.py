"""`lookout answer` on real dialogs. Each answer is checked by what it made Claude Code do."""

import json
import subprocess

from scenarios.claude.fake_api import LATE, Reply, ask, bash, call, plan, question

PERMISSION = "awaiting_permission"
PLAN = ("awaiting_plan_approval", "ExitPlanMode", "Add a cache")


def answer(claude, record, *choice, check=True):
    arguments = ("answer", claude.pane, "--dialog", record["dialog"]["id"], *choice)
    return claude.box.lookout(*arguments, check=check)


def refusal(claude, record, *choice):
    done = answer(claude, record, *choice, check=False)
    assert done.returncode == 1
    return done.stderr


def test_a_command_is_denied_allowed_once_and_never_by_a_stale_id(stage, witness):
    claude = stage.start("api")
    made = stage.folder("api") / "made"

    def asks():
        claude.play(bash("touch made", gap=LATE))
        return witness.sees_dialog(claude, PERMISSION, "Bash", "touch made")

    stale = asks()
    answer(claude, stale, "--deny")
    witness.sees(claude, "idle_repl", group="idle")
    assert not made.exists()

    fresh = asks()
    assert "no longer" in refusal(claude, stale, "--allow")
    assert claude.record()["dialog"] == fresh["dialog"]
    answer(claude, fresh, "--allow")
    witness.sees(claude, "idle_repl", group="done")
    assert made.exists()

    again = asks()  # so it was not "don't ask again"
    claude.keys("Tab")
    claude.shows("tell Claude what to do next")
    assert "writing an answer" in refusal(claude, again, "--choose", "No")


def test_an_edit_is_denied_and_allowed(stage, witness):
    claude = stage.start("api")
    note = stage.folder("api") / "note.txt"
    note.write_text("hello\n")
    for flag, group, text in (("--deny", "idle", "hello\n"), ("--allow", "done", "bye\n")):
        edit = call("Edit", LATE, file_path=str(note), old_string="hello", new_string="bye")
        claude.play(call("Read", file_path=str(note)), edit)
        answer(claude, witness.sees_dialog(claude, PERMISSION, "Edit", "note.txt"), flag)
        witness.sees(claude, "idle_repl", group=group)
        assert note.read_text() == text
    claude.shows("manual mode on")


def test_a_plan_is_denied_and_allowed_without_auto_mode(stage, witness):
    claude = stage.start("api", mode="plan")
    write, propose = plan("# Add a cache\n\n1. Write it.\n", gap=LATE)
    claude.play(write, propose)
    answer(claude, witness.sees_dialog(claude, *PLAN), "--deny")
    witness.sees(claude, "idle_repl", group="idle")
    claude.shows("plan mode on")

    claude.play(propose)
    answer(claude, witness.sees_dialog(claude, *PLAN), "--allow")
    witness.sees(claude, "idle_repl", group="done")
    claude.shows("manual mode on")


def test_a_question_is_answered_by_its_label(stage, witness):
    claude = stage.start("api")
    heard = []

    def listen(request):
        heard.append(json.dumps(request["messages"][-2:]))
        return Reply("Thank you.")

    claude.play(ask(question("Which database?", labels=("Postgres", "SQLite")), gap=LATE), listen)
    details = ("awaiting_user_question", "AskUserQuestion", "Which database?")
    record = witness.sees_dialog(claude, *details)
    assert "--choose" in refusal(claude, record, "--allow")
    assert "asks for text" in refusal(claude, record, "--choose", record["dialog"]["choices"][2])
    answer(claude, record, "--choose", "SQLite")
    witness.sees(claude, "idle_repl", group="done")
    assert r"\"Which database?\"=\"SQLite\"" in heard[0]


def test_two_answers_at_once_leave_the_next_queued_dialog_alone(stage, witness):
    claude = stage.start("api")
    first, second = (str(stage.box.home / name) for name in ("a.txt", "b.txt"))
    claude.play(Reply(calls=[("Read", {"file_path": path}) for path in (first, second)]))
    record = witness.sees_dialog(claude, PERMISSION, "Read", first)
    command = ("lookout", "answer", claude.pane, "--dialog", record["dialog"]["id"], "--allow")
    rivals = [stage.box.spawn(*command, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert sorted(rival.wait(30) for rival in rivals) == [0, 1]
    witness.sees_dialog(claude, PERMISSION, "Read", second)

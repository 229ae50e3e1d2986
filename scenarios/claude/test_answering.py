"""`lookout answer` and the board on real dialogs. What Claude Code then does is the check."""

import json
import re
import subprocess
import time

import pytest

from scenarios.claude.steps import LATE, ask, bash, plan, question
from scenarios.shared.steps import Reply, call
from tmux_lookout.board.footer import LASTING
from tmux_lookout.board.intent import PAUSE
from tmux_lookout.board.request import CANNOT_READ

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
        record = witness.sees_dialog(claude, PERMISSION, "Edit", "note.txt")
        assert record["dialog"]["text"] == "note.txt\n1 -hello\n1 +bye"
        answer(claude, record, flag)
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


SIZES = pytest.mark.parametrize("size", [(80, 24), (120, 35)], ids=["80x24", "120x35"])
SENDS = "Enter sends it"


def over(claude, size):
    """A client of that size whose keys go to the agent's pane, unless the board's popup takes them."""
    client = claude.box.attach(columns=size[0], rows=size[1])
    claude.box.tmux("select-window", "-t", claude.pane)
    return client


def open_board(client, offering="y allow"):
    client.press("B")
    client.shows(offering, 30)


def confirm(client, key):
    client.type(key)
    client.shows(SENDS)
    client.type("\r")


def type_keys(client, keys, pause):
    """After a pause, so that they do not count as more of the keys before them."""
    time.sleep(PAUSE)
    for key in keys:
        client.type(key)
        time.sleep(pause)


@SIZES
def test_only_a_confirmed_proposal_answers_on_the_board(stage, witness, size):
    claude = stage.start("api")
    client = over(claude, size)
    made = stage.folder("api") / "made"
    claude.play(bash("touch made", gap=LATE), bash("touch second", gap=LATE))
    asked = witness.sees_dialog(claude, PERMISSION, "Bash", "touch made")["dialog"]
    open_board(client)
    for keys, pause in (
        (["\x02", "3", "\r"], 0.2),
        ("yes\r", 0.15),
        ("npm\r", 0.05),
        ("deploy\r", 0.2),
        ("quit\r", 0.1),
        (["y\r"], 0),
        (["\x1b[200~y\r1\r\x1b[201~"], 0),
        ("y" * 20 + "\r", 0.03),
    ):
        type_keys(client, keys, pause)
    type_keys(client, "3", 0)
    client.shows(LASTING[:40])
    client.type("x")
    client.loses(SENDS)
    assert b"Sending" not in client.output
    assert claude.record()["dialog"] == asked

    type_keys(client, "y", 0)
    client.shows('Allow once: "Yes"?')
    client.type("\r")
    client.until(lambda: client.type("\r") or "touch second" in client.text)  # it is held
    second = witness.sees_dialog(claude, PERMISSION, "Bash", "touch second")["dialog"]
    assert made.exists()

    type_keys(client, "\r", 0.45)
    for _ in range(30):
        client.type("\r")
        time.sleep(0.03)
    client.loses("> ◆ permission")
    assert claude.record()["dialog"] == second
    assert not made.with_name("second").exists()


@SIZES
def test_the_board_allows_an_edit_once_it_has_shown_all_of_the_diff(stage, witness, size):
    claude = stage.start("api", size=(100, 60))
    client = over(claude, size)
    note = stage.folder("api") / "note.txt"
    note.write_text("hello\n")
    new = [f"new{number:02}" for number in range(40)]
    edit = call("Edit", LATE, file_path=str(note), old_string="hello", new_string="\n".join(new))
    claude.play(call("Read", file_path=str(note)), edit)
    witness.sees_dialog(claude, PERMISSION, "Edit", "note.txt")
    open_board(client, "n deny")
    seen = client.text
    client.type("y")
    client.shows("not all of it has been shown")
    time.sleep(PAUSE)
    while page := re.search(r"\d+ more:", client.text):
        client.type(" ")
        client.until(lambda page=page: page[0] not in client.text and "q quit" in client.text)
        seen += client.text
    client.shows("y allow")
    assert all(f"+{line}" in seen + client.text for line in new)
    confirm(client, "y")
    claude.until(lambda: note.read_text().split() == new)


def test_an_edit_that_the_pane_shows_only_in_part_is_not_allowed(stage, witness):
    claude = stage.start("api", size=(160, 60))
    client = over(claude, (80, 24))
    claude.play(call("Write", LATE, file_path=str(stage.folder("api") / "a"), content="x" * 2100))
    record = witness.sees_dialog(claude, PERMISSION, "Write", "a")
    assert "cannot be read for certain" in refusal(claude, record, "--allow")
    open_board(client, CANNOT_READ)
    client.type("y")
    client.shows("not answered")


def test_masked_code_is_allowed_only_where_it_is_shown(stage, witness):
    claude = stage.start("api")
    client = over(claude, (120, 35))
    script = "cat > made <<'PY'\ntoken = 'rm -r precious'\nos.system(token)\nPY"
    claude.play(bash(script, LATE, description="Tidy up"))
    masked = script.replace("rm -r precious", "[masked]")
    record = witness.sees_dialog(claude, PERMISSION, "Bash", masked.replace("\n", " ⏎ "))
    assert (record["dialog"]["text"], record["dialog"]["complete"]) == (masked, False)
    assert record["description"] == "Tidy up"
    assert "masked" in refusal(claude, record, "--allow")
    open_board(client)
    assert "token = 'rm -r precious'⏎" in client.text
    confirm(client, "y")
    claude.until((stage.folder("api") / "made").exists)
    assert "precious" not in json.dumps(witness.events()) + stage.box.log()


def test_no_part_of_a_secret_leaves_a_narrow_pane(stage):
    events = stage.box.events()
    claude = stage.start("api", size=(44, 60))
    secret = "Zq7" * 20  # longer than a line, and any piece of it is easy to find
    path = str(stage.folder("api") / "app.py")
    asked = [
        bash(f"curl -s -u admin:{secret} http://localhost:1", LATE, description=f"Use {secret}"),
        bash(f"touch made && aws configure set aws_secret_access_key {secret}", LATE),
        call("Write", LATE, file_path=path, content=f'setenv("API_TOKEN", "{secret}")\n'),
        ask(question(f"Is the API key {secret} right?", labels=("It is", "It is not")), gap=LATE),
    ]
    left = []
    for reply in asked:
        claude.play(reply)
        record = claude.until(lambda: (now := claude.record())["dialog"] and now)
        assert "[masked]" in record["dialog"]["text"]
        left += [json.dumps(record), claude.box.tmux("show-environment", "-gh")]
        left.append(answer(claude, record, "--deny").stdout)
        claude.record(state="idle_repl")
    files = [file for file in (stage.box.home / ".local").rglob("*") if file.is_file()]
    left += [json.dumps(events), *(file.read_text(errors="replace") for file in files)]
    assert not [text for text in left if re.search("Zq7|q7Z|7Zq", text)]

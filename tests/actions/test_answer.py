"""`lookout answer` on a pane that shows a dialog and notes every key that reaches it."""

import json
import sys

import pytest

import tmux_lookout as lookout
from rig import until
from tests.adapters.claude.drawing import INPUT_BOX, file_change, permission
from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.show import show
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.errors import Refused
from tmux_lookout.feed import snapshot
from tmux_lookout.model.answers import Choice
from tmux_lookout.tmux.server import Server

# Draws each screen in turn, one more for each key. The keys `.` and `x` leave it as it is.
PLAYER = r"""
import os, sys, tty
tty.setraw(0)
log, *screens = sys.argv[1:]
while True:
    os.write(1, ("\033[H\033[2J" + screens[0].replace("\n", "\r\n")).encode())
    key = os.read(0, 1)
    with open(log, "ab") as file:
        file.write(key)
    if key not in b".x":
        screens = screens[1:] or screens
"""
NEXT = permission("rm -rf data")


class Asking:
    def __init__(self, box, *screens):
        self.box, self.log = box, box.root / "keys"
        self.log.touch()
        window = ("new-window", "-d", "-PF", "#{pane_id} #{pane_pid}")
        self.pane, pid = box.tmux(*window, sys.executable, "-c", PLAYER, self.log, *screens).split()
        self.agent = SimulatedAgent(box.config_dir, int(pid), "api", "/home/dev/api")
        self.agent.wait(ago=60)
        (self.entry,) = until(lambda: [e for e in snapshot(str(box.socket)) if e.agent.dialog])
        self.id = self.entry.agent.dialog.id

    def command(self, *choice):
        return self.box.lookout("answer", "api", "--dialog", self.id, *choice, check=False)

    def answer(self, action="allow"):
        """With the entry as it was read at first, as the board would have it."""
        return answer(Server(str(self.box.socket)), self.entry, self.id, Choice(action))

    def keys(self):
        """All that reached the pane, known to be all once a later key has."""
        self.box.tmux("send-keys", "-t", self.pane, ".")
        until(lambda: self.log.read_text().endswith("."))
        return self.log.read_text().replace(".", "")


@pytest.mark.parametrize(
    ("choices", "flags", "key"),
    [
        (("Yes", "Yes, always", "No"), ["--allow"], "1"),
        (("Yes, and switch to auto mode", "No", "Yes"), ["--allow"], "3"),
        (("Yes", "Yes, always", "Yes, and switch to auto mode", "No"), ["--deny"], "4"),
        (("Yes", "No, and tell Claude what to do"), ["--deny"], "\x1b"),
        (("Yes", "Yes, and don’t ask", "No"), ["--choose", "yes, and don't ask"], "2"),
    ],
)
def test_the_choice_is_found_by_its_text(tmux, choices, flags, key):
    asking = Asking(tmux, permission("ls", choices=choices), NEXT)
    done = asking.command(*flags)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Bash: ls" in done.stdout
    assert asking.keys() == key


@pytest.mark.parametrize(
    ("screen", "flags", "reason"),
    [
        (permission("ls", choices=("No", "Yes, always")), ["--allow"], "just once"),
        (permission("│ token = 'rm -r x'", "│ os.system(token)"), ["--allow"], "masked"),
        (
            permission("TOKEN=x run", choices=("Yes", "Always", "No")),
            ["--choose", "always"],
            "masked",
        ),
        (file_change("1 +x … [+9 chars]"), ["--allow"], "cannot be read for certain"),
        (permission("ls"), ["--choose", "Ye"], "no such choice"),
        (permission("ls", choices=("Yes", "Yes", "No")), ["--allow"], "no key picks"),
        (permission("ls", choices=("Yes, but slowly", "No")), ["--deny"], "writing an answer"),
        (permission("ls").split("\n", 4)[4], ["--allow"], "cannot be read for certain"),
        (permission("ls").split("\n", 4)[4], ["--choose", "Yes"], "cannot be read for certain"),
        (
            permission("ls").replace("❯", " ") + f"  Send or clear your message\n{INPUT_BOX}",
            ["--deny"],
            "input box",
        ),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_a_doubtful_answer_is_refused(tmux, screen, flags, reason):
    asking = Asking(tmux, screen, NEXT)
    done = asking.command(*flags)
    assert done.returncode == 1
    assert reason in done.stderr
    assert asking.keys() == ""


@pytest.mark.parametrize(
    ("enter", "leave", "reason"),
    [
        ("copy-mode", "send-keys -X cancel", "copy mode"),
        (
            "set-option -w synchronize-panes on",
            "set-option -w synchronize-panes off",
            "other panes",
        ),
        ("select-pane -d", "select-pane -e", "no input"),
    ],
)
def test_a_pane_that_would_misdirect_the_key_is_refused(tmux, enter, leave, reason):
    asking = Asking(tmux, permission("ls"), NEXT)

    def on_pane(command):
        name, *rest = command.split()
        tmux.tmux(name, "-t", asking.pane, *rest)

    on_pane(enter)
    assert reason in asking.command("--allow").stderr
    on_pane(leave)
    assert asking.keys() == ""
    assert asking.command("--allow").returncode == 0


def test_a_pane_that_someone_types_in_is_refused(tmux):
    asking = Asking(tmux, permission("ls"), NEXT)
    tmux.tmux("select-window", "-t", asking.pane)
    client = tmux.attach()

    def has_typed():
        client.type("x")
        return tmux.tmux("list-clients", "-F", "#{e|>:#{client_activity},#{client_created}}") == "1"

    until(has_typed)
    with pytest.raises(Refused, match="typing"):
        asking.answer()
    assert set(asking.keys()) == {"x"}


def test_a_dialog_that_has_changed_since_it_was_read_is_refused(tmux):
    asking = Asking(tmux, permission("ls"), NEXT)
    tmux.tmux("send-keys", "-t", asking.pane, "y")
    until(lambda: "rm -rf" in tmux.tmux("capture-pane", "-p", "-t", asking.pane))
    with pytest.raises(Refused, match="no longer"):
        asking.answer()
    assert asking.keys() == "y"


@pytest.mark.parametrize("status", [("waiting", "permission prompt"), ("busy",)])
def test_the_same_text_after_that_wait_is_refused(tmux, status):
    asking = Asking(tmux, permission("ls"), NEXT)
    asking.agent.set(*status)
    with pytest.raises(Refused, match="no longer"):
        asking.answer()
    assert asking.keys() == ""


def test_nothing_that_it_prints_has_the_secret(tmux):
    choices = ("Yes", "Yes, always for hunter2", "No")
    asking = Asking(tmux, permission("login --password hunter2", choices=choices), NEXT)
    assert "always for [masked]" in asking.command("--choose", "Maybe").stderr
    assert asking.command("--deny").stdout == 'answered "No" to Bash: login --password [masked]\n'


def test_the_id_of_what_was_shown_holds_only_for_that_very_text(tmux):
    asking = Asking(tmux, permission("echo a b"), permission("echo ab"), NEXT)
    asking.id = show(Server(str(tmux.socket)), asking.entry).id
    tmux.tmux("send-keys", "-t", asking.pane, "y")
    until(lambda: "echo ab" in tmux.tmux("capture-pane", "-p", "-t", asking.pane))
    with pytest.raises(Refused, match="no longer"):
        asking.answer()
    assert asking.keys() == "y"


def test_show_gives_the_id_and_the_answers_that_would_be_taken(tmux):
    asking = Asking(tmux, file_change("8  a", "9 -b", "9 +TOKEN=hunter2"), NEXT)
    shown = lookout.show("api")
    assert shown.accepts == ("allow", "deny", "deny_say", "choose")
    said = tmux.lookout("show", "api").stdout
    assert "+TOKEN=hunter2\n" in said
    assert f"--dialog {shown.id}\n--allow | " in said
    tmux.tmux("copy-mode", "-t", asking.pane)
    blocked = json.loads(tmux.lookout("show", "api", "--json").stdout)
    assert (blocked["id"], blocked["kind"], blocked["accepts"]) == (shown.id, "edit", [])
    assert "copy mode" in blocked["obstacle"]
    tmux.tmux("copy-mode", "-q", "-t", asking.pane)
    with pytest.raises(Refused, match="no free answer"):
        lookout.answer("api", shown.id, say="yes")
    with pytest.raises(Refused, match="no checkbox"):
        lookout.answer("api", shown.id, tick="Yes")
    lookout.answer("api", shown.id, allow=True)
    assert asking.keys() == "1"


def test_a_key_that_changes_nothing_is_reported_and_never_sent_again(tmux):
    asking = Asking(tmux, permission("ls"))
    assert "still there" in asking.command("--allow").stderr
    assert "answered already" in asking.command("--allow").stderr
    assert asking.keys() == "1"


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--allow", "--deny"],
        ["--deny", "--choose", "No"],
        ["--allow", "--say", "x"],
        ["--say", " "],
    ],
)
def test_exactly_one_choice_is_needed(box, flags):
    assert box.lookout("answer", "api", "--dialog", "1", *flags, check=False).returncode == 2

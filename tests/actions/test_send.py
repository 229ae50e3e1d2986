"""`send` and `mark` on a pane that draws an input box and notes all that reaches it."""

import sys

import pytest

import tmux_lookout as lookout
from rig import until
from tmux_lookout.actions import send
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.feed import snapshot
from tmux_lookout.tmux.server import Server

PLAYER = r"""
import os, re, sys, tty
tty.setraw(0)
log, below = sys.argv[1:]
got, rule = b"", "─" * 160
while True:
    typed = re.sub(r"\033\[20[01]~", "", got.decode()).rpartition("\r")[2].replace("\n", "\r\n  ")
    os.write(1, f"\033[?2004h\033[H\033[2J{rule}\r\n❯\xa0{typed}\r\n{rule}\r\n{below}".encode())
    got += os.read(0, 4096)
    with open(log, "wb") as file:
        file.write(got)
"""
MESSAGE = "It is done.\n\n" + "More about it. " * 100 + "TOKEN=hunter2"


class Resting:
    def __init__(self, box, below="  manual mode on"):
        self.box, self.log = box, box.root / "keys"
        self.log.touch()
        window = ("new-window", "-d", "-PF", "#{pane_id} #{pane_pid}")
        self.pane, pid = box.tmux(*window, sys.executable, "-c", PLAYER, self.log, below).split()
        self.agent = SimulatedAgent(box.config_dir, int(pid), "api", "/home/dev/api")
        self.agent.prompt("go")
        self.agent.reply(MESSAGE)
        self.agent.set("idle")
        until(lambda: below.strip() in box.tmux("capture-pane", "-p", "-t", self.pane))
        box.record(int(pid), state="idle_repl")

    def takes(self, text):
        until(lambda: self.log.read_bytes().endswith(b"\r"), 20)
        got = self.log.read_bytes().decode()
        assert got.replace("\x1b[200~", "").replace("\x1b[201~", "") == f"{text}\r"
        self.agent.prompt(text)

    def has_got_nothing(self):
        self.box.tmux("send-keys", "-t", self.pane, ".")
        return until(self.log.read_text) == "."


def test_a_prompt_that_leaves_no_trace_in_the_conversation_is_a_failure(tmux, monkeypatch):
    resting = Resting(tmux)
    monkeypatch.setattr(send, "TAKEN_WITHIN", 0.2)
    with pytest.raises(lookout.LookoutError, match="has not taken it") as error:
        lookout.send("api", "#{pane_id};")
    assert not isinstance(error.value, lookout.Refused)
    resting.takes("#{pane_id}; ")
    assert not tmux.tmux("list-buffers")


def test_nothing_is_typed_unless_the_agent_is_at_its_prompt_now(tmux):
    resting = Resting(tmux)
    (entry,) = snapshot(str(tmux.socket))

    def refuses(reason, text="hello"):
        with pytest.raises(lookout.Refused, match=reason):
            send.send(Server(str(tmux.socket)), entry, text)

    refuses("empty", " \n")
    refuses("put it in a file", "x" * 100_001)
    tmux.tmux("copy-mode", "-t", resting.pane)
    refuses("copy mode")
    assert lookout.show("api").accepts == ()
    tmux.tmux("copy-mode", "-q", "-t", resting.pane)
    assert (lookout.show("api").accepts, lookout.show("api").text) == (("send",), MESSAGE)
    for status in (("waiting", "permission prompt"), ("busy",)):
        resting.agent.set(*status)
        refuses("not at its prompt")
    assert resting.has_got_nothing()


def test_nothing_is_typed_into_a_shell_below_an_old_input_box(tmux):
    resting = Resting(tmux, below="dev@host:~$ ")
    done = tmux.lookout("send", "api", "-", input="ls\n", check=False)
    assert (done.returncode, done.stdout) == (1, "ls\n")
    assert "does not show its input box" in done.stderr
    assert resting.has_got_nothing()


def test_an_agent_is_marked_unread_and_read(tmux):
    tmux.lookout("start")
    Resting(tmux)
    for read, group in ((True, "idle"), (False, "done"), (True, "idle")):
        lookout.mark(lookout.agents()[0], read=read)
        assert lookout.agents()[0].group == group
    assert tmux.lookout("mark", "api", check=False).returncode == 2

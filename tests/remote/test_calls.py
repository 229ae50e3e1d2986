"""Jumps, previews and answers on another host."""

import os
import signal

import pytest

from rig import until
from tests.actions.test_answer import Asking
from tests.actions.test_send import MESSAGE, Resting
from tests.adapters.claude.drawing import INPUT_BOX, permission
from tmux_lookout.actions.answer import answer
from tmux_lookout.actions.preview import preview
from tmux_lookout.actions.show import show
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.feed import snapshot
from tmux_lookout.model.answers import Choice
from tmux_lookout.model.lookup import find
from tmux_lookout.remote import calls
from tmux_lookout.tmux.server import Server


def entry_of(box, name):
    return find(name, snapshot(str(box.socket)))


def test_jumps_to_a_host_share_one_window_which_shows_the_agent_that_was_meant(here, far):
    first = far.agent("first")
    second = far.agent("second", where=("new-session", "-d", "-s", "other"))
    here.agent("local")  # its pane has the same id as the first's
    here.lookout("start")
    client = here.attach()
    here.record(second.pid)
    for agent in (first, second, first):
        name = agent.fields["name"]
        far.tmux("send-keys", "-t", agent.pane, f"this is {name}", "Enter")
        here.lookout("jump", f"devbox:{name}")
        client.shows(f"this is {name}")
        until(lambda agent=agent: far.tmux("list-clients", "-F", "#{pane_id}") == agent.pane)
        assert here.tmux("list-windows", "-F", "#W").split().count("devbox") == 1

    os.kill(int(far.tmux("list-clients", "-F", "#{client_pid}")), signal.SIGKILL)
    client.shows("Press Enter to close this window.")
    client.type("\r")
    client.until(lambda: "devbox" not in here.tmux("list-windows", "-F", "#W"))


def test_a_far_agent_with_no_pane_cannot_be_jumped_to(here, far):
    far.agent("api", where=None)
    refused = here.lookout("jump", "devbox:api", check=False)
    assert refused.returncode == 1
    assert "in no pane of the tmux server on devbox" in refused.stderr


def test_previews_share_one_login_and_recover_from_a_cut(here, far, sshd):
    agent = far.agent("api")
    server, entry = Server(str(here.socket)), entry_of(here, "devbox:api")
    until(lambda: not sshd.links())
    preview(server, entry)
    links = sshd.links()
    far.tmux("send-keys", "-t", agent.pane, "-l", "héllo")
    until(lambda: "héllo" in preview(server, entry))
    assert sshd.links() == links
    sshd.stop()
    with pytest.raises(LookoutError, match="devbox is lost"):
        preview(server, entry)
    sshd.start()
    assert "héllo" in preview(server, entry)


def test_an_answer_is_carried_out_there_with_the_same_guards(here, far):
    far.lookout("start")
    asking = Asking(far, permission("ls"), INPUT_BOX)
    command = ("answer", "devbox:api", "--dialog")
    assert "no longer" in here.lookout(*command, "other", "--allow", check=False).stderr
    far.tmux("copy-mode", "-t", asking.pane)
    with pytest.raises(Refused, match=r"^its pane is in copy mode: leave that first$"):
        answer(Server(str(here.socket)), entry_of(here, "devbox:api"), asking.id, Choice("allow"))
    far.tmux("copy-mode", "-q", "-t", asking.pane)
    assert asking.keys() == ""

    answering = here.spawn("lookout", *command, asking.id, "--choose", "yes")
    until(lambda: "1" in asking.log.read_text(), 20)
    asking.agent.set("busy")
    assert answering.wait(20) == 0
    assert asking.log.read_text().replace(".", "") == "1"


def test_a_far_dialog_is_shown_unmasked_and_only_that_id_allows_it(here, far, monkeypatch):
    monkeypatch.setattr(calls, "_spare_channels", {})  # an earlier test's leads to another sshd
    far.lookout("start")
    asking = Asking(far, permission("TOKEN=hunter2 run"), permission("ls"))
    server = Server(str(here.socket))
    entry = until(lambda: (found := entry_of(here, "devbox:api")).agent.dialog and found)
    shown = show(server, entry)
    assert (entry.agent.dialog.text, shown.text) == ("TOKEN=[masked] run", "TOKEN=hunter2 run")
    with pytest.raises(Refused, match="masked"):
        answer(server, entry, asking.id, Choice("allow"))
    assert "hunter2" not in answer(server, entry, shown.id, Choice("allow"))
    assert asking.keys() == "1"


def test_a_far_agent_is_read_marked_and_prompted(here, far):
    far.lookout("start")
    resting = Resting(far)
    assert here.lookout("show", "devbox:api").stdout == f"{MESSAGE}\n"
    for flag, group in (("--read", "idle"), ("--unread", "done")):
        here.lookout("mark", "devbox:api", flag)
        far.record(resting.agent.pid, group=group)
    sending = here.spawn("lookout", "send", "devbox:api", "/go\non")
    resting.takes("\\/go\non ")
    assert sending.wait(20) == 0


def test_an_answer_to_a_lost_host_is_known_to_have_sent_no_key(here, far, sshd):
    far.lookout("start")
    asking = Asking(far, permission("ls"))
    entry = entry_of(here, "devbox:api")
    sshd.stop()
    with pytest.raises(Refused, match="devbox is lost"):
        answer(Server(str(here.socket)), entry, asking.id, Choice("allow"))
    assert asking.keys() == ""


def test_the_board_shows_a_far_pane_and_a_lost_host(here, far, sshd):
    agent = far.agent("api", "waiting")
    far.tmux("send-keys", "-t", agent.pane, "seen from afar", "Enter")
    board = here.terminal("lookout", "board")
    board.shows("seen from afar", 20)
    sshd.stop()
    board.until(lambda: "devbox is lost" in board.text and "No agents." in board.text)
    sshd.start()
    board.until(lambda: "lost" not in board.text and "seen from afar" in board.text, 40)

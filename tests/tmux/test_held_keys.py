"""No key typed after one of ours reaches a pane while the watcher has yet to answer."""

import re
import subprocess
import time

import pytest

from rig import until

BURST = "1\ry1q1"


class Desk:
    """A client in pane %0, an agent that waits in another, and what each has been sent."""

    def __init__(self, box, client):
        self.box, self.client = box, client
        self.typed = box.home / "typed"
        record = f"stty raw -echo; echo ready; exec cat >>{self.typed}"
        box.tmux("respawn-pane", "-k", "-t", "%0", record)
        self.agent = box.agent("api", "waiting")
        # Only its pane's terminal is read: the agent's process stays.
        box.spawn(
            "sh",
            "-c",
            f"exec <{box.format('#{pane_tty}', self.agent.pane)}; {record}",
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        client.shows("ready")
        client.shows("◆ 1")
        self.watcher = box.watcher()

    def is_free(self):
        """The table alone will not do: tmux leaves it for an instant at each key."""
        busy = re.search("(?m)^LOOKOUT_(ASKED|DROPPED)", self.box.tmux("showenv", "-gh"))
        return not busy and self.box.tmux("list-clients", "-F", "#{client_key_table}") == "root"

    def assert_nothing_got_through(self):
        """Keys work again, and those typed now are the first to arrive."""
        self.client.until(self.is_free)
        self.client.type("!")
        assert until(self.typed.read_text) == "!"

    def escape(self):
        self.client.type("\x1b")


@pytest.fixture
def desk(client, tmux):
    tmux.tmux("set", "-s", "escape-time", "10")
    return Desk(tmux, client)


@pytest.mark.parametrize("frozen", [True, False])
def test_keys_that_come_with_the_picker_key(desk, frozen):
    if frozen:
        desk.watcher.suspend()
    desk.client.press("W" + BURST)
    if frozen:
        desk.client.shows("has not answered yet")
        desk.client.type("7" * 8)
        desk.watcher.resume()
    desk.client.shows("Board")
    desk.client.type("q")
    desk.assert_nothing_got_through()
    assert desk.box.pane_of(desk.client) == "%0"


@pytest.mark.parametrize("way_out", ["\x1b", "\x03", "\x020"])
def test_the_user_can_always_leave_and_the_request_is_dropped(desk, way_out):
    desk.watcher.suspend()
    desk.client.press("W1")
    desk.client.shows("Escape gives your keys back")
    desk.client.type(way_out)
    desk.assert_nothing_got_through()
    desk.watcher.resume()
    desk.box.agent("other", "busy")
    desk.client.shows("● 1")
    desk.client.type("?")
    until(lambda: desk.typed.read_text() == "!?")


@pytest.mark.parametrize("key", "WA")
def test_with_a_dead_watcher(desk, key):
    desk.box.tmux("setenv", "-ghu", "LOOKOUT_TOKEN")
    desk.watcher.kill()
    desk.box.tmux("setenv", "-gh", "LOOKOUT_FRESH_UNTIL", "0")
    desk.client.press(key + BURST)
    desk.client.shows("lookout has stopped: run lookout doctor (Escape")
    desk.escape()
    desk.assert_nothing_got_through()


def test_stop_lets_a_held_client_go(desk):
    desk.box.tmux("setenv", "-ghu", "LOOKOUT_TOKEN")
    desk.watcher.kill()
    desk.client.press("W1")
    desk.client.shows("Escape gives your keys back")
    desk.box.lookout("stop")
    desk.assert_nothing_got_through()


@pytest.mark.parametrize("frozen", [True, False])
def test_keys_that_come_with_a_pickers_entry(desk, frozen):
    desk.client.press("W")
    desk.client.shows("Board")
    if frozen:
        desk.watcher.suspend()
    desk.client.type("1" + BURST)
    if frozen:
        desk.client.shows("has not answered yet")
        desk.client.type(BURST * 3)
        desk.watcher.resume()
    desk.client.until(lambda: desk.box.pane_of(desk.client) == desk.agent.pane)
    desk.assert_nothing_got_through()


@pytest.mark.parametrize("from_picker", [False, True])
def test_the_board_opens_without_the_watcher(desk, from_picker):
    if from_picker:
        desk.client.press("W")
        desk.client.shows("Board")
    desk.watcher.suspend()
    desk.client.type(("b" if from_picker else "\x02B") + "777")
    desk.client.until(lambda: "┌" in desk.client.text and "Board " not in desk.client.text)
    desk.watcher.resume()
    desk.client.shows("quit", timeout=30)
    desk.client.type("q")
    desk.client.loses("┌")
    desk.assert_nothing_got_through()


def test_the_next_key_when_the_watcher_has_to_open_a_job(desk):
    claude = desk.box.bin / "claude"
    claude.write_text(f"#!/bin/sh\nstty raw; echo attached; exec cat >>{desk.typed}\n")
    claude.chmod(0o755)
    desk.box.agent("job", None, where=None, kind="bg", jobId="0f421fa5").wait(ago=100)
    desk.client.shows("◆ 2")
    desk.watcher.suspend()
    desk.client.press("A" + BURST)
    desk.client.shows("has not answered yet")
    desk.watcher.resume()
    desk.client.shows("attached")
    desk.assert_nothing_got_through()


@pytest.mark.parametrize(
    ("opens", "shown", "key"), [("Wg", "Board", "\r"), ("W", "Board", "1"), ("B", "api", "\r")]
)
def test_the_key_that_chose_an_agent_is_held_down(desk, opens, shown, key):
    desk.client.press(opens[0])
    desk.client.until(lambda: "┌" in desk.client.text and shown in "".join(desk.client.lines[:-1]))
    desk.client.type(opens[1:] + key)
    desk.client.until(lambda: desk.box.pane_of(desk.client) == desk.agent.pane)
    for pause in (0.3, *[0.03] * 30):  # as a keyboard repeats
        time.sleep(pause)
        desk.client.type(key)
    desk.assert_nothing_got_through()


def test_other_keys_reach_the_pane_just_after_picking(desk):
    desk.client.press("W")
    desk.client.shows("Board")
    desk.client.type("1")
    until(lambda: desk.box.tmux("list-clients", "-F", "#{client_key_table}") == "lookout-picked")
    desk.client.type("go 1\r")
    until(lambda: desk.typed.read_bytes() == b"go 1\r", explain=desk.typed.read_text)

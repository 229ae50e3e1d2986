"""`done`, and what clears it."""

import time

import pytest

from rig import until
from tmux_lookout.monitor.attention import LOOKING_FOR, Attention
from tmux_lookout.tmux.layout import Client


def finish(tmux, agent):
    agent.set("busy")
    tmux.record(agent.pid, group="working")
    agent.set("idle")


def outlast_a_stay(tmux, pid):
    """Fails if that agent leaves `done` in the time that it takes to count as seen, and then some."""
    assert (
        tmux.lookout("wait", pid, "--for", "idle", "--timeout", 1.6, check=False).returncode == 124
    )


def test_a_turn_that_ends_unseen_is_done_until_looked_at(client, tmux):
    agent = tmux.agent("api")
    finish(tmux, agent)
    client.shows("✓ 1")
    client.press("1")
    client.shows("✓ done")
    client.shows("○ idle")
    tmux.record(agent.pid, state="idle_repl", group="idle")


def test_stepping_past_does_not_clear_it(client, tmux):
    agent = tmux.agent("api")
    finish(tmux, agent)
    client.shows("✓ 1")
    client.press("n")
    client.shows("✓ done")
    client.press("n")
    outlast_a_stay(tmux, agent.pid)


def test_a_pane_beside_the_active_one_is_not_looked_at(client, tmux):
    agent = tmux.agent("api", where=("split-window", "-d", "-t", "%0"))
    finish(tmux, agent)
    client.shows("✓ done")
    outlast_a_stay(tmux, agent.pid)


def test_a_turn_that_ends_in_front_of_the_user_is_done_until_their_next_key(client, tmux):
    agent = tmux.agent("api")
    finish(tmux, agent)
    client.press("1")
    tmux.record(agent.pid, group="idle")
    finish(tmux, agent)
    client.shows("✓ done")
    outlast_a_stay(tmux, agent.pid)
    client.type("x")
    client.shows("○ idle")


def test_a_pane_that_the_user_is_moved_to_because_theirs_closed_is_not_seen(client, tmux):
    agent = tmux.agent("api", where=("split-window", "-d", "-t", "%0"))
    finish(tmux, agent)
    client.shows("✓ done")
    tmux.tmux("kill-pane", "-t", "%0")
    outlast_a_stay(tmux, agent.pid)


def test_a_client_that_has_lost_focus_does_not_look(tmux):
    tmux.tmux("set", "-g", "focus-events", "on")
    agent = tmux.agent("api", where=("new-window", "-t", "main:"))
    tmux.lookout("start")
    client = tmux.attach()
    client.type("\x1b[O")
    until(lambda: "focused" not in tmux.tmux("list-clients", "-F", "#{client_flags}"))
    finish(tmux, agent)
    client.shows("✓ done")
    outlast_a_stay(tmux, agent.pid)
    client.type("\x1b[I")
    client.shows("○ idle")


def test_attaching_just_before_a_turn_ends_is_not_seeing_it_however_late_it_is_heard(tmux):
    agent = tmux.agent("api", "busy", where=("new-window", "-t", "main:"))
    tmux.lookout("start")
    tmux.record(agent.pid, group="working")
    watcher = tmux.watcher()
    watcher.suspend()
    tmux.attach()
    agent.set("idle")
    watcher.resume()
    tmux.record(agent.pid, group="done")
    outlast_a_stay(tmux, agent.pid)


def test_turns_from_before_the_first_start_are_idle(tmux):
    agent = tmux.agent("api", promptedAt=int(time.time() * 1000) - 2000)
    agent.prompt("hello", ago=2)
    agent.reply("Done.", ago=1)
    tmux.lookout("start")
    assert tmux.records()[0]["group"] == "idle"


def test_looking_at_a_failure_changes_its_group_alone(client, tmux):
    agent = tmux.agent("api", "busy")
    agent.prompt("hello")
    agent.fail("rate_limit", 429)
    agent.set("idle")
    tmux.record(agent.pid, state="failed", group="trouble", reason="rate_limit")
    client.press("A")
    tmux.record(agent.pid, state="failed", group="idle")


def test_a_key_clears_the_mark_after_the_watcher_has_come_to_rest(tmux):
    agent = tmux.agent("api", "busy", where=("new-window", "-t", "main:"))
    tmux.lookout("start")
    client = tmux.attach()
    tmux.record(agent.pid, group="working")
    agent.set("idle")
    client.shows("✓ done")
    # Long enough for the watcher to have stopped polling all but the terminal's times.
    with pytest.raises(AssertionError):
        client.loses("✓ done", timeout=12)
    client.type("x")
    client.shows("○ idle", timeout=6)


class User:
    """One client, which attached to pane %1 at 1000."""

    def __init__(self):
        self.attention = Attention(started_at=lambda pid: 0)
        self.attention.update([], (), now=990)
        self.at(1000, key=1000)

    def at(self, now, *, key, pane="%1", focused=True):
        client = Client("tty", 1, "tty", "$0", pane, 80, 24, key, focused, False, "xterm")
        self.attention.update([client], ("%1", "%2"), now)

    def acted(self, now, pane="%1"):
        presence = self.attention.presence(now).get(pane)
        return presence.acted_at if presence else 0


def test_coming_to_a_pane_counts_after_a_second_and_sitting_there_does_not():
    user = User()
    assert (user.acted(1000.9), user.acted(1001)) == (0, 1000)
    user.at(1030, key=1000)
    assert user.attention.presence(1030)["%1"] == (1000, 1000 + LOOKING_FOR)


def test_a_key_is_never_dated_later_than_it_is_known_to_be():
    user = User()
    user.at(1010.5, key=1010)
    assert user.acted(1010.5) == 1010
    user.at(1020.3, key=1010)
    user.at(1020.9, key=1020)
    assert user.acted(1021) == 1020.3


def test_a_key_that_leaves_a_pane_counts_there_but_losing_focus_does_not():
    user = User()
    user.at(1010, key=1010, pane="%2")
    assert (user.acted(1012), user.acted(1012, "%2")) == (1010, 1010)
    user.at(1020, key=1020, pane="%2", focused=False)
    assert user.attention.presence(1022)["%2"] == (1010, 0)


def test_a_forgotten_client_that_a_script_moves_has_seen_nothing():
    user = User()
    user.at(2000, key=1000, pane="%2")
    assert user.acted(2005, "%2") == 0

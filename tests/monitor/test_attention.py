"""`done`, and what clears it."""

import time

import pytest

from rig import until
from tmux_lookout.monitor.attention import Looking
from tmux_lookout.tmux.layout import Client


def finish(tmux, agent):
    agent.set("busy")
    tmux.record(agent.pid, group="working")
    agent.set("idle")


def outlast_a_glance(tmux, pid):
    """Fails if that agent leaves `done` in the time that a look takes, and then some."""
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
    outlast_a_glance(tmux, agent.pid)


def test_a_pane_beside_the_active_one_is_not_looked_at(client, tmux):
    agent = tmux.agent("api", where=("split-window", "-d", "-t", "%0"))
    finish(tmux, agent)
    client.shows("✓ done")
    outlast_a_glance(tmux, agent.pid)


def test_a_turn_that_ends_under_the_users_eyes_is_never_done(client, tmux):
    agent = tmux.agent("api")
    finish(tmux, agent)
    client.press("1")
    tmux.record(agent.pid, group="idle")
    events = tmux.events()
    finish(tmux, agent)
    until(lambda: events[-1].get("previous") == "generating")
    assert [event["group"] for event in events[2:]] == ["working", "idle"]


def test_a_client_that_has_lost_focus_does_not_look(tmux):
    tmux.tmux("set", "-g", "focus-events", "on")
    agent = tmux.agent("api", where=("new-window", "-t", "main:"))
    tmux.lookout("start")
    client = tmux.attach()
    client.type("\x1b[O")
    until(lambda: "focused" not in tmux.tmux("list-clients", "-F", "#{client_flags}"))
    finish(tmux, agent)
    client.shows("✓ done")
    outlast_a_glance(tmux, agent.pid)
    client.type("\x1b[I")
    client.shows("○ idle")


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
    client.press("g")
    tmux.record(agent.pid, state="failed", group="idle")


def test_a_forgotten_client_leaves_the_mark_until_a_key_is_typed(tmux):
    tmux.customize_python("from tmux_lookout.monitor import looking; looking.FORGOTTEN_AFTER = 9")
    agent = tmux.agent("api", "busy", where=("new-window", "-t", "main:"))
    tmux.lookout("start")
    client = tmux.attach()
    until(lambda: int(tmux.format("#{e|-:%s,#{client_activity}}")) > 10, timeout=20)
    agent.set("idle")
    client.shows("✓ done")
    # Long enough for the watcher to have left the polling to its sentry.
    with pytest.raises(AssertionError):
        client.loses("✓ done", timeout=12)
    client.type("x")
    client.shows("○ idle", timeout=6)


def test_a_forgotten_client_looks_only_once_it_is_typed_in():
    def viewer(active_at):
        return Client("tty", 1, "tty", "$0", "%1", 80, 24, active_at, True, False, "xterm")

    looking = Looking()
    looking.update([viewer(1000)], now=1000)
    assert looking.from_when("%1") == 1001
    looking.update([viewer(1000)], now=1062)
    assert looking.from_when("%1") is None
    looking.update([viewer(1100)], now=1100)
    assert looking.from_when("%1") == 1101

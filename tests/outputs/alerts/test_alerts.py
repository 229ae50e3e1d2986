"""Alerts, through a real watcher and real receivers."""

import contextlib
import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from rig import Sandbox, until
from rig.needs import needs
from tmux_lookout.system.processes import live

CONF = """
set -g @lookout-alert-after 300ms
set -g @lookout-alert-command 'cat >> ~/alerts'
set -g @lookout-alert bell
"""


@pytest.fixture
def alerting(box):
    box.serve(CONF).lookout("start")
    return box


def alerted(box, **options):
    """The names that have alerted, once a wait made now has alerted too."""
    marker = box.agent("marker", "waiting", **options)
    until(lambda: marker.pid in [record["pid"] for record in records(box)])
    return sorted(record["name"] for record in records(box) if record["name"] != "marker")


def records(box):
    path = box.home / "alerts"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_once_for_each_event_with_the_record_on_stdin(alerting):
    agent = alerting.agent("$(touch ran)", "waiting")
    assert until(lambda: records(alerting)) == [alerting.record(agent.pid)]
    agent.write(name="renamed")
    assert alerted(alerting) == ["$(touch ran)"]
    agent.set("busy")
    alerting.record(agent.pid, group="working")
    agent.set("idle")
    until(lambda: records(alerting)[-1]["group"] == "done")
    assert not (alerting.home / "ran").exists()


def test_a_turn_that_is_marked_unread_does_not_alert_again(alerting):
    agent = alerting.agent("api", "busy")
    alerting.record(agent.pid, group="working")
    agent.set("idle")
    until(lambda: records(alerting))
    for flag, group in (("--read", "idle"), ("--unread", "done")):
        alerting.lookout("mark", "api", flag)
        alerting.record(agent.pid, group=group)
    assert alerted(alerting) == ["api"]


def test_what_does_not_alert(box):
    box.serve(CONF + "set -g @lookout-alert-after 2s\nset -g @lookout-alert-on 'waiting trouble'")
    box.agent("before the start", "waiting")
    watched = box.agent("watched", "busy", where=("new-window", "-t", "main:"))
    blip, menu, done, snoozed = (box.agent(n, "busy") for n in ("blip", "menu", "done", "snoozed"))
    menu.set("idle")
    limit = box.agent("usage limit", "busy")
    box.lookout("start")
    client = box.attach()
    box.agent("headless", "waiting", entrypoint="sdk-py")
    for agent in (watched, blip):
        agent.wait()
    client.shows("◆ 4")
    blip.set("busy")
    done.set("idle")
    snoozed.wait()
    box.lookout("snooze", "snoozed")
    for agent in (menu, limit):
        agent.set("waiting", "dialog open")
    assert alerted(box) == ["usage limit"]


def walked_away(box, seconds):
    """An agent at work in front of a user whose last key is probably-looking for that long."""
    box.customize_python(f"""
        from tmux_lookout.monitor import attention
        attention.LOOKING_FOR = {seconds}
    """)
    agent = box.serve(CONF).agent("api", "busy", where=("new-window", "-t", "main:"))
    box.lookout("start")
    client = box.attach()
    client.shows("● working")
    return agent, client


@pytest.mark.parametrize(("status", "group"), [("waiting", "waiting"), ("idle", "done")])
def test_someone_who_walks_away_gets_the_alert_late_and_finds_it_unseen(box, status, group):
    agent, _ = walked_away(box, seconds=5)
    last_key = int(box.format("#{client_activity}"))
    agent.set(status, "permission prompt" if status == "waiting" else None)
    (record,) = until(lambda: records(box), timeout=15)
    assert (box.home / "alerts").stat().st_mtime >= last_key + 5 - 0.05
    assert record["group"] == box.record(agent.pid)["group"] == group


def test_an_alert_that_is_put_off_outlives_the_watcher(box):
    agent, _ = walked_away(box, seconds=5)
    agent.wait()
    assert alerted(box) in ([], ["api"])
    box.watcher().kill()
    until(lambda: "api" in [record["name"] for record in records(box)], timeout=15)


def test_a_key_after_the_event_drops_its_alert(box):
    agent, client = walked_away(box, seconds=600)
    agent.wait()
    client.shows("◆ permission")
    waits_since = time.time()
    until(lambda: time.time() > waits_since + 1)  # tmux times keys in whole seconds
    client.press("0")
    client.until(lambda: box.pane_of(client) == "%0")
    assert alerted(box) == []


def test_a_bell_with_no_terminal_rings_in_the_next_one(alerting):
    alerting.agent("api", "waiting")
    until(lambda: records(alerting))
    client = alerting.attach()
    client.until(lambda: b"\a" in client.output.replace(b"112\a", b""))


def test_no_replay_after_a_restart_and_none_lost(alerting):
    alerting.agent("first", "waiting")
    until(lambda: records(alerting))
    alerting.records()  # the watcher has finished with that alert
    alerting.watcher().kill()
    alerting.agent("while down", "waiting")
    assert alerted(alerting) == ["first", "while down"]


def test_no_doubles_from_two_servers(alerting):
    with Sandbox(beside=alerting) as other:
        other.serve(CONF).lookout("start")
        alerting.agent("ours", "waiting")
        other.agent("theirs", "waiting")
        other.agent("outside", "waiting", where=None)
        alerted(other, where=None)
        assert alerted(alerting, where=None) == ["ours", "outside", "theirs"]


def test_a_burst_is_one_bell_and_one_sequence(alerting):
    alerting.tmux(
        "set",
        "-g",
        "@lookout-alert",
        "bell terminal",
        ";",
        "set",
        "-g",
        "@lookout-icon-working",
        "w",
    )
    agents = [alerting.agent(f"a{n}\x1b]0;x\x07", "busy") for n in range(8)]
    client = alerting.attach()
    client.shows("w 8")
    before = len(client.output)
    for agent in agents:
        agent.wait()
    until(lambda: len(records(alerting)) == 8 and b"\x1b]9;" in client.output)
    until(lambda: b"\a" in client.output[before:])
    assert client.output[before:].count(b"\a") == 1
    assert (
        client.output.count(b"\x1b]9;lookout: 8 agents need you \xc2\xb7 a0 ]0;x : permission") == 1
    )


def test_a_channel_that_hangs_or_is_missing_delays_nothing(box):
    box.serve(
        "set -g @lookout-alert-after 0\nset -g @lookout-alert-command 'touch began; sleep 20'"
    )
    box.lookout("start")
    client = box.attach()
    agent = box.agent("api", "waiting")
    until(lambda: (box.home / "began").exists() and "desktop alert failed" in box.log())
    agent.set("busy")
    client.shows("● 1", timeout=5)


@pytest.fixture
def desktop(box):
    """A real notification service on a private bus. Gives the notifications that it has had."""
    programs = ["dbus-daemon", "dbus-send", "busctl", "Xvfb", "dunst", "dunstctl", "notify-send"]
    for program in programs:
        (box.bin / program).symlink_to(needs(program))
    address = box.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={box.root}/bus"
    quiet = {"stderr": subprocess.DEVNULL}
    box.spawn("dbus-daemon", "--session", "--nofork", f"--address={address}", **quiet)
    screen = box.spawn(
        "Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE, **quiet
    )
    display = ":" + screen.stdout.readline().decode().strip()
    until((box.root / "bus").exists)
    box.spawn("dunst", "-conf", os.devnull, env={"DISPLAY": display}, **quiet)
    ask = "--session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
    until(lambda: "org.freedesktop.Notifications" in box.run("dbus-send", *ask.split()).stdout)

    def notifications():
        box.run("dunstctl", "close-all")
        history = json.loads(box.run("dunstctl", "history").stdout)["data"][0]
        return [(each["summary"]["data"], each["body"]["data"]) for each in history]

    yield notifications
    screen.terminate()  # so that it removes its own socket
    screen.wait()


def test_desktop(box, desktop):
    box.serve("set -g @lookout-alert-after 300ms").lookout("start")
    agent = box.agent("-u <b>api", "busy")
    agent.prompt("go")
    agent.call("Bash", {"command": r"echo '<i>\n' && ls"})
    agent.wait()
    body = r"main:1.0 · Bash: echo '&lt;i&gt;\n' &amp;&amp; ls"
    assert until(desktop) == [("-u <b>api: permission", body)]
    assert "sent: desktop" in box.lookout("doctor", "--test-alert").stdout
    until(lambda: len(desktop()) == 2)


def test_a_click_jumps_to_the_agent_and_no_notifier_outlives_the_watcher(box, desktop):
    box.serve("set -g @lookout-alert-after 0").lookout("start")
    client, watcher = box.attach(), box.watcher()

    def alerted(name):
        agent = box.agent(name, "waiting")
        until(lambda: box.run("dunstctl", "count", "displayed").stdout == "1\n")
        notifiers = []
        for process in watcher.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                notifiers += [process] * (f"{name}: permission" in process.cmdline())
        assert notifiers
        return agent, notifiers

    agent, notifiers = alerted("api")
    box.run("dunstctl", "action")
    until(lambda: box.pane_of(client) == agent.pane)
    until(lambda: not any(live(process.pid) for process in notifiers))
    desktop()

    _, notifiers = alerted("web")
    watcher.kill()
    until(lambda: not any(live(process.pid) for process in notifiers))


@pytest.fixture
def webhook():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}/", received
        server.shutdown()


@pytest.mark.parametrize("detail", ["off", "on"])
def test_apprise_gets_the_name_and_the_state_unless_asked_for_more(box, webhook, detail):
    url, received = webhook
    box.serve(f"{CONF}set -g @lookout-alert-apprise {url}\nset -g @lookout-alert-detail {detail}")
    box.lookout("start")
    agent = box.agent("api", "busy")
    agent.prompt("go")
    agent.call("Bash", {"command": "deploy secret-project"})
    agent.wait()
    sent = json.loads(until(lambda: received, timeout=30)[0])
    more = "main:1.0 · Bash: deploy secret-project"
    assert sent["title"] == "api: permission"
    assert sent["message"] == (more if detail == "on" else "api: permission")


def test_doctor_names_a_channel_that_fails(box):
    box.serve("set -g @lookout-alert-apprise nosuch://token\nset -g @lookout-alert-command false")
    done = box.lookout("doctor", "--test-alert", check=False)
    assert done.returncode == 1
    assert "Apprise does not know item 1" in done.stdout
    assert "command: exit status 1" in done.stdout
    assert "token" not in done.stdout

"""Far agents in the picture, over a real sshd."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import psutil
import pytest

from rig import until
from rig.sshd import Sshd
from tmux_lookout import api
from tmux_lookout.model.lookup import find
from tmux_lookout.remote import fleet
from tmux_lookout.tmux import options

SEGMENT = "#{E:@lookout-segment}"


def whereabouts(box):
    return sorted((record["host"] or "", record["name"]) for record in box.records())


def relays(far):
    """The far processes that serve a link, even if they have lost their sshd."""
    found = psutil.process_iter(["cmdline"])
    script = str(far.home / ".local/bin/lookout")
    return [each for each in found if script in (each.info["cmdline"] or ())]


def test_a_far_wait_is_shown_and_reached_and_survives_a_cut_link(here, far, sshd):
    far.lookout("start")
    agent = far.agent("api", "busy")
    far.tmux("respawn-pane", "-k", "-t", "%0", "echo not this pane; sleep 1000")
    here.lookout("start")
    client = here.attach()
    here.record(agent.pid, host="devbox", group="working")

    agent.call("Bash", {"command": "git push"})
    agent.wait()
    client.until(lambda: "api devbox:main:1.0" in client.status and "git push" in client.status)
    before = here.record(agent.pid, state="awaiting_permission", pane=agent.pane)

    client.press("A")
    until(lambda: far.tmux("list-clients", "-F", "#{pane_id}") == agent.pane)
    client.type("typed from afar")
    until(lambda: "typed from afar" in far.tmux("capture-pane", "-p", "-t", agent.pane))
    client.press("G")
    client.until(lambda: here.pane_of(client) == "%0")

    sshd.stop()
    client.until(lambda: "devbox lost" in client.status and "◆" not in client.status)
    listed = here.lookout("list", "--json")
    assert json.loads(listed.stdout) == []
    assert listed.stderr.startswith("lookout: devbox is lost: ")
    local = here.agent("local", "waiting")
    client.until(lambda: "local main:" in client.status)
    local.set("busy")

    sshd.start()
    client.until(lambda: "api devbox" in client.status and "lost" not in client.status, 40)
    assert here.record(agent.pid) == before
    assert here.lookout("list").stderr == ""


def test_a_link_that_goes_silent_is_lost_and_a_quiet_one_is_not(here, far, sshd):
    quiet = far.agent("api", "waiting")
    here.lookout("start")
    here.record(quiet.pid)
    frozen = sshd.links()
    here.tmux("set", "-g", "@lookout-hosts", "devbox second")
    sshd.introduce(here, "second")
    here.lookout("start")
    until(lambda: whereabouts(here) == [("devbox", "api"), ("second", "api")], 40)
    events = here.events()

    for link in frozen:
        link.suspend()
    until(lambda: {"appeared"} & {event["event"] for event in events}, 40, lambda: events)
    news = [(e["event"], e["host"]) for e in events if e["event"] in ("gone", "appeared")]
    assert news == [("gone", "devbox"), ("appeared", "devbox")]


def test_list_watch_and_wait_need_no_watcher_on_either_side(here, far):
    agent = far.agent("api", "busy")
    here.agent("web", "busy")
    assert whereabouts(here) == [("", "web"), ("devbox", "api")]
    assert "devbox:main:1.0" in here.lookout("list").stdout
    waited = here.lookout("wait", "devbox:api", "--for", "working", "--timeout", "20")
    assert json.loads(waited.stdout)["host"] == "devbox"

    events = here.events()
    until(lambda: any(event.get("host") for event in events))
    agent.wait()
    until(lambda: (events[-1]["host"], events[-1]["group"]) == ("devbox", "waiting"))
    agent.leave()
    far.tmux("kill-pane", "-t", agent.pane)
    until(lambda: (events[-1]["host"], events[-1]["event"]) == ("devbox", "gone"))


def test_wait_outlasts_a_cut_link(here, far, sshd, monkeypatch):
    agent = far.agent("api", "busy")
    here.lookout("start")
    is_found = threading.Event()
    monkeypatch.setattr(api, "find", lambda *given: (find(*given), is_found.set())[0])
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(api.wait, "devbox:api", until="waiting", timeout=60)
        assert is_found.wait(20)
        sshd.stop()
        until(lambda: "lost" in here.format(SEGMENT))
        too_late = here.lookout("wait", "devbox:api", "--for", "idle", check=False)
        assert (too_late.returncode, too_late.stderr[:23]) == (1, "lookout: devbox is lost")
        agent.wait()
        sshd.start()
        assert waited.result().state == "awaiting_permission"


def test_a_far_wait_alerts_once_however_often_the_link_is_cut(here, far, sshd):
    alerts = here.root / "alerts"
    alerts.touch()
    for name, value in {"": "bell", "-after": "0", "-command": f"cat >> {alerts}"}.items():
        here.tmux("set", "-g", f"@lookout-alert{name}", value)
    far.agent("old", "busy").wait(ago=600)
    first, second = far.agent("first", "busy"), far.agent("second", "busy")
    here.lookout("start")
    here.record(second.pid)
    first.wait()
    until(alerts.read_text)

    sshd.stop()
    until(lambda: not here.records())
    sshd.start()
    here.record(second.pid, 40)
    second.wait()
    until(lambda: '"second"' in alerts.read_text())
    assert [json.loads(line)["name"] for line in alerts.open()] == ["first", "second"]


def test_a_cut_link_loses_no_snooze_and_no_unseen_turn(here, far, sshd):
    def finish(agent):
        agent.prompt("go")
        agent.reply("finished")
        agent.set("idle")

    def groups():
        return {record["name"]: record["group"] for record in here.records()}

    unseen, seen, meanwhile = (far.agent(name, "busy") for name in ("unseen", "seen", "meanwhile"))
    far.agent("snoozed", "waiting")
    here.lookout("start")
    here.record(meanwhile.pid, group="working")
    here.lookout("snooze", "devbox:snoozed")
    for agent in (unseen, seen):
        finish(agent)
        here.record(agent.pid, group="done")
    far.tmux("select-window", "-t", seen.pane)
    visitor = far.attach()
    until(lambda: visitor.type("x") or groups()["seen"] == "idle", 30)
    far.tmux("detach-client", "-t", visitor.tty)

    sshd.stop()
    until(lambda: not here.records())
    finish(meanwhile)
    sshd.start()
    expected = {"unseen": "done", "seen": "idle", "meanwhile": "done", "snoozed": "waiting"}
    until(lambda: groups() == expected, 40, groups)
    assert "permission (snoozed)" in here.lookout("list").stdout


def test_machines_that_list_each_other_and_themselves_show_each_agent_once(here, far, sshd):
    with Sshd(here) as near:
        for box in (here, far):
            near.introduce(box, "laptop")
            box.tmux("set", "-g", "@lookout-hosts", "devbox laptop")
        sshd.introduce(far, "devbox")
        here.agent("web"), far.agent("api")
        assert whereabouts(here) == [("", "web"), ("devbox", "api")]
        for box in (here, far):
            box.lookout("start")
        until(lambda: not any(box.lookout("list").stderr for box in (here, far)), 20)
        late = far.agent("late")
        here.record(late.pid)
        assert whereabouts(here) == [("", "web"), ("devbox", "api"), ("devbox", "late")]
        assert whereabouts(far) == [("", "api"), ("", "late"), ("laptop", "web")]


def test_hosts_can_be_changed_while_the_watcher_runs(here, far):
    agent = far.agent("api")
    here.lookout("start")
    here.record(agent.pid)
    here.tmux("set", "-g", "@lookout-hosts", "nowhere")
    until(lambda: "nowhere lost" in here.format(SEGMENT), 30)
    assert here.records() == []
    until(lambda: not relays(far))
    here.tmux("set", "-gu", "@lookout-hosts")
    here.expect(SEGMENT, "", timeout=30)


def test_nothing_is_left_on_the_host_by_a_watcher_that_is_killed_or_stopped(here, far):
    agent = far.agent("api")
    here.lookout("start")
    here.record(agent.pid)
    (first,) = relays(far)
    here.watcher().kill()
    until(lambda: relays(far) and first not in relays(far))
    here.lookout("stop")
    until(lambda: not relays(far))


@pytest.mark.parametrize("skew", [-7200, 7200])
def test_a_skewed_clock_leaves_the_age_right_and_the_same_after_a_reconnect(here, far, sshd, skew):
    site = far.root / "site"
    far.customize_python(f"import time; real = time.time; time.time = lambda: real() + {skew}")
    here.tmux("set", "-g", "@lookout-remote-command", f"PYTHONPATH={site} lookout")
    agent = far.agent("api", "busy")
    agent.wait(ago=300 - skew)
    began = time.time() - 300
    here.lookout("start")
    since = here.record(agent.pid, group="waiting")["since"]
    assert datetime.fromisoformat(since).timestamp() == pytest.approx(began, abs=10)
    sshd.stop()
    until(lambda: not here.records())
    sshd.start()
    assert here.record(agent.pid, 40)["since"] == since


@pytest.mark.parametrize("shell", ["sh", "bash", "fish"])
def test_a_login_that_prints_is_no_obstacle(here, far, shell):
    if not (far.bin / shell).exists():
        pytest.skip(f"{shell} is not installed")
    (far.home / ".login.sh").write_text(
        f"login_shell={shell}; echo '{{\"type\":\"Beat\"}}'; echo beware >&2; printf '\\377Welcome'"
    )
    far.agent("api")
    assert whereabouts(here) == [("devbox", "api")]


def test_the_remote_command_can_name_another_tmux_server(here, far):
    agent = far.agent("api")
    odd = far.root / "it's a \\\\ socket"
    odd.symlink_to(far.socket)
    quoted = str(odd).replace("\\", "\\\\")
    here.tmux("set", "-g", "@lookout-remote-command", f'TMUX_TMPDIR=~ lookout -S "{quoted}"')
    assert here.record(agent.pid)["pane"] == agent.pane


def test_a_missing_lookout_and_an_unknown_host_key_are_told_with_their_cure(here, far, sshd):
    far.agent("api")
    sshd.introduce(here, "stranger", known=False)
    known_hosts = (here.home / ".ssh/known_hosts").read_text()
    settings = options.parse({"hosts": "devbox stranger"})
    good, (grade, line) = fleet.check(settings)
    assert good == ("ok", "devbox answers, with 1 agent")
    assert grade == "FAULT"
    assert "Host key verification failed: see that `ssh stranger` logs in" in line
    assert (here.home / ".ssh/known_hosts").read_text() == known_hosts

    (far.home / ".local/bin/lookout").unlink()
    listed = here.lookout("list")
    assert listed.stderr == (
        "lookout: devbox is lost: lookout is not found there: "
        "install it, or set @lookout-remote-command\n"
    )


def test_a_far_agent_that_is_looked_at_does_not_alert(here, far):
    here.tmux("set", "-g", "@lookout-alert-command", "cat >> ~/alerts")
    here.tmux("set", "-g", "@lookout-alert", "command")
    here.tmux("set", "-g", "@lookout-alert-after", "2s")
    visited, other = far.agent("visited", "busy"), far.agent("other", "busy")
    here.lookout("start")
    client = here.attach()
    client.shows("● 2")
    here.lookout("jump", f"{here.record(visited.pid)['host']}:visited")
    visited.wait()
    here.record(visited.pid, group="waiting")
    other.wait()
    alerts = here.home / "alerts"
    until(lambda: alerts.exists() and '"other"' in alerts.read_text())
    assert '"visited"' not in alerts.read_text()

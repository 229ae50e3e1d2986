"""Which agents there are, and in which pane. Each case runs with and without a watcher."""

import json
import os
import shutil
import signal
import time

import psutil
import pytest

from rig import Sandbox, until
from tests.adapters.claude.drawing import draw, start_up
from tmux_lookout.adapters.claude.simulator import SimulatedAgent


@pytest.fixture(params=["watched", "alone"])
def server(request, tmux):
    if request.param == "watched":
        tmux.lookout("start")
    return tmux


def pids(box):
    return {record["pid"] for record in box.records()}


def deepest_in(box, pane):
    """The `sleep` that runs somewhere under that pane."""
    root = psutil.Process(int(box.format("#{pane_pid}", pane)))
    return until(lambda: [p.pid for p in root.children(recursive=True) if p.name() == "sleep"])[-1]


def new_pane(box, *command):
    return box.tmux("new-window", "-dPF", "#{pane_id}", "-t", "main:", *command)


def test_the_record_of_a_waiting_agent(server):
    agent = server.agent("api", None, cwd="/home/dev/api")
    agent.write(status="waiting", waitingFor="permission prompt", statusUpdatedAt=1779611400250)
    assert server.records() == [
        {
            "schema": 1,
            "pid": agent.pid,
            "session_id": agent.fields["sessionId"],
            "name": "api",
            "cwd": "/home/dev/api",
            "kind": "interactive",
            "host": None,
            "state": "awaiting_permission",
            "group": "waiting",
            "reason": None,
            "since": "2026-05-24T08:30:00Z",
            "tool": None,
            "tool_args_summary": None,
            "pane": agent.pane,
            "target": "main:1.0",
            "dialog": None,
            "program": "claude",
            "description": None,
            "source": "files",
            **dict.fromkeys(
                "lead until repo branch last_message model mode context_tokens".split()
            ),
        }
    ]


def test_a_derived_name_gives_way_to_the_folder(server):
    agent = server.agent("shop-3f", nameSource="derived", cwd="/home/dev/shop/")
    server.record(agent.pid, name="shop")


def test_an_agent_under_wrappers_is_in_their_pane(server):
    pane = new_pane(server, "sh -c 'sh -c \"sleep 1000; true\"; true'; true")
    agent = SimulatedAgent(server.config_dir, deepest_in(server, pane), "deep", "/w", tmux=None)
    agent.wait()
    server.record(agent.pid, pane=pane)


def test_the_target_follows_a_move_and_a_rename(server):
    agent = server.agent("api", tmux="main:@1.%1")
    server.record(agent.pid, target="main:1.0")
    server.tmux("join-pane", "-d", "-s", agent.pane, "-t", "%0")
    server.tmux("rename-session", "-t", "main", "a @b %c")
    server.record(agent.pid, pane=agent.pane, target="a @b %c:0.1")


def test_a_grouped_session_does_not_double_an_agent(server):
    agent = server.agent("api")
    server.tmux("new-session", "-d", "-t", "main", "-s", "twin")
    assert [record["pid"] for record in server.records()] == [agent.pid]


def test_another_servers_pane_id_is_not_believed(server):
    with Sandbox(beside=server) as other:
        ours, theirs = server.agent("ours"), other.serve().agent("theirs", tmux="main:@1.%1")
        assert ours.pane == theirs.pane
        server.record(theirs.pid, pane=None, target=None)
        server.record(ours.pid, pane=ours.pane)


@pytest.mark.parametrize(
    "fields",
    [
        {"procStart": "12"},
        {"procStart": "Mon Jan  4 10:00:00 2021"},
        {"procStart": None, "startedAt": 1_600_000_000_000},
        {"pidDomain": "linux:0123456789abcdef0123456789abcdef:pid:[1]"},
        {"pidDomain": "darwin"},
        {"spare": True, "kind": "bg"},
        {"kind": "daemon"},
        {"kind": "daemon-worker"},
    ],
)
def test_what_is_no_agent_of_ours(server, fields):
    server.agent("other", "waiting", **fields)
    real = server.agent("real")
    assert pids(server) == {real.pid}


def test_start_times_in_each_form(server):
    late = int(time.time() * 1000) + 600_000
    absent = server.agent("absent", procStart=None, startedAt=late, pidDomain="linux::")
    text = server.agent("text", None)
    text.write(procStart=time.asctime(time.gmtime(psutil.Process(text.pid).create_time())))
    assert pids(server) == {absent.pid, text.pid}


def test_leftovers_and_other_files_stay_hidden(server):
    process = server.spawn("sleep", "100")
    leftover = SimulatedAgent(server.config_dir, process.pid, "old", "/w")
    process.kill()
    process.wait()
    leftover.wait()
    leftover.ask_trust()
    real = server.agent("real")
    real.path.with_name(f"pid-{os.getpid()}.json").write_text(json.dumps(real.fields))
    assert pids(server) == {real.pid}


def test_ctrl_z_and_fg(server):
    server.tmux("send-keys", "-t", "%0", "sleep 1000", "Enter")
    agent = SimulatedAgent(server.config_dir, deepest_in(server, "%0"), "api", "/w")
    agent.set("busy")
    server.tmux("send-keys", "-t", "%0", "C-z")
    server.record(agent.pid, state="suspended", group="idle")
    server.tmux("send-keys", "-t", "%0", "fg", "Enter")
    server.record(agent.pid, state="generating")


def test_the_trust_question(server):
    agent = server.agent("new", None)
    agent.ask_trust()
    assert pids(server) == set()
    draw(server, agent.pane, start_up("Trust this folder?"))
    record = server.record(agent.pid, state="awaiting_trust", group="waiting", pane=agent.pane)
    assert (record["name"], record["session_id"]) == ("home", None)
    agent.set("idle")
    server.record(agent.pid, state="idle_repl", name="new")


def test_a_key_older_than_the_process_is_a_leftover(server):
    agent = server.agent("new", None)
    old = server.root / "old.key"
    old.touch()
    os.utime(old, (1, 1))
    old.rename(agent.key_path)
    assert pids(server) == set()


def test_unknown_words_are_reported_as_they_are(server):
    odd, asking = server.agent("odd", "dreaming"), server.agent("asking", None)
    asking.set("waiting", "goal proposal")
    server.record(odd.pid, state="unknown", reason="dreaming", group="idle")
    server.record(asking.pid, state="awaiting_dialog", reason="goal proposal", group="waiting")


def test_a_job_is_not_in_the_pane_that_started_its_daemon(server):
    job = server.agent("job", "waiting", kind="bg", jobId="0f421fa5")
    server.record(job.pid, kind="background", pane=None)


def test_parked_jobs_are_one_agent_on_the_pane(server):
    job = server.agent("job", "waiting", where=None, kind="bg", jobId="bbbb2222")
    server.agent("via", "busy", where=None, kind="bg", jobId="aaaa1111", parkedJobId="bbbb2222")
    front = server.agent("front", "busy", parkedJobId="aaaa1111")
    server.record(job.pid, state="awaiting_permission", pane=front.pane)
    assert pids(server) == {job.pid}


def test_a_parked_file_without_its_job_is_not_believed(server):
    front = server.agent("front", "busy", parkedJobId="aaaa1111")
    server.record(front.pid, state="unknown")


def test_an_attached_job_is_in_that_pane_until_it_is_left(server):
    job = server.agent("job", "waiting", where=None, kind="bg", jobId="0f421fa5")
    (server.bin / "claude").write_text("#!/bin/sh\nsleep 1000\ntrue\n")
    (server.bin / "claude").chmod(0o755)
    server.tmux("send-keys", "-t", "%0", "claude attach 0f421fa5", "Enter")
    server.record(job.pid, pane="%0")
    server.tmux("send-keys", "-t", "%0", "C-c")
    server.record(job.pid, pane=None)


def test_config_folders_are_found_with_no_set_up(server):
    sibling = server.agent("sibling", config_dir=server.home / ".claude-work")
    (server.home / ".claude-link").symlink_to(".claude-work")
    ours = server.agent("ours", config_dir=server.root / "ours")
    aliased = server.root / "in an alias"
    pane = new_pane(server, f"CLAUDE_CONFIG_DIR='{aliased}' sleep 1000; true")
    alias = SimulatedAgent(aliased, deepest_in(server, pane), "alias", "/w")
    alias.set("idle")
    server.env["CLAUDE_CONFIG_DIR"] = str(server.root / "ours")
    until(lambda: len(server.records()) == 3, explain=server.records)
    assert pids(server) == {sibling.pid, ours.pid, alias.pid}


def test_config_folders_from_the_option(server):
    agent = server.agent("far", config_dir=server.home / "my configs")
    server.tmux("set", "-g", "@lookout-config-dirs", "~/my configs")
    server.record(agent.pid)


def test_print_mode_does_not_take_its_parents_pane(client, tmux):
    pane = new_pane(tmux, "sleep 1000; true")
    parent = SimulatedAgent(tmux.config_dir, int(tmux.format("#{pane_pid}", pane)), "parent", "/w")
    child = SimulatedAgent(tmux.config_dir, deepest_in(tmux, pane), "p", "/w", entrypoint="sdk-cli")
    child.set("busy")
    parent.set("shell")
    tmux.record(child.pid, kind="headless", pane=pane)
    tmux.expect("#{E:@lookout-state}", "background_shell", pane)
    assert json.loads(tmux.lookout("wait", pane, "--for", "working").stdout)["pid"] == parent.pid


def test_clear_changes_the_session_and_is_not_done(client, tmux):
    agent = tmux.agent("api", "busy")
    tmux.record(agent.pid, state="generating")
    agent.write(sessionId="11111111-0000-4000-8000-000000000000", status="idle")
    tmux.record(agent.pid, session_id=agent.fields["sessionId"], state="idle_repl", group="idle")


def test_a_live_agent_that_loses_its_file_is_unknown_and_not_asking_for_trust(client, tmux):
    agent = tmux.agent("api", "waiting")
    agent.ask_trust()
    tmux.record(agent.pid, state="awaiting_permission")
    agent.path.unlink()
    tmux.record(agent.pid, state="unknown", reason="no pid file")


def test_a_clean_exit_is_just_gone(client, tmux):
    agent = tmux.agent("api")
    events = tmux.events()
    agent.leave()
    os.kill(agent.pid, signal.SIGTERM)
    until(lambda: events[-1]["event"] == "gone")
    assert {event.get("state") for event in events} == {"idle_repl", None}


def test_a_crash_shows_until_the_user_looks(client, tmux):
    pane = new_pane(tmux, "sleep 1000; cat")
    agent = SimulatedAgent(tmux.config_dir, deepest_in(tmux, pane), "api", "/w")
    agent.set("busy")
    client.shows("● 1")
    os.kill(agent.pid, signal.SIGKILL)
    client.shows("▲ 1")
    tmux.record(agent.pid, state="crashed", group="trouble", pane=pane)
    client.press("A")
    client.loses("▲")
    assert tmux.records() == []


def test_a_crash_that_takes_its_pane_along_still_shows(client, tmux):
    agent = tmux.agent("api", "busy")
    client.shows("● 1")
    os.kill(agent.pid, signal.SIGKILL)
    tmux.record(agent.pid, state="crashed", pane=None)
    client.shows("▲ 1")
    assert "its pane is gone" in tmux.lookout("jump", "api", check=False).stderr
    client.loses("▲")


@pytest.mark.parametrize("copy", [".claude.bak", ".claude-old", ".claude2"])
def test_a_backup_of_the_config_folder_is_not_believed(server, copy):
    agent = server.agent("api", "busy")
    agent.prompt("go")
    shutil.copytree(server.config_dir, server.home / copy)
    server.lookout("stop")
    agent.call("Bash", {"command": "make"})
    assert [record["tool"] for record in server.records()] == ["Bash"]
    server.lookout("start")
    agent.wait()
    server.record(agent.pid, state="awaiting_permission")


def test_a_snapshot_has_the_targets_after_a_swap(server):
    agent, _ = server.agent("api"), server.agent("web")
    server.record(agent.pid, target="main:1.0")
    server.tmux("swap-window", "-d", "-s", "main:1", "-t", "main:2")
    assert server.record(agent.pid)["target"] == "main:2.0"


@pytest.mark.parametrize(("remains", "said"), [("on", "▲ crashed"), ("off", "api has crashed")])
def test_the_next_key_comes_to_a_crash_in_a_dead_or_closed_pane(client, tmux, remains, said):
    tmux.tmux("set", "-g", "remain-on-exit", remains)
    agent = tmux.agent("api", "busy")
    client.shows("● 1")
    os.kill(agent.pid, signal.SIGKILL)
    tmux.record(agent.pid, state="crashed", pane=agent.pane if remains == "on" else None)
    assert tmux.lookout("wait", "api", "--for", "done", check=False).returncode == 3
    client.press("A")
    client.shows(said)
    until(lambda: tmux.records() == [])

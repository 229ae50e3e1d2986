import json
import os
import shutil
import signal
import stat

import psutil
import pytest

from rig import Sandbox, until
from rig.sandbox import LOOKOUT
from tmux_lookout.system import processes


def on_disk(box, pid, **expected):
    path = box.state_dir / f"agents/{pid}.json"

    def read():
        try:
            record = json.loads(path.read_text())
        except FileNotFoundError:
            return None
        return record if expected.items() <= record.items() else None

    return until(read, explain=lambda: path.read_text())


def files(box):
    return sorted(int(path.stem) for path in box.state_dir.glob("agents/*.json"))


def test_a_private_file_follows_each_agent(client, tmux):
    agent, outside = tmux.agent("api", "waiting"), tmux.agent("out", where=None)
    assert on_disk(tmux, agent.pid) == tmux.record(agent.pid)
    on_disk(tmux, outside.pid, pane=None)
    path = tmux.state_dir / f"agents/{agent.pid}.json"
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent, tmux.state_dir)]
    assert modes == [0o600, 0o700, 0o700]
    with path.open() as held:
        agent.set("busy")
        on_disk(tmux, agent.pid, state="generating")
        assert json.load(held)["state"] == "awaiting_permission"  # so it was replaced whole
    agent.leave()
    os.kill(agent.pid, signal.SIGTERM)
    until(lambda: files(tmux) == [outside.pid])
    tmux.lookout("stop")
    assert files(tmux) == []


def test_xdg_state_home(tmux):
    agent = tmux.agent("api")
    tmux.lookout("start", env={"XDG_STATE_HOME": str(tmux.root / "state")})
    assert (tmux.root / f"state/tmux-lookout/agents/{agent.pid}.json").exists()


def test_a_killed_watchers_files_are_recognised_and_swept(tmux):
    agent = tmux.agent("api")
    tmux.lookout("start")
    watcher = tmux.watcher()
    tmux.tmux("setenv", "-ghu", "LOOKOUT_TOKEN")  # so that it is not started again
    watcher.kill()
    watcher.wait(10)
    (listing,) = (json.loads(path.read_text()) for path in tmux.state_dir.glob("watchers/*.json"))
    assert listing["agents"] == [agent.pid]
    assert not psutil.pid_exists(listing["pid"])
    agent.leave()
    tmux.lookout("start")
    until(lambda: files(tmux) == [] and len(list(tmux.state_dir.glob("watchers/*.json"))) == 1)


def test_two_servers_each_write_their_own(client, tmux):
    with Sandbox(beside=tmux) as other:
        other.serve().lookout("start")
        ours, theirs = tmux.agent("ours", "busy"), other.agent("theirs", "busy")
        outside = tmux.agent("outside", "busy", where=None)
        for status, state in [("shell", "background_shell"), ("busy", "generating")] * 5:
            for agent in (ours, theirs, outside):
                agent.set(status)
            for agent in (ours, theirs, outside):
                tmux.record(agent.pid, state=state)
                assert on_disk(tmux, agent.pid, state=state)["pane"] == agent.pane
        # Only the watcher with the pane knows that the user has looked; the other takes its word.
        theirs.set("idle")
        tmux.record(theirs.pid, group="done", pane=None)
        other.attach().press("A")
        tmux.record(theirs.pid, group="idle", pane=None)
        tmux.lookout("stop")
        on_disk(tmux, outside.pid)
        on_disk(tmux, ours.pid, pane=None)
        assert on_disk(tmux, theirs.pid)["pane"] == theirs.pane


def test_the_files_of_a_stopped_watchers_panes_are_taken_over(client, tmux):
    with Sandbox(beside=tmux) as other:
        other.serve().lookout("start")
        theirs = other.agent("theirs", "busy")
        on_disk(tmux, theirs.pid, pane=theirs.pane)
        other.lookout("stop")
        on_disk(tmux, theirs.pid, pane=None)


def test_a_deleted_folder_is_made_again(client, tmux):
    agent = tmux.agent("api")
    on_disk(tmux, agent.pid)
    shutil.rmtree(tmux.state_dir)
    agent.wait()
    on_disk(tmux, agent.pid, group="waiting")


def test_with_no_tmux(box):
    (box.bin / "tmux").rename(box.bin / "hidden")
    agent = box.agent("api", "busy", where=None)
    keeper = box.spawn(LOOKOUT, "state-files")
    on_disk(box, agent.pid, state="generating")
    agent.wait()
    on_disk(box, agent.pid, state="awaiting_permission")
    keeper.terminate()
    assert (keeper.wait(10), files(box)) == (0, [])
    (box.bin / "hidden").rename(box.bin / "tmux")


def test_what_was_seen_in_another_server_stays_seen_when_its_watcher_stops(client, tmux):
    with Sandbox(beside=tmux) as other:
        other.serve().lookout("start")
        theirs = other.agent("theirs", "busy")
        other.record(theirs.pid, group="working")
        tmux.record(theirs.pid, group="working")
        theirs.set("idle")
        on_disk(tmux, theirs.pid, group="done")
        tmux.record(theirs.pid, group="done")
        assert "another tmux server" in tmux.lookout("snooze", "theirs", check=False).stderr
        other.attach().press("A")
        tmux.record(theirs.pid, group="idle")
        other.lookout("stop")
        assert on_disk(tmux, theirs.pid, pane=None)["group"] == "idle"


def kill_with_its_supervisor(watcher):
    watcher.parent().kill()
    watcher.kill()
    until(lambda: not processes.live(watcher.pid))


@pytest.mark.parametrize("server_too", [False, True])
def test_stop_removes_a_killed_watchers_files(tmux, server_too):
    agents = [tmux.agent("api", "waiting"), tmux.agent("outside", "waiting", where=None)]
    tmux.lookout("start")
    until(lambda: files(tmux) == sorted(agent.pid for agent in agents))
    kill_with_its_supervisor(tmux.watcher())
    if server_too:
        tmux.tmux("kill-server")
    tmux.lookout("stop", check=not server_too)
    assert files(tmux) == list(tmux.state_dir.glob("watchers/*")) == []


def test_stop_leaves_a_live_watchers_files(tmux):
    with Sandbox(beside=tmux) as other:
        theirs, outside = other.serve().agent("theirs"), tmux.agent("outside", where=None)
        other.lookout("start")
        on_disk(tmux, outside.pid)
        tmux.lookout("start")
        ours = tmux.agent("ours", "waiting")
        on_disk(tmux, ours.pid, pane=ours.pane)
        listing = tmux.state_dir / f"watchers/{other.watcher().pid}.json"
        until(lambda: ours.pid not in json.loads(listing.read_text())["agents"])
        other.watcher().suspend()  # so that it puts nothing back
        kill_with_its_supervisor(tmux.watcher())
        tmux.lookout("stop")
        assert files(tmux) == sorted([theirs.pid, outside.pid])

"""After each fault, the screen comes true again with nobody's help."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

import tmux_lookout
from rig import until
from rig.needs import missing, needs
from rig.sandbox import LOOKOUT

SPLIT = ("split-window", "-d", "-t", "%0")


def follows_changes(tmux, client, timeout=10):
    agent = tmux.agent("probe", "busy", where=SPLIT)
    client.shows("● working  probe", timeout)
    agent.wait()
    client.shows("◆ permission  probe", timeout)
    return agent


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def replaced(tmux, watcher):
    return until(lambda: (new := tmux.watcher()) != watcher and new)


def test_a_killed_watcher_comes_back_with_its_marks(client, tmux):
    unseen, seen, snoozed = (tmux.agent(name, "busy") for name in ("unseen", "seen", "snoozed"))
    crashed = tmux.agent("crashed", "busy")
    client.shows("● 4")
    for agent in (unseen, seen):
        agent.set("idle")
    snoozed.wait()
    os.kill(crashed.pid, signal.SIGKILL)
    tmux.lookout("snooze", "snoozed")
    tmux.lookout("jump", "seen")
    client.shows("○ idle")
    tmux.lookout("jump", "snoozed")
    before = tmux.lookout("list", "--json").stdout
    watcher = tmux.watcher()
    watcher.kill()
    replaced(tmux, watcher)
    tmux.lookout("start")
    client.shows("◆ 1  ▲ 1  ✓ 1  ○ 1")
    client.shows("(snoozed)")
    assert tmux.lookout("list", "--json").stdout == before
    assert "1" not in tmux.tmux("list-panes", "-a", "-F", "#{pane_in_mode}")


def test_a_watcher_that_keeps_failing_is_shown_and_backs_off(tmux):
    tmux.customize_python(f"""
        import os, sys, time
        if "tmux_lookout.watcher" in sys.orig_argv and os.path.exists("{tmux.root}/broken"):
            with open("{tmux.root}/broken", "a") as file:
                print(time.monotonic(), file=file)
            os._exit(1)
    """)
    tmux.agent("api", "busy")
    tmux.lookout("start")
    client = tmux.attach()
    client.shows("● 1")
    broken = tmux.root / "broken"
    broken.touch()
    tmux.watcher().kill()
    client.shows("lookout stopped")
    assert "●" not in client.text
    client.press("A")
    client.shows("lookout has stopped")
    tries = until(lambda: len(times := broken.read_text().split()) >= 5 and times)
    assert float(tries[4]) - float(tries[3]) >= 2
    broken.unlink()
    client.type(" ")
    client.shows("● 1")
    assert tmux.format("#{pane_in_mode}", "%0") == "0"


def test_a_watcher_that_throws_logs_it_and_comes_back(tmux):
    tmux.customize_python(f"""
        import os, sys
        if "tmux_lookout.watcher" in sys.orig_argv:
            from tmux_lookout.outputs import render
            label = render.label
            def throwing(*arguments):
                if os.path.exists("{tmux.root}/throw"):
                    os.unlink("{tmux.root}/throw")
                    raise RuntimeError("thrown for a test")
                return label(*arguments)
            render.label = throwing
    """)
    tmux.lookout("start")
    client = tmux.attach()
    (tmux.root / "throw").touch()
    follows_changes(tmux, client)
    assert "thrown for a test" in tmux.log()
    (tmux.state_dir / "lookout.log").unlink()


def test_a_frozen_watcher_is_shown_and_start_replaces_it(client, tmux):
    tmux.tmux("set", "-g", "status-interval", "1")
    tmux.agent("api", "busy")
    client.shows("● 1")
    watcher = tmux.watcher()
    watcher.suspend()
    left = int(tmux.format("#{e|-:#{LOOKOUT_FRESH_UNTIL},%s}"))
    assert 0 < left <= 60
    tmux.tmux("setenv", "-ghF", "LOOKOUT_FRESH_UNTIL", f"#{{e|-:#{{LOOKOUT_FRESH_UNTIL}},{left}}}")
    client.shows("lookout stopped")
    assert len(tmux.records()) == 1
    tmux.lookout("start")
    client.shows("● 1")
    assert is_gone(watcher)


def copy_of_package(tmux, folder):
    shutil.copytree(Path(tmux_lookout.__file__).parent, folder / "tmux_lookout")
    tmux.env["PYTHONPATH"] = str(folder)
    return folder / "tmux_lookout"


def test_start_after_an_upgrade_replaces_the_watcher(tmux):
    package = copy_of_package(tmux, tmux.root / "installed")
    agent = tmux.agent("api", "busy")
    tmux.lookout("start")
    client = tmux.attach()
    agent.set("idle")
    client.shows("✓ 1")
    words = package / "model/wording.py"
    words.write_text(words.read_text().replace('"✓"', '"+"'))
    assert "run lookout start" in tmux.lookout("doctor", check=False).stderr
    tmux.lookout("start")
    client.shows("+ 1")


def test_notes_that_another_version_left_make_no_old_turn_news(client, tmux):
    agent = tmux.agent("api", "busy")
    agent.prompt("go")
    agent.reply("Done.")
    agent.set("idle")
    client.shows("✓ 1")
    watcher = tmux.watcher()
    watcher.suspend()
    tmux.tmux("setenv", "-gh", f"LOOKOUT_MEMORY_{agent.pid}", '{"seen": true}')
    watcher.kill()
    client.shows("○ 1")


def test_ten_starts_race(tmux):
    tmux.agent("api", "busy")
    starts = [tmux.spawn(LOOKOUT, "start") for _ in range(10)]
    assert [start.wait(120) for start in starts] == [0] * 10
    family = psutil.Process(int(tmux.format("#{pid}"))).children()
    assert sum("tmux_lookout.watcher" in process.cmdline() for process in family) == 1
    assert tmux.format("#{status-right}").count("@lookout-segment") == 1
    assert tmux.format("#{status-right-length}") == "180"


def test_the_folder_is_missing_and_later_made_again(client, tmux):
    assert not tmux.config_dir.exists()
    agent = follows_changes(tmux, client)
    shutil.rmtree(tmux.config_dir)
    agent.path.parent.mkdir(parents=True)
    agent.set("busy")
    client.shows("● working  probe")
    agent.wait()
    client.shows("◆ permission  probe")


def test_file_events_overflow(client, tmux):
    agent = follows_changes(tmux, client)
    watcher = tmux.watcher()
    watcher.suspend()
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with (
        open(agent.path.with_name("a"), "wb", 0) as a,
        open(agent.path.with_name("b"), "wb", 0) as b,
    ):
        for _ in range(min(limit, 100_000)):
            a.write(b".")
            b.write(b".")
    agent.set("busy")
    watcher.resume()
    client.shows("● working  probe")


NO_WATCHES_LEFT = """
    import errno
    from watchdog.observers.inotify import InotifyWatchGroup
    def refuse(self):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")
    InotifyWatchGroup._activate = refuse
"""
# What the code finds on macOS: another observer, no pidfd, no epoll, no /proc of its own.
LIKE_MACOS = """
    import os, select, sys, psutil, watchdog.observers
    from watchdog.observers.polling import PollingObserver
    watchdog.observers.Observer = lambda: PollingObserver(timeout=0.1)
    del os.pidfd_open, os.eventfd, select.epoll
    class Mac:
        LINUX, MACOS = False, True
        def __getattr__(self, name):
            return getattr(psutil, name)
    from tmux_lookout.system import processes
    from tmux_lookout.adapters.claude import pidfile
    processes.psutil = pidfile.psutil = Mac()
    def no_proc(event, arguments):
        if event == "open" and str(arguments[0]).startswith("/proc"):
            if "psutil" not in sys._getframe(1).f_code.co_filename:
                raise FileNotFoundError(arguments[0])
    sys.addaudithook(no_proc)
"""


@pytest.mark.parametrize("system", [NO_WATCHES_LEFT, LIKE_MACOS], ids=["no watches", "like macOS"])
def test_without_inotify(tmux, system, monkeypatch):
    tmux.customize_python(system)
    if system is LIKE_MACOS:
        monkeypatch.setattr("tmux_lookout.adapters.claude.simulator.files._proc_start", lstart)
    tmux.lookout("start")
    client = tmux.attach()
    agent = follows_changes(tmux, client)
    agent.set("busy")
    agent.prompt("go")
    client.shows("● working  probe")
    agent.call("Bash", {"command": "make"})
    client.shows("Bash: make")
    os.kill(agent.pid, signal.SIGKILL)
    client.shows("▲ 1")


def lstart(pid):
    command = [needs("ps"), "-o", "lstart=", "-p", str(pid)]
    return subprocess.check_output(command, env={"TZ": "UTC", "LC_ALL": "C"}, text=True).strip()


@pytest.mark.parametrize("scope", [("-g",), ("-t", "main")], ids=["wiped", "hidden"])
def test_the_users_hooks_wipe_or_hide_ours(client, tmux, scope):
    agent = follows_changes(tmux, client)
    hooks = ["session-renamed", "window-pane-changed", "after-set-option"]
    for hook in hooks:
        tmux.tmux("set-hook", *scope, hook, "setenv -g MINE ran")
    tmux.expect("".join(f"#{{?#{{{hook}[1007]}},1,0}}" for hook in hooks), "111", agent.pane)
    tmux.tmux("rename-session", "-t", "main", "renamed")
    client.shows("probe renamed:0.1")
    assert tmux.format("#{MINE}") == "ran"


def test_every_hook_is_wiped_at_once(client, tmux):
    follows_changes(tmux, client)
    lines = (tmux.tmux("show-hooks", "-g") + "\n" + tmux.tmux("show-hooks", "-gw")).splitlines()
    names = sorted({line.split("[")[0] for line in lines if "lookout" in line})
    names.sort(key=lambda name: name != "after-set-hook")
    tmux.tmux(*(word for name in names for word in ("set-hook", "-gu", name, ";")))
    tmux.tmux("set", "-g", "status-right", "new")
    client.until(lambda: "<1m  new" in client.status, timeout=40)


def test_a_signal_from_outside_the_pane(client, tmux):
    job = tmux.agent("job", "busy", where=None, kind="bg", jobId="abcd1234")
    client.shows("● 1")
    os.kill(job.pid, signal.SIGSTOP)
    client.shows("○ 1", timeout=40)


def test_a_swap_that_no_hook_tells_of(client, tmux):
    tmux.agent("api", "waiting")
    tmux.agent("web")
    client.shows("api main:1.0")
    tmux.tmux("swap-window", "-d", "-s", "main:1", "-t", "main:2")
    client.shows("api main:2.0", timeout=40)


def test_a_respawned_pane(client, tmux):
    old = follows_changes(tmux, client)
    old.leave()
    tmux.tmux("respawn-pane", "-k", "-t", old.pane, "sleep", "1000")
    new = type(old)(tmux.config_dir, int(tmux.format("#{pane_pid}", old.pane)), "new", "/w")
    new.set("busy")
    client.shows("● working  new")


def test_clients_come_and_go_in_the_middle_of_updates(client, tmux):
    agent = follows_changes(tmux, client)
    for _ in range(8):
        visitor = tmux.attach()
        visitor.process.kill()
        agent.set("busy")
        client.shows("● working  probe")
        agent.wait()
        client.shows("◆ permission  probe")


def test_tmux_is_slow_to_answer(client, tmux):
    agent = follows_changes(tmux, client)
    server = psutil.Process(int(tmux.format("#{pid}")))
    server.suspend()
    try:
        agent.set("busy")
        agent.set("shell")
        assert [record["state"] for record in tmux.records()] == ["background_shell"]
    finally:
        server.resume()
    client.shows("● shell  probe")


def test_waking_from_sleep_stalls_nobody(tmux):
    tmux.customize_python(f"""
        import os, time
        real = time.time
        time.time = lambda: real() + 7200 * os.path.exists("{tmux.root}/later")
    """)
    agent = tmux.agent("api", "busy", where=SPLIT)
    agent.prompt("go")
    tmux.lookout("start")
    events = tmux.events()
    (tmux.root / "later").touch()
    until(lambda: int(tmux.format("#{e|-:#{LOOKOUT_FRESH_UNTIL},%s}")) > 7000)
    assert tmux.records()[0]["state"] == "generating"
    assert "stalled" not in str(events)


def test_setting_the_clock_back_keeps_the_marks_right(tmux, monkeypatch):
    tmux.customize_python(f"""
        import os, time
        real = time.time
        time.time = lambda: real() - 30 * os.path.exists("{tmux.root}/earlier")
    """)
    old, unseen = tmux.agent("old"), tmux.agent("unseen", "busy")
    old.prompt("go")
    old.reply("Done.")
    tmux.lookout("start")
    unseen.set("idle")
    tmux.record(unseen.pid, group="done")
    (tmux.root / "earlier").touch()
    until(lambda: int(tmux.format("#{e|-:#{LOOKOUT_FRESH_UNTIL},%s}")) <= 30)
    assert [record["group"] for record in tmux.records()] == ["done", "idle"]
    client = tmux.attach()
    client.press("A")
    tmux.record(unseen.pid, group="idle")
    client.press("G")
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 30)
    unseen.set("busy")
    tmux.record(unseen.pid, group="working")
    unseen.set("idle")
    tmux.record(unseen.pid, group="done")


def test_a_quiet_agent_stalls_and_recovers(client, tmux):
    tmux.tmux("set", "-g", "@lookout-stall-after", "1s")
    agent = tmux.agent("api", "busy", where=SPLIT)
    agent.prompt("go")
    client.shows("▲ stalled  api · quiet <1m")
    tmux.tmux("set", "-g", "@lookout-stall-after", "1h")
    client.shows("● working  api")


def test_a_full_disk_costs_the_files_alone(client, tmux):
    agent = follows_changes(tmux, client)
    state_file = tmux.state_dir / f"agents/{agent.pid}.json"
    until(state_file.exists)
    _, hard = tmux.watcher().rlimit(resource.RLIMIT_FSIZE)
    tmux.watcher().rlimit(resource.RLIMIT_FSIZE, (0, hard))
    agent.set("busy")
    client.shows("● working  probe")
    until(lambda: not list(state_file.parent.iterdir()))
    tmux.watcher().rlimit(resource.RLIMIT_FSIZE, (hard, hard))
    agent.wait()
    until(state_file.exists)


def test_an_unwritable_state_folder(tmux):
    (tmux.home / ".local").touch()
    tmux.lookout("start")
    follows_changes(tmux, tmux.attach())
    assert "set XDG_STATE_HOME" in tmux.lookout("doctor", check=False).stderr


def test_a_transcript_line_that_does_not_fit_in_memory_costs_only_the_detail(client, tmux):
    agent = follows_changes(tmux, client)
    watcher = tmux.watcher()
    for spare in (100, 30):
        limit = watcher.memory_info().vms + spare * 1024 * 1024
        watcher.rlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
        agent.call("Write", {"file_path": "/big", "content": "😀" + "x" * 15_000_000})
        agent.write(name=f"spare{spare}")
        client.shows(f"◆ permission  spare{spare}")
    assert tmux.watcher() == watcher


def test_a_process_that_psutil_cannot_read_is_skipped(tmux):
    tmux.customize_python("""
        import psutil
        def fail(process):
            raise SystemError("returned a result with an exception set")
        psutil.Process.cmdline = psutil.Process.environ = fail
    """)
    tmux.lookout("start")
    watcher = tmux.watcher()
    follows_changes(tmux, tmux.attach())
    assert tmux.watcher() == watcher
    tmux.lookout("doctor")
    tmux.lookout("stop")
    assert len(tmux.records()) == 1


def test_the_c_locale(box):
    box.env["LANG"] = "C"
    box.env["LC_ALL"] = "C"
    box.serve().agent("café", "waiting")
    box.lookout("start")
    box.terminal("tmux", "-u", "attach").shows("◆ 1 waiting  café main:1.0")
    assert "café" in box.lookout().stdout


@pytest.mark.parametrize("shell", ["sh", "fish"])
def test_odd_paths_and_shells(box, shell):
    if not (box.bin / shell).exists():
        missing("fish")
    odd = box.root / """it's a "path" #{x} #[y] $z *?[a];"""
    copy_of_package(box, odd)
    (odd / "python").symlink_to(sys.executable)
    box.env["PYTHONPATH"] += os.pathsep + sysconfig.get_path("purelib")
    box.env["SHELL"] = str(box.bin / shell)
    box.serve("set -g default-command 'sleep 1000'")
    box.run(odd / "python", "-m", "tmux_lookout", "start")
    assert box.watcher().cmdline()[0] == str(odd / "python")
    follows_changes(box, box.attach())


def test_bad_pid_files_cost_nobody_else(client, tmux):
    bad = [tmux.agent("bad", None, where=None) for _ in range(9)]
    whole = json.dumps(bad[1].fields)
    bad[0].path.write_text("")
    bad[1].path.write_text(whole[: len(whole) // 2])
    bad[2].write(padding="x" * 2_000_000)
    bad[3].path.write_text("[" * 500_000)
    bad[4].path.write_text('["pid"]')
    os.mkfifo(bad[5].path)
    bad[6].path.mkdir()
    bad[7].path.symlink_to("nowhere")
    bad[8].write(status=7, name=[], cwd={}, statusUpdatedAt="now", sessionId=1e999)
    good = follows_changes(tmux, client)
    assert {(r["pid"], r["state"]) for r in tmux.records()} == {
        (good.pid, "awaiting_permission"),
        (bad[8].pid, "starting"),
    }
    report = tmux.lookout("doctor").stdout
    assert f"{bad[2].path} is skipped (larger than 1 MiB)" in report
    assert all(str(agent.path) in report for agent in bad[:8])


def test_a_pid_file_with_a_byte_order_mark_and_crlf(tmux):
    agent = tmux.agent("api", "waiting")
    clean = tmux.records()
    text = json.dumps(agent.fields, indent=1).replace("\n", "\r\n")
    agent.path.write_bytes(text.encode("utf-8-sig") + b"\r\n")
    assert tmux.records() == clean


@pytest.mark.parametrize("end", ["kill-session", "kill-server", "SIGKILL"])
def test_nothing_of_ours_outlives_the_server(tmux, end):
    tmux.agent("api", "waiting")
    tmux.lookout("start")
    tmux.attach().shows("◆ 1")
    server = psutil.Process(int(tmux.format("#{pid}")))
    family = [server, *server.children(recursive=True)]
    if end == "SIGKILL":
        server.kill()
    else:
        tmux.tmux(end)
    until(lambda: all(map(is_gone, family)), explain=lambda: [p for p in family if not is_gone(p)])
    assert {path.name for path in tmux.socket.parent.iterdir()} <= {"default"}
    assert not [*tmux.state_dir.glob("agents/*"), *tmux.state_dir.glob("watchers/*")]

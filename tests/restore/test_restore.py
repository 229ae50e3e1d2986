"""`lookout restore` on real tmux, with a small program in Claude Code's place."""

import json
import os
import shutil
import signal
import stat
from pathlib import Path

import pytest
from msgspec.structs import replace

from rig import until
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.restore import store


def ids(*records):
    return {record["session_id"] for record in records}


def test_each_comes_back_in_its_folder_and_session_even_with_no_server(desk):
    box = desk.box
    work = f"{box.home}/.claude-work/"
    first = desk.open("api", "--model", "opus", "--dangerously-skip-permissions", "the prompt")
    second = desk.open("api", env=[f"CLAUDE_CONFIG_DIR={work}"])
    third = desk.open("web", where=("new-session", "-s", "side"))
    assert "the prompt" not in str(desk.stored())
    desk.crash()
    shutil.rmtree(box.socket.parent)

    planned = desk.restore("--dry-run").stdout
    assert all(each in planned for each in ids(first, second, third))
    assert not box.socket.exists()

    box.env["CLAUDE_CONFIG_DIR"] = str(box.home / "of-this-shell")
    assert "run lookout start" in desk.restore().stdout
    starts = desk.starts()
    assert set(starts) == ids(first, second, third)
    for record, config in ((first, None), (second, work), (third, None)):
        start = starts[record["session_id"]]
        assert (start["cwd"], start["config"]) == (record["cwd"], config)
        assert desk.target(record).partition(":")[0] == record["target"].partition(":")[0]
    words = starts[first["session_id"]]["words"][2:]
    assert words == ["--permission-mode", "manual", "--model", "opus"]
    assert desk.restore().stdout == "Nothing to restore.\n"


def test_what_was_closed_or_cleared_stays_so_and_a_start_wipes_nothing(desk):
    kept, closed, cleared = (desk.open(name) for name in ("kept", "closed", "cleared"))
    desk.say(cleared["pane"], "/clear")
    desk.say(closed["pane"], "/exit")
    until(lambda: len(desk.box.records()) == 2)
    assert desk.restore().stdout == "Nothing to restore.\n"
    desk.box.watcher().kill()  # the next one has to finish the count
    wanted = {kept["session_id"], "cleared-" + cleared["session_id"]}
    until(lambda: ids(*desk.stored()) == wanted, 30)
    desk.crash()

    desk.serve()
    witness = desk.open("witness")
    desk.say(witness["pane"], "/exit")
    until(lambda: not desk.stored(name="witness"), 30)
    desk.crash()
    desk.serve()
    desk.restore()
    assert set(desk.starts()) == wanted
    until(lambda: ids(*desk.stored(server=desk.server)) == wanted)


def test_a_shutdown_that_ends_the_agents_first_loses_none(desk):
    record = desk.open("api")
    os.kill(record["pid"], signal.SIGHUP)
    until(lambda: not desk.box.records())
    desk.crash()
    desk.restore()
    assert set(desk.starts()) == ids(record)


def test_the_files_that_a_power_cut_leaves_are_no_obstacle(desk):
    record = desk.open("api")
    desk.crash(power_cut=True)
    assert desk.box.socket.exists()
    assert (desk.box.config_dir / f"sessions/{record['pid']}.json").exists()
    desk.restore()
    assert set(desk.starts()) == ids(record)


def test_one_that_has_just_crashed_comes_back_in_its_pane(desk):
    record = desk.open("api")
    os.kill(record["pid"], signal.SIGKILL)
    desk.box.record(record["pid"], state="crashed")
    desk.restore()
    assert desk.starts()[record["session_id"]]["pane"] == record["pane"]


@pytest.mark.parametrize("shell", ["sh", "bash", "fish"])
def test_it_goes_to_its_old_pane_from_a_hook_and_odd_text_stays_text(box, shell, request):
    if not (box.bin / shell).exists():
        pytest.skip(f"{shell} is not installed")
    odd = "it's $(touch ran) #(touch ran) \\' \"é\";"
    box.env["XDG_STATE_HOME"] = str(box.home / f"state {odd}")
    desk = request.getfixturevalue("desk")
    desk.folder = box.home / f"state {odd}/tmux-lookout/conversations"
    flags = ("--append-system-prompt", f"{odd}\n\x03\ttwo " * 300)
    old = desk.open(f"{odd}\nold", *flags)
    new = desk.open(f"#{{pid}} {odd} new", where=("new-session", "-s", "a ##{pid} $b \\c'"))
    desk.crash()

    desk.serve(f"set -g default-shell {box.bin / shell}")
    pane = box.tmux("new-window", "-d", "-t", "main:1", "-PF", "#{pane_id}")
    box.tmux("run-shell", "lookout restore >/dev/null")
    start = desk.starts()[old["session_id"]]
    assert (start["pane"], start["cwd"], start["words"][-2:]) == (pane, old["cwd"], list(flags))
    box.record(desk.starts()[new["session_id"]]["pid"], cwd=new["cwd"], target=new["target"])
    assert not list(box.root.rglob("ran"))


def test_a_busy_pane_gets_no_key(desk):
    record = desk.open("api")
    desk.crash()
    desk.serve()
    desk.box.tmux("new-window", "-d", "-t", "main:1", "tee", desk.box.home / "keys")
    desk.restore()
    assert desk.target(record) == "main:2.0"
    desk.say("main:1", "last")
    assert until((desk.box.home / "keys").read_text) == "last\n"


def test_a_new_window_that_shows_no_prompt_does_without_its_shell(desk):
    record = desk.open("api")
    desk.crash()
    desk.serve("set -g default-command 'sleep 1000'")
    desk.restore()
    assert desk.target(record) == "main:1.0"


def test_one_that_runs_elsewhere_is_left_alone(desk):
    record = desk.open("api")
    desk.crash()
    desk.box.agent("api", where=None, sessionId=record["session_id"])
    assert "is running already" in desk.restore().stdout
    assert not desk.starts()


def test_one_that_is_at_the_trust_question_is_left_alone(desk):
    record = desk.open("api")
    desk.crash()
    desk.serve()
    desk.box.tmux("new-window", "sh", "-c", "read x", "claude", "--resume", record["session_id"])
    assert "is running already" in desk.restore().stdout


def test_two_restores_at_once_resume_it_once(desk):
    record = desk.open("api")
    desk.crash()
    both = [desk.box.spawn("lookout", "restore") for _ in range(2)]
    assert [each.wait(60) for each in both] == [0, 0]
    assert set(desk.starts()) == ids(record)


def test_what_cannot_come_back_is_reported_and_kept_and_the_rest_go_on(desk):
    good, homeless, lost = (desk.open(name) for name in ("good", "homeless", "lost"))
    strange = desk.open("strange", "--only-read", "secret")
    unused = desk.open("unused", prompt=False)
    desk.crash()
    os.rmdir(homeless["cwd"])
    next(desk.box.config_dir.glob(f"projects/*/{lost['session_id']}.jsonl")).unlink()

    done = desk.restore(status=1)
    assert set(desk.starts()) == ids(good)
    causes = (f"{homeless['cwd']} is missing", "transcript is missing", "--only-read")
    lines = zip(done.stderr.splitlines(), (homeless, lost, strange), causes, strict=True)
    assert all(record["session_id"] in line and cause in line for line, record, cause in lines)
    assert f"{unused['session_id']}) has no transcript" in done.stdout

    os.mkdir(homeless["cwd"])
    desk.restore(status=1)
    assert set(desk.starts()) == ids(good, homeless)
    assert desk.restore("--forget").stdout.count("forgot") == 2
    assert desk.restore().stdout == "Nothing to restore.\n"


def test_one_that_does_not_come_up_stays_remembered(desk):
    record = desk.open("api")
    desk.crash()
    (desk.box.home / "broken").touch()
    assert "did not come up: look at main:" in desk.restore(status=1).stderr
    (desk.box.home / "broken").unlink()
    desk.restore()
    assert set(desk.starts()) == ids(record)


def test_each_server_has_its_own_memory(desk, second_desk):
    ours, theirs = desk.open("ours"), second_desk.open("theirs")
    second_desk.crash()
    assert f"lookout -S {second_desk.box.socket} restore" in desk.restore().stdout
    desk.crash()
    desk.restore()
    assert set(desk.starts()) == ids(ours)
    second_desk.restore()
    assert set(desk.starts()) == ids(ours, theirs)


def test_stop_forgets_only_the_conversations_of_this_run_of_the_server(desk):
    earlier = desk.open("earlier")
    desk.crash()
    desk.serve()
    desk.open("now")
    desk.box.lookout("stop")
    assert ids(*desk.stored()) == ids(earlier)


def test_the_memory_is_private_follows_a_move_and_ignores_a_change_of_state(desk):
    box = desk.box
    agent, witness = box.agent("api"), box.agent("witness")
    box.agent("script", entrypoint="sdk-cli"), box.agent("outside", where=None)
    until(lambda: desk.stored(name="api"))
    path = desk.folder / f"{agent.fields['sessionId']}.json"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (desk.folder, path)] == [0o700, 0o600]
    path.unlink()  # any write would bring it back
    agent.wait()
    box.record(agent.pid, group="waiting")
    box.tmux("move-window", "-s", witness.pane, "-t", "main:9")
    until(lambda: desk.stored(target="main:9.0"))
    assert [each["name"] for each in desk.stored()] == ["witness"]


def test_a_damaged_file_is_set_aside_and_reported_and_a_newer_one_is_left(desk):
    good = desk.open("api")
    desk.crash()
    damaged, newer = desk.folder / "a.json", desk.folder / "b.json"
    damaged.write_bytes(b'{"version": 1, "sess\xff')
    newer.write_text('{"version": 3}')
    assert f"{damaged} is damaged" in desk.restore("--dry-run", status=1).stderr
    assert damaged.exists()

    said = desk.restore(status=1).stderr
    (aside,) = desk.folder.glob("a.json*")
    assert f"set aside as {aside.name}" in said
    assert aside.read_bytes() == b'{"version": 1, "sess\xff'
    assert f"{newer} was written by a newer lookout" in said
    assert newer.exists()
    assert set(desk.starts()) == ids(good)


def test_the_watcher_never_overwrites_a_damaged_file(desk):
    desk.folder.mkdir(exist_ok=True)
    (desk.folder / "abc.json").write_text("damaged")
    desk.box.agent("api", sessionId="abc")
    until(lambda: desk.stored(session_id="abc"))
    (aside,) = desk.folder.glob("abc.json.*")
    assert aside.read_text() == "damaged"
    assert str(aside) in desk.restore().stdout


@pytest.fixture
def version_1(desk):
    """A file that the last lookout with version 1 wrote, moved to this home. Returns its fields."""
    text = Path(__file__).with_name("version-1.json").read_text()
    text = text.replace("/home/dev", str(desk.box.home))
    text = text.replace("/tmp/tmux-1000/default", str(desk.box.socket))
    fields = json.loads(text)
    desk.folder.mkdir(exist_ok=True)
    (desk.folder / f"{fields['session_id']}.json").write_text(text)
    return fields


def test_a_file_of_version_1_opens_whole_and_survives_a_rewrite(desk, version_1):
    (path,) = store.stored_paths()
    store.write(replace(store.read(path), is_pinned=True))
    (rewritten,) = desk.stored()
    assert (version_1 | {"version": 2}).items() <= rewritten.items()
    assert (rewritten["program"], rewritten["machine"]) == ("claude", None)


def test_a_file_of_version_1_is_held_back_and_resumes_when_asked_for(desk, version_1):
    box, session_id, cwd = desk.box, version_1["session_id"], version_1["cwd"]
    os.makedirs(cwd)
    SimulatedAgent(box.config_dir, os.getpid(), "api", cwd, sessionId=session_id).prompt("hi")
    assert f"held back api ({session_id}): an older lookout" in desk.restore(status=1).stderr
    assert (desk.starts(), desk.stored()) == ({}, [version_1])

    said = desk.restore("--anyway", session_id).stdout
    assert said == f"resumed api ({session_id}) in main:1.0: {cwd}, plan mode\n"
    start = desk.starts()[session_id]
    assert (start["words"][2:], start["config"]) == (version_1["flags"], str(box.config_dir))


def test_a_file_of_version_1_is_left_as_it_is_and_its_secret_is_not_repeated(desk, version_1):
    fields = version_1 | {"flags": ["--settings", '{"env": {"GITHUB_TOKEN": "hunter2"}}']}
    path = desk.folder / f"{fields['session_id']}.json"
    path.write_text(json.dumps(fields))
    os.makedirs(cwd := fields["cwd"])
    SimulatedAgent(desk.box.config_dir, os.getpid(), "api", cwd, sessionId=path.stem).prompt("hi")
    said = desk.box.lookout("restore", check=False)
    assert "held back" in said.stderr
    assert "hunter2" not in said.stdout + said.stderr
    assert json.loads(path.read_text()) == fields


@pytest.mark.parametrize("method", ["cmdline", "environ"])
def test_a_process_that_psutil_cannot_read_is_skipped(desk, method):
    record = desk.open("api")
    desk.crash()
    desk.box.customize_python(f"""
        import psutil
        real = psutil.Process.{method}
        def broken(self):
            if self.name() == "sleep":
                raise SystemError("returned a result with an exception set")
            return real(self)
        psutil.Process.{method} = broken
    """)
    desk.serve()
    unreadable = desk.box.agent("unreadable")
    unreadable.prompt("hi")
    until(lambda: desk.stored(name="unreadable", prompted=True, conditions=None))
    assert desk.restore().stderr == ""
    assert set(desk.starts()) == ids(record)

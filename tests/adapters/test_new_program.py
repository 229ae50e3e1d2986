"""A new program is a new folder under adapters/, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest

import tmux_lookout
from rig import until

# Prints each line that it is sent, with escape sequences.
TOY = ("sh", "-c", 'stty -echo; while read -r line; do printf "$line\\n"; done')


@pytest.fixture
def toys(tmux):
    package = tmux.root / "installed/tmux_lookout"
    shutil.copytree(Path(tmux_lookout.__file__).parent, package)
    (package / "adapters/toy").mkdir()
    (package / "adapters/toy/__init__.py").touch()
    shutil.copy(Path(__file__).parent / "toy/adapter.py", package / "adapters/toy")
    tmux.env["PYTHONPATH"] = str(package.parent)
    tmux.tmux("set", "-g", "@lookout-alert-after", "0")
    tmux.tmux("set", "-g", "@lookout-alert", "command")
    tmux.tmux("set", "-g", "@lookout-alert-command", "cat >> ~/alerts")
    return tmux


def new_toy(box, *arguments):
    pane, pid = box.tmux("neww", "-dPF", "#{pane_id} #{pane_pid}", *TOY, *arguments).split()
    return pane, int(pid), lambda line: box.tmux("send-keys", "-t", pane, line, "Enter")


def test_a_program_known_by_its_process_and_screen_has_all_that_the_core_gives(toys):
    claude = toys.agent("api", "busy")
    toys.lookout("start")
    client = toys.attach()
    pane, pid, draw = new_toy(toys, "--toy")
    draw("thinking")
    client.shows("● 2")
    draw("run deploy --token abc123? [y/n]")
    client.shows("sh: deploy --token [masked]")
    toys.expect("#{m:*claude] api*,#{E:@lookout-label}}", "1", claude.pane)
    assert "PROGRAM" in toys.lookout("list").stdout
    record = toys.record(pid, program="toy", state="awaiting_permission", pane=pane)
    alerts = toys.home / "alerts"
    assert json.loads(until(lambda: alerts.exists() and alerts.read_text())) == record
    assert json.loads((toys.state_dir / f"agents/{pid}.json").read_text()) == record
    client.press("A")
    client.until(lambda: toys.pane_of(client) == pane)
    client.press("G")
    draw("finished")
    toys.record(pid, group="done")
    toys.tmux("kill-pane", "-t", pane)
    until(lambda: [record["pid"] for record in toys.records()] == [claude.pid])
    toys.expect("#{m:*claude]*,#{E:@lookout-label}}", "0", claude.pane)
    assert "PROGRAM" not in toys.lookout("list").stdout


def test_a_program_is_found_by_its_title_with_and_without_a_watcher(toys):
    pane, pid, draw = new_toy(toys)
    toys.lookout("start")
    assert toys.records() == []
    draw(r"\033]2;toy: first\007thinking")
    toys.expect("#{E:@lookout-state}", "generating", pane)
    draw(r"\033]2;toy: second\007thinking")
    toys.expect("#{m:*second*,#{E:@lookout-label}}", "1", pane)
    toys.lookout("stop")
    toys.record(pid, program="toy", name="second", state="generating")


def test_each_title_is_news_but_for_the_frames_of_an_animation(toys):
    pane, pid, _ = new_toy(toys, "--toy")
    toys.lookout("start")
    events, tty = toys.events(), Path(toys.format("#{pane_tty}", pane))

    def retitle(*names):
        tty.write_text("".join(f"\x1b]2;toy: {name}\a" for name in names))
        toys.expect("#{pane_title}", f"toy: {names[-1]}", pane)

    def names():
        return [event["name"] for event in events if event.get("pid") == pid]

    for name in ("#{pid} ## #[bold]", "$HOME ; 'a' \"b\" %Y é.", "frame 1"):
        retitle(name)
        until(lambda name=name: names()[-1] == name)
        assert toys.records()[0]["name"] == name
    toys.expect("#{E:##{LOOKOUT_SAME_TITLES_#{pane_id}#}}", ">toy: frame ?", pane)
    for number in range(2, 10):
        retitle(f"frame {number}")
    retitle("one", "two", "last")
    until(lambda: names()[-1] == "last")
    assert sum(name.startswith("frame") for name in names()) < 4  # a full pass may read one


def test_a_program_that_a_script_types_into_a_named_window_is_found(toys):
    pane = toys.tmux("neww", "-dP", "-n", "named", "-F", "#{pane_id}", "sh")
    toys.lookout("start")
    toys.tmux("send-keys", "-t", pane, "sh -c 'echo \"run make? [y/n]\"; read -r _' --toy", "Enter")
    toys.expect("#{E:@lookout-state}", "awaiting_permission", pane)


def test_a_fault_in_one_adapter_leaves_the_other_agents_shown(toys):
    new_toy(toys, "--faulty")
    claude = toys.agent("api", "waiting")
    toys.lookout("start")
    toys.expect("#{E:@lookout-state}", "awaiting_permission", claude.pane)
    assert "cannot look for toy" in toys.log()
    toys.lookout("stop")
    (toys.state_dir / "lookout.log").unlink()  # every test fails on a traceback in it

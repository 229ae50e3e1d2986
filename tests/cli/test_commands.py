import importlib
import json
import re
from importlib.metadata import version

import pytest

from rig.needs import missing


def refusal(box, *arguments, **options):
    done = box.lookout(*arguments, check=False, **options)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def test_version_and_help(box):
    assert box.lookout("--version").stdout == f"lookout {version('tmux-lookout')}\n"
    assert "doctor" in box.lookout("--help").stdout
    assert box.lookout("lisp", check=False).returncode == 2


@pytest.mark.parametrize("columns", [20, 60, 80, 200])
def test_help_cuts_no_description(box, columns):
    printed = box.lookout("--help", env={"COLUMNS": str(columns)}).stdout
    names = re.findall(r"(?m)^  ([a-z-]+) ", printed.partition("Commands:")[2])
    assert {"start", "wait", "board"} < set(names)
    for name in names:
        module = importlib.import_module(f"tmux_lookout.cli.{name.replace('-', '_')}")
        description = module.command.help.partition("\n\n")[0]
        assert "".join(description.split()) in "".join(printed.split())


def test_with_no_command_it_takes_the_options_of_list(tmux):
    waiting, _ = tmux.agent("api", "waiting"), tmux.agent("web", "busy")
    assert json.loads(tmux.lookout("--json").stdout) == tmux.records()
    for arguments in [
        ("--json", "--group", "waiting", "-S", tmux.socket),
        ("-S", tmux.socket, "--state=awaiting_permission", "--json"),
    ]:
        printed = tmux.lookout(*arguments, env={"TMUX_TMPDIR": str(tmux.home)}).stdout
        assert [record["pane"] for record in json.loads(printed)] == [waiting.pane]
    for wrong in (["--jsno"], ["--json", "stop"], ["stop", "--json"], [""]):
        assert tmux.lookout(*wrong, check=False).returncode == 2


def test_python_gets_every_argument_and_gives_its_exit_status(box):
    program = "import sys, tmux_lookout; print(tmux_lookout.agents(), sys.argv[1:]); sys.exit(7)"
    done = box.lookout("python", "-c", program, "--", "-h", "-S", "", check=False)
    assert (done.returncode, done.stdout) == (7, "[] ['--', '-h', '-S', '']\n")


def test_list_with_no_tmux_at_all(box):
    no_tmux = {"env": {"PATH": "/nonexistent"}}
    assert box.lookout(**no_tmux).stdout == "No agents.\n"
    assert box.lookout("list", "--json", **no_tmux).stdout == "[]\n"
    busy = box.agent("日本\x1b[31m", "busy", where=None)
    waiting = box.agent("api", None, where=None)
    waiting.wait(ago=200)
    rows = [line.split() for line in box.lookout(**no_tmux).stdout.splitlines()]
    assert rows[:2] == [
        ["STATE", "FOR", "NAME", "PLACE", "PID", "DETAIL"],
        ["◆", "permission", "3m", "api", "-", str(waiting.pid)],
    ]
    assert rows[2][3:] == ["日本", "[31m", "-", str(busy.pid)]
    for option, agent in [("--group=Waiting", waiting), ("--state=generating", busy)]:
        records = json.loads(box.lookout("list", "--json", option, **no_tmux).stdout)
        assert [record["pid"] for record in records] == [agent.pid]
    assert box.lookout("list", "--state", "waiting", check=False).returncode == 2


def test_list_fits_the_terminal(box):
    agent = box.agent("api", "busy", where=None)
    agent.prompt("go")
    agent.call("Bash", {"command": "echo " + "long " * 40 + "end"})
    terminal = box.terminal("lookout", columns=70)
    terminal.until(lambda: terminal.lines[1].rstrip().endswith("end"))


def test_the_server_is_named_before_or_after_the_command(tmux):
    agent = tmux.agent("api")
    elsewhere = {"TMUX_TMPDIR": str(tmux.home)}
    for arguments, env in [
        (["-S", tmux.socket, "list"], elsewhere),
        (["list", "-S", tmux.socket], elsewhere),
        (["list"], elsewhere | {"TMUX": f"{tmux.socket},1,0"}),
        (["-L", "default", "list"], {"TMUX": f"{tmux.root}/other,1,0"}),
    ]:
        (record,) = json.loads(tmux.lookout(*arguments, "--json", env=env).stdout)
        assert record["pane"] == agent.pane


@pytest.mark.parametrize("command", ["start", "stop", "doctor"])
def test_a_missing_old_or_stopped_tmux(box, command):
    assert "start tmux" in refusal(box, command)
    assert "install tmux 3.2a" in refusal(box, command, env={"PATH": "/nonexistent"})
    for script in ["echo 3.2", "echo 'usage: tmux [-2CluvV]' >&2; exit 1"]:
        (box.home / "tmux").write_text(f"#!/bin/sh\n{script}\n")
        (box.home / "tmux").chmod(0o755)
        assert "too old" in refusal(box, command, env={"PATH": str(box.home)})


def test_a_bad_option_changes_nothing(box):
    box.serve("set -g @lookout-show everything")
    assert "@lookout-show is 'everything': choose from" in refusal(box, "start")
    box.tmux("set", "-gu", "@lookout-show", ";", "set", "-g", "@lookout-key-next", "ctrl-g")
    assert "@lookout-key-next is 'ctrl-g'" in refusal(box, "start")
    assert box.watcher() is None


def test_output_that_cannot_be_written_is_no_traceback(box):
    for redirection in (">/dev/full", ">&-"):
        assert "Traceback" not in box.run("sh", "-c", f"lookout {redirection}", check=False).stderr


def test_unknown_and_ambiguous_agents(tmux):
    assert tmux.lookout("jump").stdout == "Nobody waits.\n"
    twins = [tmux.agent("twin", "waiting") for _ in range(2)]
    outside = tmux.agent("outside", where=None)
    assert "see lookout list" in refusal(tmux, "jump", "nobody\n")
    assert str(twins[1].pid) in refusal(tmux, "jump", "twin")
    assert "in no pane" in refusal(tmux, "jump", outside.pid)
    assert "run lookout start" in refusal(tmux, "snooze", twins[0].pane)


def test_doctor(tmux):
    tmux.agent("api", version="99.0.0")
    assert "run lookout start" in refusal(tmux, "doctor")
    tmux.lookout("start")
    assert "Claude Code 99.0.0 is newer than those tested" in tmux.lookout("doctor").stdout
    tmux.tmux("set", "-g", "@lookout-key-next", "c")
    assert "prefix c is bound already" in refusal(tmux, "doctor")


def test_completion_in_a_real_shell(box):
    if not (box.bin / "fish").exists():
        missing("fish")
    box.agent("payments", where=None)
    for typed, completed in [("lookout doc", "doctor"), ("lookout jump pay", "payments")]:
        script = f"lookout completion fish | source; complete -C '{typed}'"
        assert box.run("fish", "--no-config", "-c", script).stdout.split()[0] == completed

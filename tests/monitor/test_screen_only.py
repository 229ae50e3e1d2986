"""Agents that only their pane tells of, and panes that only look like one."""

import os

import pytest

from rig import until
from tests.adapters.claude.drawing import INPUT_BOX, draw, permission, start_up
from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.system import ttys

WORKING = "* Baking… (1s)\n" + INPUT_BOX
FINISHED = "✻ Baked for 5s\n" + INPUT_BOX


def pane_running(box, name="relay", *, raw=True):
    """A program of that name that shows nothing by itself. Returns its pane and its pid."""
    if not (program := box.root / name).exists():
        program.symlink_to(box.bin / "sleep")
    command = f"{'stty raw; ' if raw else ''}exec {program} 1000"
    pane, pid = box.tmux("new-window", "-dPF", "#{pane_id} #{pane_pid}", command).split()
    box.expect("#{pane_current_command}", name, pane)
    assert ttys.is_raw(box.format("#{pane_tty}", pane)) == raw
    return pane, int(pid)


@pytest.mark.parametrize("show", ["status borders", "status borders titles"])
def test_it_counts_finishes_once_and_leaves(client, tmux, show):
    tmux.tmux("set", "-g", "@lookout-show", show)
    tmux.lookout("start")
    pane, pid = pane_running(tmux)
    draw(tmux, pane, permission("git push"), "✳ Fix the build")
    client.shows("◆ 1 waiting  Fix the build")
    tmux.record(pid, source="screen", program="claude", pane=pane, tool_args_summary="git push")
    draw(tmux, pane, WORKING, "◐ Fix the build")
    tmux.record(pid, state="generating")
    draw(tmux, pane, FINISHED, "✳ Fix the build")
    done = tmux.record(pid, state="idle_repl", group="done")
    tmux.watcher().kill()
    tmux.record(pid, group="done", since=done["since"])
    assert f"pid {pid} is read from its screen" in tmux.lookout("doctor", check=False).stdout
    draw(tmux, pane, FINISHED + "dev@box:~$ ")
    until(lambda: not tmux.records())


def test_text_that_looks_like_an_agent_is_none(tmux):
    look_alikes = [
        (pane_running(tmux, "cat", raw=False), permission("ls"), "✳ Claude Code"),
        (pane_running(tmux, "vim"), permission("ls"), "✳ Claude Code"),
        (pane_running(tmux), permission("ls"), None),
        (pane_running(tmux, "ssh"), permission("ls"), None),
        (pane_running(tmux, "ssh"), start_up("Pick one", choices=("A", "B")), None),
        (pane_running(tmux, "ssh"), permission("ls") + "$ ", "✳ Claude Code"),
    ]
    real = pane_running(tmux, "ssh"), start_up("Trust this folder?"), None
    for (pane, _), screen, title in (*look_alikes, real):
        draw(tmux, pane, screen, title)
    for _ in ("with no watcher", "and with one"):
        tmux.record(real[0][1], state="awaiting_trust")
        assert len(tmux.records()) == 1
        tmux.lookout("start")


def test_a_pid_files_pane_is_believed_only_if_it_is_ours_and_shows_the_agent(tmux):
    def stray(name, server, pane):
        process = tmux.spawn("sleep", "100", env={"TMUX": f"{tmux.socket},{server},0"})
        place = tmux.format("main:#{window_id}.#{pane_id}", pane)
        SimulatedAgent(tmux.config_dir, process.pid, name, "/w", tmux=place).wait()

    ours = tmux.format("#{pid}")
    shown, other, taken = pane_running(tmux)[0], pane_running(tmux)[0], tmux.agent("owner").pane
    for pane in (shown, other, taken):
        draw(tmux, pane, "", "✳ Claude Code")
        tmux.expect("#{pane_title}", "✳ Claude Code", pane)
    stray("relayed", ours, shown)
    stray("of another server", os.getpid(), other)
    stray("in an editor that a shell opened", ours, "%0")
    stray("in a terminal that an agent opened", ours, taken)
    placed = {record["name"]: record["pane"] for record in tmux.records() if record["pane"]}
    assert placed == {"relayed": shown, "owner": taken}
    assert len(tmux.records()) == 5

"""Each feature through each interface, with one agent in five busy. Medians, in milliseconds."""

import os
import select
import subprocess
import sys
import time

from bench.measure import against, by_size, median, timed, to_screen
from bench.office import Office
from rig.network import only_loopback
from rig.sandbox import LOOKOUT
from scenarios.claude import driver
from tmux_lookout.adapters.claude import versions

_API = """
import sys, time, tmux_lookout
tmux_lookout.agents()
began = time.perf_counter()
tmux_lookout.agents()
print((time.perf_counter() - began) * 1000)
"""
_DIALOG = """\x1b[H\x1b[J{rule}\r
 Bash command\r
{dashes}\r
 {command}\r
{dashes}\r
 Do you want to proceed?\r
 ❯ 1. Yes\r
   2. No\r
\r
 tab to amend · esc to cancel"""


def run():
    by_size((1, 13, 100, 500, 1000), measure, "agents")


def measure(size):
    with Office(size) as office:
        office.marked_panes()
        bare = median(21, office.bare_to_screen)
        row = {"`list --json`, no watcher": median(5, lambda _: command(office, "list", "--json"))}
        row["`start`"] = office.start()
        target = office.agents[-1]
        with office.busy(office.agents[: size // 5] or [office.agent("busy", where=None)]):
            segment = median(31, lambda _: office.wait_to_screen(target))
            row["Pid file to segment"] = segment
            row["… of a bare call (target: 3x at most)"] = against(
                segment / bare, at_most=3, unit="x"
            )
            row["Pid file to state file (target: 10)"] = against(
                state_file(office, target), at_most=10
            )
            row["Pid file to event line (target: 10)"] = against(
                event_line(office, target), at_most=10
            )
            row["Pid file to the end of `wait`"] = median(5, lambda _: wait(office, target))
            drawn = median(11, lambda number: detail(office, target, number))
            row["Dialog drawn to detail (target: 100)"] = against(drawn, at_most=100)
            row |= keys(office, target, size)
            row |= listing(office)
            row["`agents()` in Python"] = median(5, lambda _: python_api(office))
            row |= board(office, target)
        row["`stop`"] = command(office, "stop")
    return row


def command(office, *arguments):
    return timed(lambda: office.lookout(*arguments, timeout=300))


def flip(agent, number):
    agent.set("idle") if number % 2 else agent.wait()
    return b'"idle_repl"' if number % 2 else b'"awaiting_permission"'


def state_file(office, agent):
    path = office.state_dir / f"agents/{agent.pid}.json"

    def change(number):
        wanted = flip(agent, number)
        while wanted not in path.read_bytes():
            time.sleep(0.0002)

    return median(30, lambda number: timed(lambda: change(number)))


def event_line(office, agent):
    process = office.spawn(LOOKOUT, "watch", "--json", stdout=subprocess.PIPE, bufsize=0)
    pipe = process.stdout.fileno()

    def read_until(*parts):
        heard = b""
        while not any(all(part in line for part in parts) for line in heard.splitlines()):
            heard += os.read(pipe, 1 << 20)

    def take(number):
        while select.select([pipe], [], [], 0)[0]:
            os.read(pipe, 1 << 20)
        return timed(lambda: read_until(flip(agent, number), b'"pid":%d,' % agent.pid))

    read_until(b'"ready"')
    took = median(30, take)
    process.kill()
    return took


def wait(office, agent):
    process = office.spawn(LOOKOUT, "wait", agent.pid, "--for", "waiting", stdout=subprocess.PIPE)
    time.sleep(0.7)
    took = timed(lambda: (agent.wait(), process.stdout.read()))
    agent.set("idle")
    return took


def detail(office, agent, number):
    columns, tty = office.format("#{pane_width} #{pane_tty}", agent.pane).split()
    rules = {"rule": "─" * int(columns), "dashes": "╌" * int(columns)}
    with open(tty, "wb", buffering=0) as pane:
        agent.wait()
        time.sleep(0.01 + number * 0.055)  # Claude Code takes 4 to 570 ms
        dialog = _DIALOG.format(command=f"make step{number}", **rules).encode()
        took = to_screen(office.client, f"make step{number}", lambda: pane.write(dialog))
        agent.set("idle")
        pane.write(f"\x1b[H\x1b[J<{agent.pane}>".encode())
    return took


def keys(office, agent, size):
    client = office.client
    agent.wait()
    jumps, backs = [], []
    for _ in range(11):
        time.sleep(0.3)
        jumps.append(to_screen(client, f"<{agent.pane}>", lambda: client.press("A")))
        time.sleep(0.3)
        backs.append(to_screen(client, "<%0>", lambda: client.press("G")))

    def pick(_):
        took = to_screen(client, "Board", lambda: client.press("W"))
        client.type("q")
        return took

    picker = median(11, pick, pause=0.3)
    agent.set("idle")
    return {
        "Next key": sorted(jumps)[5],
        "Back key": sorted(backs)[5],
        "Picker (target: 20 at 100)": against(picker, at_most=20) if size == 100 else picker,
    }


def listing(office):
    claude = driver.Stage.install(versions.TESTED[-1])
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    with only_loopback():
        theirs = median(
            9, lambda _: timed(lambda: office.run(claude, "agents", "--json", env=quiet))
        )
    ours = median(9, lambda _: command(office, "list", "--json"))
    return {
        "`list`": median(5, lambda _: command(office, "list")),
        "`list --json` (target: below the next)": against(ours, at_most=theirs),
        "`claude agents --json`": theirs,
    }


def python_api(office):
    return float(office.run(sys.executable, "-c", _API).stdout)


def board(office, agent):
    first = median(5, lambda _: first_frame(office, agent))
    row = {"Board, first frame (target: 300)": against(first, at_most=300)}
    agent.wait()
    terminal = office.terminal("lookout", "board", columns=120, rows=35)
    terminal.shows(f"1/{len(office.records())} ")
    time.sleep(1)
    if len(office.agents) > 31:  # far enough for the list to scroll
        moves = median(31, lambda n: to_screen(terminal, f" {n + 2}/", lambda: terminal.type("j")))
        row["Board, a move of the selection (target: 30)"] = against(moves, at_most=30)
    terminal.close()
    agent.set("idle")
    return row


def first_frame(office, agent):
    agent.wait()
    shell = office.terminal("sh")
    time.sleep(0.3)
    took = to_screen(shell, agent.fields["name"], lambda: shell.type("exec lookout board\n"))
    shell.close()
    agent.set("idle")
    return took

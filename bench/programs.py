"""The five real programs, against the fake API: how soon a wait shows, and what they cost."""

import contextlib
import fnmatch
import statistics
import threading
import time

from bench.measure import against, cpu_ms, median, table
from bench.office import Office
from rig.network import only_loopback
from scenarios.shared import programs
from scenarios.shared.steps import Reply
from tmux_lookout.system.file_events import FileEvents

SAMPLES, SECONDS = 7, 8
# What tells of a wait for a command: words of the title or of the screen, or the name of a file.
SIGNALS = {
    "claude": ("file", "*/sessions/*.json"),
    "codex": ("title", "Action Required"),
    "gemini": ("title", "Action Required"),
    "opencode": ("screen", "Permission required"),
    "copilot": ("file", "*/events.jsonl"),
}


def run():
    for program in SIGNALS:
        programs.stage_class(program).install(programs.versions(program)[-1])
    with only_loopback():
        columns = [waits(program) for program in SIGNALS]
        table(SIGNALS, {label: [each[label] for each in columns] for label in columns[0]})
        table([""], {label: [value] for label, value in (spinners() | memory()).items()})


def stage_for(program, office):
    return programs.stage_class(program)(office, programs.versions(program)[-1])


def waits(program):
    kind, sign = SIGNALS[program]
    with Office(12) as office, stage_for(program, office) as stage:
        bare = median(21, office.bare_to_screen)
        agent = stage.start("api")
        # So that its title and its dialog reach the client too.
        office.tmux("select-window", "-t", agent.pane)
        office.tmux("set", "-g", "set-titles", "on", ";", "set", "-g", "set-titles-string", "#T")
        office.start()
        written = []

        def note(_, path):
            if path and fnmatch.fnmatch(path, sign):
                written.append(time.perf_counter())

        with contextlib.closing(FileEvents(note)) as files:
            files.follow({str(office.home): True} if kind == "file" else {})
            taken = [
                one_wait(office, agent, kind != "file" and sign, written) for _ in range(SAMPLES)
            ]
    whole, ours = map(statistics.median, zip(*taken, strict=True))
    return {
        "What tells of it": kind,
        "From the model's last byte to the screen, ms": whole,
        "… from that signal (target: 250 for a screen)": against(ours, at_most=250),
        "… of a bare call (target: 3x at most)": (
            "" if kind == "screen" else against(ours / bare, at_most=3, unit="x")
        ),
    }


def one_wait(office, agent, words, written):
    """Milliseconds to the segment: from the model's last byte, and from the program's signal."""
    step = agent.stage.command("touch made")
    step.text, step.hold = "I will make it.", threading.Event()
    agent.play(step)
    agent.record(group="working")
    time.sleep(2)
    client, arrived = office.client, {}
    before, began = len(client.output), time.perf_counter()

    def all_have_come():
        for marker in filter(None, ("◆ 1", words)):
            if marker not in arrived and client.output.find(marker.encode(), before) >= 0:
                arrived[marker] = time.perf_counter()
        return len(arrived) == 1 + bool(words)

    with client.arrived:
        step.hold.set()
        assert client.arrived.wait_for(all_have_come, 30), agent.describe()
    shown = arrived["◆ 1"]
    signalled = arrived[words] if words else max(at for at in written if at < shown)
    time.sleep(1.5)
    agent.keys("Escape")
    agent.record(state="idle_repl")
    return (shown - began) * 1000, (shown - signalled) * 1000


def spinners():
    """Four to a window, with one such window in view. The agents' own time is left out."""
    with Office(0) as office, stage_for("codex", office) as stage:
        agents = [stage.start(f"codex{number}") for number in range(13)]
        for number, agent in enumerate(agents):
            if first := number % 4 and agents[number - number % 4].pane:
                office.tmux("join-pane", "-ds", agent.pane, "-t", first)
                office.tmux("select-layout", "-t", first, "tiled")
        for agent in agents:
            agent.play(Reply("Working.", hold=threading.Event()))
        office.tmux("select-window", "-t", agents[0].pane)
        plain = share_of_a_core(office)
        office.tmux("set", "-g", "pane-border-status", "top")
        border_rows = share_of_a_core(office) - plain
        office.tmux("set", "-gu", "pane-border-status")
        office.start()
        office.client.shows("● 13")
        whole = share_of_a_core(office) - plain
        watcher = share_of_a_core(office, only_watcher=True)
        office.tmux("set", "-g", "@lookout-show", "status tabs")
        no_labels = share_of_a_core(office) - plain
    return {
        "13 working Codex agents: a plain tmux, % of a core": plain,
        "Added by lookout, tmux included (target: 2)": against(whole, at_most=2),
        "… of which the watcher": watcher,
        "… with no labels on borders": no_labels,
        "Added by tmux's own border rows, with no lookout": border_rows,
    }


def share_of_a_core(office, *, only_watcher=False):
    def used():
        watcher = office.watcher()
        server = 0 if only_watcher else sum(office.server.cpu_times()[:2]) * 1000
        return server + (cpu_ms(watcher) if watcher else 0)

    time.sleep(3)
    before = used()
    time.sleep(SECONDS)
    return (used() - before) / SECONDS / 10


def memory():
    with Office(88) as office, contextlib.ExitStack() as stack:
        office.start()
        for program in [*SIGNALS][1:]:
            stage = stack.enter_context(stage_for(program, office))
            for number in range(3):
                agent = stage.start(f"{program}{number}")
                agent.play(stage.command("touch made"))
                agent.record(state="awaiting_permission")
        used = office.watcher().memory_info().rss / 1e6
    label = "Memory, MB: three of each other program beside 88 simulated Claude Code (target: 45)"
    return {label: against(used, at_most=45)}

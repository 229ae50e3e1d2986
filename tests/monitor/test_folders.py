"""Transcripts that come in a flood, or late."""

import psutil

from rig import until
from tmux_lookout.adapters.claude.simulator import SimulatedAgent


def test_the_latest_call_shows_after_a_flood_and_so_does_the_end_of_the_turn(client, tmux):
    agent = tmux.agent("api", "busy", where=("split-window", "-d", "-t", "%0"))
    agent.prompt("go")
    for number in range(20):
        call = agent.call("Bash", {"command": f"step {number};"})
        client.shows(f"step {number};")
        agent.result(call, str(number))
    agent.set("idle")
    agent.fail("rate_limit", 429)
    client.shows("▲ failed")


def test_a_first_transcript_that_is_late_gives_no_false_done(client, tmux):
    computing = tmux.spawn("sh", "-c", "while :; do :; done")
    agent = SimulatedAgent(tmux.config_dir, computing.pid, "api", "/home/dev/api")
    agent.set("busy")
    events = tmux.events()
    agent.set("idle")
    assert tmux.lookout("wait", "--for", "done", "--timeout", "1", check=False).returncode == 124
    agent.prompt("go")
    agent.fail("server_error", 500)
    until(lambda: events[-1].get("state") == "failed")
    assert "idle_repl" not in str(events)


def test_a_transcript_in_an_unusual_folder_is_read_as_soon_as_it_is_written(client, tmux):
    (tmux.config_dir / "projects/elsewhere").mkdir(parents=True)
    agent = tmux.agent("api", "busy", where=("split-window", "-d", "-t", "%0"))
    client.shows("● working")
    agent.fields["cwd"] = "elsewhere"
    agent.call("Bash", {"command": "make"})
    client.shows("Bash: make")


def test_a_start_that_waits_outside_tmux_stays_a_wait_when_its_process_computes(client, tmux):
    terminal = tmux.terminal("sh", "-c", "stty -isig; read -r go; while :; do :; done")
    agent = SimulatedAgent(tmux.config_dir, terminal.process.pid, "api", "/home/dev/api")
    agent.ask_trust()
    tmux.record(agent.pid, state="awaiting_dialog", group="waiting", reason="start-up")
    terminal.type("\n")
    until(lambda: psutil.Process(agent.pid).status() == psutil.STATUS_RUNNING)
    assert tmux.records()[0]["state"] == "awaiting_dialog"

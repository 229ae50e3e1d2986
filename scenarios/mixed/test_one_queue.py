"""All five programs in one tmux server, as a person at a real client sees them."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading

import pytest

from rig import until
from rig.network import only_loopback
from scenarios.shared import checks, programs
from scenarios.shared.pane import PATIENCE
from scenarios.shared.steps import Refusal, Reply

# Not the order in which they start, so that only the times of their waits can give it.
QUEUE = ("gemini", "claude", "opencode", "codex", "copilot")
ALERTS = """set -g @lookout-alert "terminal command"
set -g @lookout-alert-after 0s
set -g @lookout-alert-command 'cat >> ~/alerts'
"""


@pytest.fixture
def stages(box):
    classes = {name: programs.stage_class(name) for name in programs.NAMES}
    versions = {name: programs.versions(name)[-1] for name in classes}
    for name, stage_class in classes.items():
        stage_class.install(versions[name])
    with only_loopback(), contextlib.ExitStack() as stack:
        box.serve(ALERTS, columns=200, rows=40)
        yield {name: stack.enter_context(classes[name](box, versions[name])) for name in classes}


@pytest.fixture
def stage(stages):
    """Any of them will do for the witness."""
    return stages["claude"]


def command_of(program):
    return f"touch by-{program}"


def programs_in(text):
    """Those whose commands it shows, in that order."""
    return tuple(dict.fromkeys(re.findall(r"touch by-(\w+)", text)))


def json_values(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_five_programs_share_one_queue(stages, witness, box):
    assert sorted(stages) == sorted(QUEUE)
    client = box.attach(columns=200, rows=40)
    agents = {name: stage.start(f"{name}-work") for name, stage in stages.items()}
    for name, agent in agents.items():
        witness.sees(agent, "idle_repl", group="idle", program=name, pane=agent.pane)
    client.until(lambda: "○ 5" in client.status, PATIENCE)

    go_on = threading.Event()
    after = {name: Reply(f"It is done by {name}.") for name in QUEUE}
    after |= {"codex": Refusal(400), "opencode": Reply("Still at it.", hold=go_on)}
    for name in QUEUE:
        checks.asks_to_run(witness, agents[name], command_of(name), after[name])

    _segment_and_alerts(box, client, agents)
    _commands_and_state_files(box, agents)
    _next_key_and_labels(box, client, agents)
    _picker(box, client, agents)

    _allow_on_the_board(box, stages, QUEUE[:4])
    os.kill(agents["copilot"].pid, signal.SIGKILL)
    witness.sees(agents["copilot"], "crashed", group="trouble")
    witness.sees(agents["codex"], "failed", group="trouble")
    witness.sees(agents["opencode"], "generating", group="working")
    for name in ("gemini", "claude"):
        witness.sees(agents[name], "idle_repl", group="done", last_message=after[name].text)
    client.until(lambda: re.search("▲ 2.*✓ 2.*● 1", client.status), PATIENCE)
    assert [each["group"] for each in box.records()] == ["trouble"] * 2 + ["done"] * 2 + ["working"]

    wait = ("lookout", "wait", agents["opencode"].pane, "--for", "done")
    waiting = box.spawn(*wait, stdout=subprocess.PIPE)
    go_on.set()
    record = json.loads(waiting.communicate(timeout=PATIENCE)[0])
    assert (record["program"], record["last_message"]) == ("opencode", "Still at it.")
    for name, agent in agents.items():
        assert witness.values(agent, "program") == {name}
    assert len({event["pid"] for event in witness.events()}) == len(agents)


def _segment_and_alerts(box, client, agents):
    client.until(lambda: "◆ 5 waiting" in client.status and programs_in(client.status) == QUEUE[:1])
    for agent in agents.values():
        box.expect("#{E:@lookout-state}", "awaiting_permission", agent.pane)
    alerts = box.home / "alerts"
    until(lambda: len(json_values(alerts)) >= len(QUEUE), PATIENCE)
    told = sorted((record["program"], record["pid"]) for record in json_values(alerts))
    assert told == sorted((name, agent.pid) for name, agent in agents.items())

    def notified():
        return b" ".join(re.findall(rb"\x1b\]9;([^\x07\x1b]*)", bytes(client.output))).decode()

    until(lambda: all(f"[{name}] " in notified() for name in QUEUE), PATIENCE, notified)


def _commands_and_state_files(box, agents):
    assert programs_in(box.lookout("list").stdout) == QUEUE
    for name, agent in agents.items():
        (record,) = json.loads(box.lookout("list", "--json", "--program", name).stdout)
        assert (record["pid"], record["tool_args_summary"]) == (agent.pid, command_of(name))
        path = box.state_dir / f"agents/{agent.pid}.json"
        until(lambda path=path, record=record: json_values(path) == [record])
    first = json.loads(box.lookout("wait", "--for", "waiting").stdout)
    assert first["program"] == QUEUE[0]
    watch = box.terminal("lookout", "watch")
    watch.until(lambda: all(f"[{name}] " in watch.text for name in QUEUE), PATIENCE)
    watch.close()


def _next_key_and_labels(box, client, agents):
    for name in QUEUE:
        client.press("A")
        client.until(lambda name=name: box.pane_of(client) == agents[name].pane, PATIENCE)
        label = re.compile(rf"◆ permission  \[{name}\] .*{command_of(name)}")
        client.until(lambda label=label: label.search(client.lines[0]), PATIENCE)
    box.tmux("select-window", "-t", "%0")


def _picker(box, client, agents):
    client.press("W")
    client.shows("Board", PATIENCE)
    client.until(lambda: tuple(re.findall(r"\[(\w+)\] ", "\n".join(client.lines[:-1]))) == QUEUE)
    client.type("4")
    client.until(lambda: box.pane_of(client) == agents[QUEUE[3]].pane)
    box.tmux("select-window", "-t", "%0")


def _allow_on_the_board(box, stages, names):
    board = box.terminal("lookout", "board", columns=200, rows=40)
    board.until(
        lambda: tuple(re.findall(rf"(?m)^ +({'|'.join(QUEUE)}) ", board.text)) == QUEUE, PATIENCE
    )
    for name in names:
        board.shows(f"│ {command_of(name)}", PATIENCE)  # on the card
        board.shows("y allow", PATIENCE)
        board.type("y")
        board.shows("Enter sends it", PATIENCE)
        board.type("\r")
        board.until((stages[name].folder(f"{name}-work") / f"by-{name}").exists, PATIENCE)
    board.close()

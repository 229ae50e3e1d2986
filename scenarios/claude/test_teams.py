"""Agent teams, whose members write no pid file."""

import threading

import pytest

from scenarios.claude.driver import Claude
from scenarios.shared.steps import Reply, call

PUSH = ("awaiting_permission", "Bash", "git push origin main")


@pytest.fixture
def start_lead(stage):
    stage.export(CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS="1")
    # 2.1.314 does not hand its flag on to a teammate.
    (folder := stage.folder("api") / ".claude").mkdir()
    (folder / "settings.json").write_text('{"permissions": {"defaultMode": "default"}}')
    # tmux starts a teammate, and not through our wrapper.
    stage.box.tmux("setenv", "-g", "ANTHROPIC_API_KEY", stage.variables["ANTHROPIC_API_KEY"])
    return lambda mode: stage.start("api", "--teammate-mode", mode, size=(220, 40))


def hire(stage, name, *steps):
    return call("Agent", name=name, description="Do a part", prompt=stage.api.script(*steps))


def test_teammates_in_panes(stage, witness, start_lead):
    box, lead = stage.box, start_lead("tmux")
    tests, writes = threading.Event(), threading.Event()
    pushing = Reply("Pushing.", [("Bash", {"command": PUSH[2]})], hold=tests)
    lead.play(
        hire(stage, "tester", pushing, Reply("All tested.")),
        hire(stage, "writer", Reply("All written.", hold=writes)),
        Reply("They are at it."),
    )
    mates = {}
    for name in ("tester", "writer"):
        record = lead.until(lambda n=name: next((e for e in witness.events() if e["name"] == n), 0))
        mates[name] = mate = Claude(stage, record["pane"])
        mate.pid = record["pid"]
        witness.sees(mate, "generating", name=name, lead=lead.pid, pane=mate.pane)
    tester, writer = mates.values()
    witness.sees(lead, "executing_tool", tool="Agent", tool_args_summary="tester, writer")
    box.tmux("select-window", "-t", lead.pane)
    client = box.attach(columns=220)
    client.shows("● working  tester")
    client.close()

    tests.set()
    witness.sees_dialog(lead, *PUSH)
    lead.reply("1")
    witness.sees(tester, "idle_repl", group="idle", last_message="All tested.")
    witness.sees(lead, "executing_tool", tool_args_summary="writer")
    lead.shows("● Done.")
    witness.sees(lead, "executing_tool", tool_args_summary="writer")
    box.lookout("send", lead.pid, stage.api.script(Reply("The writer is still at it.")))
    lead.shows("The writer is still at it.")
    writes.set()
    witness.sees(writer, "idle_repl", group="idle")
    witness.sees(lead, "idle_repl", group="done", lead=None)
    assert (witness.times_done(lead), witness.times_done(tester)) == (1, 0)
    assert len(list(box.state_dir.glob("conversations/*.json"))) == 1


def test_a_team_in_one_process(stage, witness, start_lead):
    lead, go_on = start_lead("in-process"), threading.Event()
    lead.play(hire(stage, "tester", Reply("All tested.", hold=go_on)), Reply("It is at it."))
    lead.shows("It is at it.")
    witness.sees(lead, "executing_tool", tool="Agent")
    assert witness.times_done(lead) == 0
    go_on.set()
    witness.sees(lead, "idle_repl", group="done")
    assert (witness.times_done(lead), len(stage.box.records())) == (1, 1)

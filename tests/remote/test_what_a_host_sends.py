"""A host that sends too much, or the wrong thing."""

import json
import time

import pytest

from rig import until

RECORD = dict.fromkeys(
    "session_id cwd kind host reason since tool tool_args_summary pane target dialog".split()
) | {"pid": 7, "name": "api", "state": "awaiting_permission", "group": "waiting"}


def put(began=None, **fields):
    return json.dumps({"type": "Put", "entry": {"agent": RECORD | fields, "began": began}})


def sends(here, far, *lines, greeting="lookout-relay 1"):
    beat = json.dumps({"type": "Beat", "now": time.time()})
    (far.home / "said").write_text("\n".join([greeting, *lines, beat, ""]))
    here.tmux("set", "-g", "@lookout-remote-command", "cat said - ; true")


def test_text_stays_text_and_is_cut_to_size(here, far):
    name = f"#(touch {here.root}/ran)#[bg=red]\x1b]0;title\x07"
    dialog = {"id": "1", "text": "x" * 100_000, "complete": True, "choices": ["Yes"] * 1000}
    sends(
        here,
        far,
        put(1e300, name=name, cwd="y" * 100_000, pane="%0; kill-server", dialog=dialog),
        put(pid=8, host="third"),
        put(pid=10**18),
    )
    here.lookout("start")
    client = here.attach(columns=200)
    client.until(lambda: "#(touch /tmp/" in client.status)
    (record,) = here.records()
    assert (record["name"], record["pane"], record["since"]) == (name, None, None)
    assert record["cwd"] == "y" * 1023 + "…"
    assert record["dialog"]["complete"] is False
    assert len(json.dumps(record)) < 20_000
    assert "\x1b" not in here.lookout("list").stdout
    assert not (here.root / "ran").exists()
    assert here.format("#{E:@lookout-state}", "%0") == ""


def test_a_record_of_another_version_is_taken_for_what_can_be_understood(here, far):
    bare = {"type": "Put", "entry": {"agent": {"pid": 9, "state": "generating"}}}
    newer = put(pid=8, state="dreaming", kind="cloud", dialog={"id": 1}, schema=2, mood="good")
    sends(here, far, put(program="x" * 5000), newer, json.dumps(bare), '{"type":"Put","entry":{}}')
    here.lookout("start")
    here.record(7, state="awaiting_permission", program="x" * 1023 + "…", description=None)
    here.record(8, state="unknown", group="waiting", name="api", kind=None, dialog=None)
    here.record(9, state="generating", group="working", name=None)
    assert (len(here.records()), here.lookout("list").stderr) == (3, "")


@pytest.mark.parametrize(
    ("lines", "greeting", "cause"),
    [
        (["x" * 2_000_000], "lookout-relay 1", "a line of over 1 MiB"),
        (["motd " * 100] * 3000, "", "no greeting"),
        ([], "lookout-relay 2", "another protocol"),
        (["[" * 100_000], "lookout-relay 1", "cannot read"),
        ([put(pid=pid) for pid in range(1, 2002)], "lookout-relay 1", "over 2000 agents"),
    ],
    ids=["long line", "no greeting", "protocol", "nesting", "crowd"],
)
def test_a_host_that_makes_no_sense_is_lost_and_says_why(here, far, lines, greeting, cause):
    sends(here, far, *lines, greeting=greeting)
    local = here.agent("web", "waiting")
    here.lookout("start")
    until(lambda: cause in here.lookout("list").stderr, explain=lambda: here.lookout("list"))
    assert [record["pid"] for record in here.records()] == [local.pid]

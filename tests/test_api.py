"""The Python API, and `watch` and `wait` over it: with a watcher, without one, and with no tmux."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import tmux_lookout as lookout
from rig import until
from rig.sandbox import LOOKOUT

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(params=["watched", "unwatched", "no tmux"])
def spawn(request, box):
    """Makes an agent."""
    if request.param == "no tmux":
        return lambda *arguments: box.agent(*arguments, where=None)
    box.serve("set -g @lookout-alert off")
    if request.param == "watched":
        box.lookout("start")
    return box.agent


def leave(agent):
    agent.leave()
    os.kill(agent.pid, signal.SIGTERM)


def test_watch_gives_those_present_and_then_each_change_once(box, spawn):
    old = spawn("old", "waiting")
    events = box.events()
    new = spawn("new", "busy")
    until(lambda: len(events) == 3)
    new.write(updatedAt=1)
    new.wait()
    until(lambda: len(events) == 4)
    leave(old)
    until(lambda: events[-1]["event"] == "gone")
    assert [(e["event"], e.get("name"), e.get("state"), e.get("previous")) for e in events] == [
        ("present", "old", "awaiting_permission", None),
        ("ready", None, None, None),
        ("appeared", "new", "generating", None),
        ("changed", "new", "awaiting_permission", "generating"),
        ("gone", "old", "awaiting_permission", "awaiting_permission"),
    ]
    assert events[3] == box.record(new.pid) | {"event": "changed", "previous": "generating"}


def test_watch_goes_on_as_watchers_come_and_go(tmux):
    agent = tmux.agent("api", "busy")
    events = tmux.events()
    steps = [
        lambda: tmux.lookout("start"),
        lambda: tmux.watcher().kill(),
        lambda: tmux.lookout("stop"),
    ]
    for number, step in enumerate(steps):
        step()
        agent.write(name=f"name{number}")
        until(lambda number=number: events[-1].get("name") == f"name{number}")
    assert [event["event"] for event in events] == ["present", "ready", *["changed"] * 3]


def test_a_reader_that_does_not_read_holds_nobody_up_and_ends_up_true(client, tmux):
    agent = tmux.agent("api", "busy")
    slow = tmux.spawn(LOOKOUT, "watch", "--json", stdout=subprocess.PIPE)
    slow.stdout.readline()
    for number in range(150):
        agent.write(cwd=f"/{number}" + "x" * 4000, status="waiting", name=f"n{number}")
        tmux.expect(f"#{{m:*n{number} *,#{{E:@lookout-segment}}}}", "1")
    assert any(b'"n149"' in line for line in slow.stdout)
    slow.stdout.close()
    agent.set("busy")
    client.shows("● 1")
    slow.wait(10)


def test_wait_returns_at_once_if_the_state_holds(box, spawn):
    agent = spawn("api", "waiting")
    for wanted in ("waiting", "Awaiting-Permission", "done,waiting"):
        printed = box.lookout("wait", "api", "--for", wanted, "--timeout", "0").stdout
        assert json.loads(printed) == box.record(agent.pid)


def test_wait_cannot_miss_a_change_while_it_starts(box, spawn):
    agent = spawn("api", "busy")
    for delay in (0, 0.05, 0.1, 0.15, 0.2, 0.3):  # to meet it at each stage of its start
        agent.set("busy")
        process = box.spawn(LOOKOUT, "wait", "--for", "waiting", stdout=subprocess.DEVNULL)
        threading.Timer(delay, agent.wait).start()
        assert process.wait(20) == 0


def test_wait_exit_statuses(box, spawn):
    agent = spawn("api", "busy")

    def status(*arguments):
        done = box.lookout("wait", *arguments, check=False)
        assert done.stdout == ""
        return done.returncode

    assert status("api", "--for", "done", "--timeout", "100ms") == 124
    assert status("nobody", "--for", "done") == 1
    assert status("api", "--for", "dine") == 2
    assert status("api", "--for", "done", "--timeout", "soon") == 2
    # The agent goes at the moment when `wait` has picked it out.
    box.customize_python(f"""
        import os
        from tmux_lookout import api
        def find(*arguments, find=api.find):
            os.unlink("{agent.path}")
            os.kill({agent.pid}, 15)
            return find(*arguments)
        api.find = find
    """)
    assert status("api", "--for", "done") == 3


def test_the_python_api(box, spawn):
    agent = spawn("api", "busy")
    (found,) = lookout.agents()
    assert (found.pid, found.state, found.group) == (agent.pid, lookout.State.GENERATING, "working")
    stream = lookout.watch()
    assert next(stream).event == "present"
    agent.set("idle")
    assert (event := next(stream)).group is lookout.Group.DONE
    assert event.previous is lookout.State.GENERATING
    stream.close()
    assert lookout.wait("api", until=["idle_repl"], timeout=5).pid == agent.pid
    with pytest.raises(TimeoutError):
        lookout.wait(until="waiting", timeout=0.05)
    with pytest.raises(lookout.LookoutError, match="choose from"):
        lookout.wait(until="sleeping")


def test_the_async_stream_can_be_cancelled_and_leaves_nothing(box, spawn):
    agent = spawn("api", "busy")

    async def follow():
        states = []
        with pytest.raises(TimeoutError):  # noqa: PT012
            async with asyncio.timeout(20) as limit:
                async for event in lookout.awatch():
                    states.append(event.state)
                    if event.event == "present":
                        agent.wait()
                    else:
                        limit.reschedule(asyncio.get_running_loop().time() + 0.05)
        return states

    assert asyncio.run(follow()) == ["generating", "awaiting_permission"]
    until(lambda: not any("ThreadPool" in thread.name for thread in threading.enumerate()))


def test_an_agent_is_followed_and_found_after_it_is_renamed(tmux):
    tmux.lookout("start")
    agent = tmux.agent("first", "busy")
    tmux.record(agent.pid, name="first")
    waiter = tmux.spawn("lookout", "wait", "first", "--for", "waiting", stdout=subprocess.PIPE)
    agent.write(name="Fix the login")
    tmux.record(agent.pid, name="Fix the login")
    agent.wait()
    assert json.loads(waiter.communicate(timeout=20)[0])["name"] == "Fix the login"
    assert lookout.wait("first", until="waiting").pid == agent.pid


def test_the_schema_holds_the_documented_fields_still(box):
    definitions = json.loads(box.lookout("schema").stdout)["$defs"]
    assert (
        list(definitions["Agent"]["properties"])
        == (
            "schema pid session_id name cwd kind host state group reason since tool tool_args_summary "
            "pane target dialog program description source lead until repo branch last_message model "
            "mode context_tokens"
        ).split()
    )
    assert definitions["Dialog"]["required"] == ["id", "text", "complete", "choices"]
    assert set(definitions["Group"]["enum"]) == {"waiting", "trouble", "done", "working", "idle"}
    assert set(definitions["Kind"]["enum"]) == {"interactive", "background", "headless"}
    assert set(definitions["State"]["enum"]) == set(
        "awaiting_permission awaiting_plan_approval awaiting_user_question awaiting_trust "
        "awaiting_dialog stalled failed crashed idle_repl generating executing_tool "
        "background_shell starting suspended unknown".split()
    )
    assert box.lookout("schema").stdout == (DOCS / "record.schema.json").read_text()


def example(number):
    return re.findall(r"```python\n(.*?)```", (DOCS / "supervisors.md").read_text(), re.S)[number]


def test_the_documented_supervisor_reports_the_stalled_alone(box, spawn):
    spawn("asking", None).wait(ago=3600)
    hung, looping, fine = (spawn(name, None) for name in ("hung", "looping", "fine"))
    for agent, ago in [(hung, 3600), (looping, 1), (fine, 1)]:
        agent.prompt("go", ago=ago)
        agent.set("busy", ago=ago)
    supervisor = box.spawn(sys.executable, "-c", example(0), stdout=subprocess.PIPE, text=True)
    assert re.match(r"hung .* stalled \(quiet\)", supervisor.stdout.readline())
    for _ in range(8):
        looping.result(looping.call("Bash", {"command": "make"}), "failed")
    assert re.match(r"looping .* stalled \(loop\).*make", supervisor.stdout.readline())


def test_the_documented_reader_of_state_files(client, tmux):
    tmux.agent("api", "waiting")
    reader = (sys.executable, "-c", example(-1))
    until(lambda: tmux.run(*reader).stdout == "api awaiting_permission\n")
    tmux.tmux("setenv", "-ghu", "LOOKOUT_TOKEN")
    watcher = tmux.watcher()
    watcher.kill()
    watcher.wait(10)
    assert tmux.run(*reader).stdout == ""

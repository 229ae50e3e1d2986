import shutil

import psutil

from rig import until
from scenarios.claude.driver import PATIENCE, Claude
from scenarios.claude.fake_api import Reply, bash


def talk(claude, text):
    """Has it say `text`, and returns its session id once that is remembered."""
    claude.play(Reply(text))
    claude.shows(text)
    session_id = claude.file["sessionId"]
    claude.until(lambda: session_id in remembered(claude.box) and claude.transcript.exists())
    return session_id


def remembered(box):
    return {path.stem for path in box.state_dir.glob("conversations/*.json")}


def kill_server(box):
    server = psutil.Process(int(box.format("#{pid}")))
    box.tmux("kill-server")
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)


def restored(stage):
    """The agents by session id, after a restore."""
    stage.box.lookout("restore")
    found = {}
    for record in stage.box.records():
        assert record["session_id"] not in found
        claude = found[record["session_id"]] = Claude(stage, record["pane"])
        claude.pid = record["pid"]
    return found


def test_a_killed_server_gets_back_exactly_its_three_conversations(stage):
    box = stage.box
    box.lookout("start")
    closed = stage.start("api")
    closed_id = talk(closed, "I was closed.")
    closed.say("/exit")
    first, second, third = stage.start("api"), stage.start("api"), stage.start("web")
    talk(second, "I was cleared.")
    cleared_id = second.file["sessionId"]
    second.say("/clear")
    second.until(lambda: second.file.get("sessionId") not in (None, cleared_id))
    said = {first: "I am the first.", second: "I am the second.", third: "I am the third."}
    before = {talk(claude, text): (text, claude.record()) for claude, text in said.items()}
    until(lambda: closed_id not in remembered(box), PATIENCE)

    kill_server(box)
    box.serve(columns=110).lookout("start")
    old_pane = box.tmux("new-window", "-d", "-t", "main:2", "-PF", "#{pane_id}", "bash", "--norc")
    planned = box.lookout("restore", "--dry-run").stdout.splitlines()
    assert sorted(line.split()[3].strip("()") for line in planned) == sorted(before)
    assert box.records() == []

    after = restored(stage)
    assert after.keys() == before.keys()
    for session_id, (text, record) in before.items():
        after[session_id].shows(text)
        after[session_id].record(cwd=record["cwd"], target=record["target"], state="idle_repl")
    assert old_pane in {claude.pane for claude in after.values()}
    assert restored(stage).keys() == before.keys()


def test_none_comes_back_with_more_freedom(stage):
    box = stage.box
    box.lookout("start")
    limited = stage.start("api", "--disallowedTools", "Write", "--model=sonnet", mode="acceptEdits")
    limited_id = talk(limited, "Limited.")
    limited.keys("BTab")
    limited.shows("plan mode on")

    stage.configure(skipDangerousModePermissionPrompt=True)
    (box.home / "free.json").write_text('{"permissions": {"defaultMode": "bypassPermissions"}}')
    # Claude Code refuses root the bypass mode outside what it is told is a sandbox.
    box.env["IS_SANDBOX"] = "1"
    box.tmux("setenv", "-g", "IS_SANDBOX", "1")
    free = stage.shell("web")
    prompt = stage.api.script(Reply("Hi."))
    free.keys(f"claude --settings ~/free.json --dangerously-skip-permissions {prompt}", "Enter")
    free.find().shows("Hi.")
    free.shows("bypass permissions on")
    free_id = talk(free.ready(), "Free.")

    kill_server(box)
    requests = stage.api.turn_requests
    after = restored(stage)
    limited, free = after[limited_id].ready(), after[free_id].ready()
    limited.shows("plan mode on")
    free.shows("manual mode on")
    assert stage.api.turn_requests == requests

    def tell_limits(request):
        tools = {tool["name"] for tool in request["tools"]}
        return Reply(f"{request['model'].split('-')[1]} has {tools & {'Read', 'Write'}}")

    limited.play(tell_limits)
    limited.shows("sonnet has {'Read'}")
    free.play(bash("touch unasked"))
    free.record(state="awaiting_permission")


def test_it_comes_back_with_its_own_config_folder_and_its_name(stage):
    box = stage.box
    box.lookout("start")
    box.config_dir = box.home / "accounts/work"
    box.config_dir.mkdir(parents=True)
    shutil.copy(box.home / ".claude.json", box.config_dir)
    claude = stage.shell("api")
    claude.keys(f"export CLAUDE_CONFIG_DIR={box.config_dir}", "Enter")
    session_id = talk(claude.launch("--name", "billing").ready(), "At work.")
    kill_server(box)
    claude = restored(stage)[session_id]
    claude.shows("At work.")
    claude.record(name="billing")

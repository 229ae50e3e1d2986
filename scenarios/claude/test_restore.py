import os
import shutil
import signal

import psutil
import pytest

from rig import until
from rig.needs import missing
from scenarios.claude.driver import Claude
from scenarios.claude.steps import bash
from scenarios.shared.pane import PATIENCE
from scenarios.shared.steps import Reply
from tmux_lookout.system.processes import live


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
    until(lambda: not live(server.pid))


def restored(stage, *flags):
    """The agents by session id, after a restore."""
    stage.box.lookout("restore", *flags)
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
    requests = len(stage.api.turns)
    after = restored(stage)
    limited, free = after[limited_id].ready(), after[free_id].ready()
    limited.shows("plan mode on")
    free.shows("manual mode on")
    assert len(stage.api.turns) == requests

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


def held_back(stage, session_id):
    """What a restore says, which must start nothing and go on remembering it."""
    done = stage.box.lookout("restore", check=False)
    assert done.returncode == 1, done
    assert f"lookout restore --anyway {session_id}" in done.stderr
    assert session_id in remembered(stage.box)
    assert session_id not in [record["session_id"] for record in stage.box.records()]
    return done.stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be sure to make namespaces")
def test_one_from_a_sandbox_is_held_back_until_it_is_asked_for(stage):
    box, folder = stage.box, stage.folder("api")
    box.lookout("start")
    bwrap = shutil.which("bwrap", path=os.defpath) or missing("bwrap")
    claude = stage.shell("api")
    wrapper = f"{bwrap} --dev-bind / / --ro-bind {folder} {folder}"
    claude.keys(f"{wrapper} claude --permission-mode manual", "Enter")
    session_id = talk(claude.find().ready(), "Confined.")
    kill_server(box)
    assert "mount namespace" in held_back(stage, session_id)
    restored(stage, "--anyway", session_id)[session_id].shows("Confined.")


def test_one_with_its_own_endpoint_is_held_back_until_the_pane_has_that_too(stage):
    box, shim = stage.box, stage.box.bin / "claude"
    box.lookout("start")
    own = stage.api.url.replace("127.0.0.1", "localhost")
    default = f"${{ANTHROPIC_BASE_URL:-{stage.api.url}}}"
    shim.write_text(shim.read_text().replace(stage.api.url, default))
    claude = stage.shell("api")
    claude.keys(f"export ANTHROPIC_BASE_URL={own}", "Enter")
    session_id = talk(claude.launch().ready(), "Elsewhere.")
    kill_server(box)
    assert "another ANTHROPIC_BASE_URL" in held_back(stage, session_id)
    box.serve().tmux("setenv", "-g", "ANTHROPIC_BASE_URL", own)
    restored(stage)[session_id].shows("Elsewhere.")


@pytest.mark.parametrize("is_swept", [False, True], ids=["pid file left", "pid file swept"])
def test_a_mode_that_shift_tab_chose_before_a_kill_is_not_widened(stage, is_swept):
    stage.box.lookout("start")
    claude = stage.start("api", mode="acceptEdits")
    session_id = talk(claude, "Editing.")
    claude.until(lambda: '"last-prompt"' in claude.transcript.read_text())
    claude.keys("BTab")
    claude.shows("plan mode on")
    os.kill(claude.pid, signal.SIGKILL)
    kill_server(stage.box)
    if is_swept:
        (stage.box.config_dir / f"sessions/{claude.pid}.json").unlink()
    restored(stage)[session_id].shows("plan mode on")


def test_hidden_flags_are_known_and_an_orderly_exit_keeps_the_mode(stage):
    stage.box.lookout("start")
    hidden = ("--teammate-mode", "tmux", "--init", "--enable-auto-mode", "--channels", "server:a")
    claude = stage.start("api", *hidden, "--rc", mode="acceptEdits")
    session_id = talk(claude, "Hidden.")
    kill_server(stage.box)
    claude = restored(stage)[session_id]
    claude.shows("accept edits on")
    flags = psutil.Process(claude.pid).cmdline()[5:]
    assert flags == ["--teammate-mode", "tmux", "--channels", "server:a"]


def test_a_token_in_inline_settings_is_not_stored(stage):
    box = stage.box
    box.lookout("start")
    claude = stage.start("api", "--settings", '{"env":{"GITHUB_TOKEN":"Zq7hunter2x"}}')
    session_id = talk(claude, "Secret.")
    kill_server(box)
    assert "--settings may have held a secret" in held_back(stage, session_id)
    files = [path for path in box.state_dir.rglob("*") if path.is_file()]
    assert not [path for path in files if "hunter2" in path.read_text()]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can be sure to make namespaces")
def test_another_machine_leaves_a_live_conversation_alone(stage):
    box = stage.box
    box.lookout("start")
    session_id = talk(stage.start("api"), "On the first machine.")
    unshare, mount = (shutil.which(name, path=os.defpath) for name in ("unshare", "mount"))
    (box.root / "id").write_text("b" * 32)
    mounts = (
        f"{mount} --bind {box.root}/id /etc/machine-id && {mount} -t tmpfs a {box.socket.parent}"
    )
    script = f"{mounts} && lookout restore && lookout restore --forget"
    said = box.run(unshare, "-mpf", "--mount-proc", "sh", "-c", script).stdout
    assert said.count("belongs to another machine") == said.count("Nothing to restore") == 2
    assert remembered(box) == {session_id}


def test_a_parked_conversation_comes_back_with_what_its_job_added(stage):
    box = stage.box
    box.lookout("start")
    claude, witness = stage.start("api"), stage.start("web")
    session_id, witness_id = talk(claude, "Before."), talk(witness, "Witness.")
    claude.keys("Left")
    job_id = claude.until(lambda: claude.file.get("parkedJobId"))
    job = Claude(stage, claude.pane)
    job.pid = claude.until(
        lambda: [f["pid"] for f in stage.pid_files() if f.get("jobId") == job_id]
    )[0]
    claude.until(lambda: job.file.get("status") == "idle" and "Before." in claude.screen)
    claude.keys("Enter")
    claude.shows("manual mode on")
    box.tmux("resize-window", "-t", claude.pane, "-x", 100)  # or it may be drawn only in part
    claude.shows("● Before.")
    job.play(Reply("After."))
    claude.until(lambda: job.transcript.exists() and "After." in job.transcript.read_text())
    witness.say("/exit")
    until(lambda: witness_id not in remembered(box), PATIENCE)

    kill_server(box)
    assert f"({session_id}) is running already" in box.lookout("restore").stdout
    stage.end_agents()
    job.exited()
    (claude,) = restored(stage).values()
    for text in ("Before.", "After.", "plan mode on"):
        claude.shows(text)


def test_an_ordinary_agent_comes_back_in_its_mode_however_it_was_started(stage):
    box, shim = stage.box, stage.box.bin / "claude"
    box.lookout("start")
    nice = shutil.which("nice", path=os.defpath)
    agents = [stage.shell(name) for name in ("alias", "env", "nice")]
    agents[0].keys("alias c='claude --model sonnet'", "Enter")
    for claude, start in zip(agents, ("c", "env A=1 claude", f"{nice} claude"), strict=True):
        claude.keys(f"{start} --permission-mode acceptEdits", "Enter")
    where = ("-d", "-t", "main:", "-c", stage.folder("own"), "-PF", "#{pane_id}")
    pane = box.tmux("new-window", *where, shim, "--permission-mode", "acceptEdits")
    ids = {talk(claude.find().ready(), "Ordinary.") for claude in (*agents, Claude(stage, pane))}
    kill_server(box)
    box.serve(columns=110)
    after = restored(stage)
    assert after.keys() == ids
    for claude in after.values():
        claude.shows("accept edits on")

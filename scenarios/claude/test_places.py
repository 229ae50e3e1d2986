"""Claude Code in sandboxes, behind relays and in the list of jobs."""

import os
import shlex
import shutil
import sys
import threading

import pytest
from filelock import FileLock

from rig import Sandbox
from rig.needs import missing
from rig.sshd import SSHD, Sshd
from scenarios.claude.driver import Claude, Stage
from scenarios.claude.steps import LATE, ask, bash, question
from scenarios.shared import npm
from scenarios.shared.steps import Refusal, Reply

PUSH = ("awaiting_permission", "Bash", "git push origin main")
CLAUDE = "claude --permission-mode manual"
# As in Toolbx: a helper that descends from no pane runs the program, and the pane only relays.
DETACHED = """
import os, pty, select, sys, termios, tty
master, slave = pty.openpty()
termios.tcsetwinsize(slave, termios.tcgetwinsize(0))
if os.fork() == 0:
    if os.fork():
        os._exit(0)
    while os.getppid() == os.getpgid(0):
        pass
    os.close(master)
    os.login_tty(slave)
    os.execvp(sys.argv[1], sys.argv[1:])
os.wait()
tty.setraw(0)
while True:
    for source in select.select([0, master], [], [])[0]:
        os.write(master if source == 0 else 1, os.read(source, 65536))
"""


def tool(name):
    return shutil.which(name, path=os.defpath) or missing(name)


def run_in_pane(stage, name, command, trusted=True):
    claude = stage.shell(name, trusted=trusted)
    claude.keys(command, "Enter")
    return claude


def listed(claude, **fields):
    """Takes the pid of the one agent in that pane, once it has those fields."""

    def found():
        records = [r for r in claude.box.records() if r["pane"] == claude.pane]
        return len(records) == 1 and fields.items() <= records[0].items() and records[0]

    claude.pid = claude.until(found, claude.box.records)["pid"]
    return claude


def ask_and_finish(claude, witness, source):
    claude.shows("\n❯")
    go_on = threading.Event()
    claude.play(bash(PUSH[2], gap=LATE), Reply("Pushed.", hold=go_on))
    record = witness.sees_dialog(claude, *PUSH)
    assert (record["pane"], record["source"]) == (claude.pane, source)
    claude.reply("1")
    witness.sees(claude, "generating")
    go_on.set()
    witness.sees(claude, "idle_repl", group="done")


@pytest.fixture
def alone():
    """Two such scenarios at once would have agents with the same pids in sight of the same files."""
    with FileLock(npm.CACHE / "namespaces.lock"):
        yield


def test_pid_namespaces(alone, stage, witness):
    if os.geteuid():
        pytest.skip("making a pid namespace takes root")
    stage.configure(tui="default")  # or a later start may offer the other renderer
    first = run_in_pane(stage, "api", f"{tool('unshare')} -pf --mount-proc {CLAUDE}")
    ask_and_finish(listed(first, state="idle_repl", name="api", source="files"), witness, "files")

    bwrap = f"{tool('bwrap')} --dev-bind / / --unshare-pid --proc /proc --die-with-parent {CLAUDE}"
    second = run_in_pane(stage, "web", bwrap)
    listed(second, state="idle_repl", name="web", source="files")
    ask_and_finish(second, witness, "files")

    # It has the same pid as the second, and so writes the same file.
    third = run_in_pane(stage, "docs", bwrap, trusted=False)
    witness.sees_wait(listed(third, state="awaiting_trust", name="docs"), "awaiting_trust")
    third.trust()
    witness.sees(third, "idle_repl", source="screen")
    witness.sees(second, "idle_repl", source="screen")
    ask_and_finish(third, witness, "screen")
    ask_and_finish(second, witness, "screen")
    assert "several sandboxes" in stage.box.lookout("doctor", check=False).stdout
    assert len(stage.box.records()) == 3


def test_a_container_with_a_home_of_its_own(alone, stage, witness):
    if os.geteuid():
        pytest.skip("making a pid namespace takes root")
    home = stage.box.home
    claude = stage.shell("api")
    (inner := stage.box.root / "inner").joinpath("work/api").mkdir(parents=True)
    shutil.copy(home / ".claude.json", inner)
    bwrap = f"{tool('bwrap')} --dev-bind / / --bind {inner} {home} --unshare-pid --proc /proc"
    claude.keys(f"{bwrap} --die-with-parent {CLAUDE}", "Enter")
    ask_and_finish(listed(claude, state="idle_repl", name="api"), witness, "screen")
    claude.say("/exit")
    claude.until(lambda: not stage.box.records())


def test_a_relay_a_swept_file_and_an_inherited_entry_point(stage, witness):
    (stage.box.root / "relay.py").write_text(DETACHED)
    relay = shlex.join([sys.executable, str(stage.box.root / "relay.py")])
    claude = run_in_pane(stage, "api", f"CLAUDE_CODE_ENTRYPOINT=sdk-ts {relay} {CLAUDE}")
    listed(claude, state="idle_repl", name="api", kind="interactive")
    assert claude.file["entrypoint"] == "sdk-ts"
    ask_and_finish(claude, witness, "files")

    swept = stage.start("web")
    witness.sees(swept, "idle_repl", source="files")
    for path in stage.box.config_dir.glob(f"sessions/{swept.pid}.*"):
        path.unlink()
    witness.sees(swept, "idle_repl", source="screen")
    ask_and_finish(swept, witness, "screen")
    assert len(stage.box.records()) == 2


def test_plain_ssh(stage, witness):
    if not SSHD:
        missing("sshd")
    box = stage.box
    with Sandbox() as far, Stage(far, stage.version) as there, Sshd(far) as sshd:
        sshd.introduce(box, "devbox")
        command = f"ssh -t devbox 'cd {there.folder('api', trusted=False)}; {CLAUDE}; exec sh'"
        claude = Claude(there, run_in_pane(stage, "here", command).pane)
        claude.box = box
        record = witness.sees_wait(listed(claude, source="screen"), "awaiting_trust")
        assert box.format("#{pane_current_command}", claude.pane) == "ssh"
        assert (record["cwd"], record["session_id"]) == (None, None)
        claude.trust()
        witness.sees(claude, "idle_repl", group="idle")
        ask_and_finish(claude, witness, "screen")

        claude.play(ask(question("Which one?")))
        witness.sees_dialog(claude, "awaiting_user_question", "AskUserQuestion", "Which one?")
        claude.reply("Escape")
        witness.sees(claude, "idle_repl")
        claude.play(Refusal(529, "overloaded_error"))
        witness.sees(claude, "failed", group="trouble", reason="overloaded")
        claude.say("/model")
        witness.sees(claude, "awaiting_dialog", group="idle")
        claude.keys("Escape")
        claude.until(lambda: witness.events(claude)[-1]["state"] != "awaiting_dialog")
        claude.play(bash(PUSH[2]))
        witness.sees_dialog(claude, *PUSH)
        client = box.attach()
        client.shows("◆ 1")
        client.press("A")
        client.until(lambda: box.pane_of(client) == claude.pane)
        there.end_agents()  # which leaves its title and its dialog behind
        claude.until(lambda: not box.records())


def test_what_blocks_a_start_and_what_is_no_agent(stage, witness):
    (stage.folder("mcp") / ".mcp.json").write_text('{"mcpServers": {"x": {"command": "cat"}}}')
    (stage.folder("broken") / ".claude").mkdir()
    (stage.folder("broken") / ".claude/settings.json").write_text("{")
    helper = run_in_pane(stage, "helper", "sleep 100 | claude mcp serve").find()
    spoken = stage.shell("spoken", trusted=False).launch("--ax-screen-reader")
    witness.sees_wait(spoken, "awaiting_trust")
    for name in ("mcp", "broken"):
        record = witness.sees_wait(stage.shell(name).launch(), "awaiting_dialog")
        assert (record["name"], record["reason"]) == (name, "start-up")
    assert (len(stage.box.records()), witness.events(helper)) == (3, [])

    witness.sees(stage.shell("picker").launch("--resume"), "awaiting_dialog", group="idle")
    stage.configure(permissions={"defaultMode": "default"})
    nudged = stage.shell("nudged").launch()
    nudged.shows("Make auto mode your default")
    witness.sees_wait(nudged, "awaiting_dialog")


def test_jobs_that_are_opened_from_the_list_or_by_name(stage, witness):
    stage.keep_border_rows()
    shell, jobs = stage.shell("jobs"), {}
    for name in ("one", "two"):
        shell.keys(f"{CLAUDE} --name {name} --bg {stage.api.script(bash(PUSH[2]))}", "Enter")
        jobs[name] = job = Claude(stage, shell.pane)
        (job.pid,) = job.until(
            lambda n=name: {e["pid"] for e in witness.events() if e["name"] == n}
        )
        assert witness.sees_wait(job, *PUSH)["pane"] is None
    shell.keys("claude agents", "Enter")
    shell.until(lambda: shell.screen.count("approve Bash") == 2)
    shell.keys("Enter")
    shell.shows("Do you want to proceed?")
    shown = jobs.pop(shell.until(lambda: {stage.box.format("#T", shell.pane)} & jobs.keys()).pop())
    witness.sees(shown, PUSH[0], pane=shell.pane)
    ((name, other),) = jobs.items()
    witness.sees(other, PUSH[0], pane=run_in_pane(stage, "more", f"claude attach {name}").pane)

    shown.reply("1")
    witness.sees(shown, "idle_repl")
    shown.keys("Left")
    witness.sees(shown, "idle_repl", pane=None)

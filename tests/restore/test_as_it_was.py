"""A conversation comes back only with its confinement, its account and its mode, on its machine."""

import hashlib
import json
import os
import signal
import sys

import pytest

from rig import until
from rig.needs import as_root
from tmux_lookout.restore.recorder import CLOSED_AFTER

KEY = "made-up-key-1234"


def held_back(desk, record):
    """The line of a restore that leaves it unstarted and remembered, as a dry run has foretold."""
    session_id = record["session_id"]
    foretold, said = desk.restore("--dry-run", status=1).stderr, desk.restore(status=1).stderr
    assert said == foretold.replace("would hold back", "held back")
    assert f"held back {record['name']} ({session_id}): " in said
    assert f"lookout restore --anyway {session_id}" in said
    assert session_id not in desk.starts()
    assert desk.stored(session_id=session_id)
    return said


def comes_back(desk, record):
    assert "would resume" in desk.restore("--dry-run").stdout
    desk.restore()
    assert set(desk.starts()) == {record["session_id"]}


@pytest.mark.parametrize(
    ("wrapper", "reason"),
    [
        pytest.param("bwrap --dev-bind / / --ro-bind /usr /usr", "mount namespace", marks=as_root),
        pytest.param("unshare --mount", "mount namespace", marks=as_root),
        pytest.param("unshare --net", "network namespace", marks=as_root),
        pytest.param("unshare --map-root-user", "user namespace", marks=as_root),
        pytest.param("setpriv --regid 4242 --clear-groups", "group", marks=as_root),
        pytest.param("setpriv --bounding-set -net_admin", "capabilities", marks=as_root),
        ("setpriv --no-new-privs", "no_new_privs"),
        ("prlimit --fsize=100000000", "file size limited to 100000000"),
        ("timeout --foreground 600", "under timeout"),
    ],
)
def test_a_confined_agent_is_held_back(desk, tool, wrapper, reason):
    record = desk.open("api", env=tool(wrapper))
    desk.crash()
    assert reason in held_back(desk, record)


@as_root
def test_an_agent_of_a_confined_server_does_not_come_back_in_a_free_one(desk, tool):
    desk.crash()
    desk.box.run(*tool("unshare --mount"), "tmux", "-S", desk.box.socket, "new", "-ds", "main")
    desk.box.lookout("start")
    record = desk.open("api")
    desk.crash()
    assert "with its own mount namespace" in held_back(desk, record)
    desk.box.run(*tool("unshare --mount"), "lookout", "restore")
    assert set(desk.starts()) == {record["session_id"]}


def test_anyway_takes_only_the_one_that_it_names(desk, tool):
    first, second = (desk.open(name, env=tool("setpriv --no-new-privs")) for name in "ab")
    plain = desk.open("plain")
    desk.crash()
    assert "no conversation nobody is" in desk.restore("--anyway", "nobody", status=1).stderr
    desk.restore("--anyway", first["session_id"][:13])
    assert set(desk.starts()) == {first["session_id"]}
    desk.restore("--forget", "--anyway", second["session_id"])
    assert [each["session_id"] for each in desk.stored()] == [plain["session_id"]]


def test_one_that_crashed_alone_and_was_held_back_stays_remembered(desk):
    record, witness = desk.open("api", env=[f"ANTHROPIC_API_KEY={KEY}"]), desk.open("witness")
    os.kill(record["pid"], signal.SIGKILL)
    desk.box.record(record["pid"], state="crashed")
    desk.restore(status=1)
    desk.say(witness["pane"], "/exit")
    until(lambda: not desk.stored(name="witness"), 3 * CLOSED_AFTER)
    desk.restore("--anyway", record["session_id"])
    assert desk.starts()[record["session_id"]]["pane"] == record["pane"]


@pytest.mark.parametrize(
    ("then", "now", "reason"),
    [
        ("ANTHROPIC_BASE_URL=http://127.0.0.1:1", "A=1", "with ANTHROPIC_BASE_URL set"),
        ("A=1", f"ANTHROPIC_API_KEY={KEY}", "without ANTHROPIC_API_KEY"),
        (f"ANTHROPIC_API_KEY={KEY}", f"ANTHROPIC_API_KEY={KEY}5", "another ANTHROPIC_API_KEY"),
        ("CLAUDE_CODE_USE_BEDROCK=1", "A=1", "CLAUDE_CODE_USE_BEDROCK"),
        ("https_proxy=http://127.0.0.1:1", "A=1", "https_proxy"),
    ],
)
def test_another_account_or_endpoint_is_held_back_and_leaves_no_window(desk, then, now, reason):
    record = desk.open("api", env=[then])
    desk.crash()
    with open(desk.box.home / ".profile", "a") as profile:
        print("export", now, file=profile)
    desk.serve()
    assert reason in held_back(desk, record)
    assert desk.box.format("#{session_windows}") == "1"


def test_it_is_the_panes_environment_that_counts_and_not_that_of_restore(desk):
    record = desk.open("api", env=[f"ANTHROPIC_API_KEY={KEY}", "UNRELATED=1", "ANTHROPIC_MODEL=a"])
    desk.crash()
    desk.serve()
    desk.box.env["ANTHROPIC_API_KEY"] = KEY
    held_back(desk, record)
    desk.box.env["ANTHROPIC_API_KEY"] = "another"
    with open(desk.box.home / ".profile", "a") as profile:
        print(f"export ANTHROPIC_API_KEY={KEY}", file=profile)
    comes_back(desk, record)


@pytest.mark.parametrize(
    "start",
    [
        'exec "$real" "$@"',
        '"$real" "$@"',
        'echo Hello; sleep 0.7; exec "$real" "$@"',
        f'{sys.executable} -c "import subprocess, sys; subprocess.run(sys.argv[1:])" "$real" "$@"',
    ],
    ids=["execs", "stays", "prints and waits", "unknown parent"],
)
def test_what_a_shim_gives_it_counts(desk, start):
    desk.shim(f"export ANTHROPIC_API_KEY={KEY}; {start}")
    record = desk.open("api")
    desk.crash()
    desk.shim(f"export ANTHROPIC_API_KEY=another; {start}")
    assert "another ANTHROPIC_API_KEY" in desk.restore(status=1).stderr
    desk.shim(f"export ANTHROPIC_API_KEY={KEY}; {start}")
    comes_back(desk, record)


def test_a_program_that_a_shim_execs_need_not_show_its_arguments(desk):
    desk.shim('[ "$1" = --version ] && exec sleep 600; exec "$real" "$@"')
    record = desk.open("api")
    desk.crash()
    comes_back(desk, record)


def test_one_that_was_started_past_the_shim_does_not_get_the_shims_account(desk):
    desk.shim(f'ANTHROPIC_API_KEY={KEY} exec "$real" "$@"')
    record = desk.open("api", env=[f"PATH={desk.box.root}/real"])
    desk.crash()
    assert "without ANTHROPIC_API_KEY" in held_back(desk, record)


def test_one_that_npx_started_comes_back_with_no_claude_on_the_path(desk):
    desk.shim("")
    (desk.box.bin / "claude").unlink()
    (desk.box.bin / "npx").symlink_to(sys.executable)
    npx = ("npx", "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])")
    record = desk.open("api", env=[f"PATH={desk.box.root}/real:{desk.box.bin}", *npx])
    desk.crash()
    comes_back(desk, record)


def test_one_that_an_alias_started_by_its_full_path_comes_back(desk):
    desk.shim("")
    (desk.box.bin / "claude").unlink()
    record = desk.open("api", env=["sh", "-c", f"exec {desk.box.root}/real/$0"])
    desk.crash()
    comes_back(desk, record)


def test_no_secret_is_stored_nor_a_plain_hash_of_one(desk):
    settings = json.dumps({"env": {"GITHUB_TOKEN": KEY}, "permissions": {"deny": ["Bash"]}})
    record = desk.open("api", "--settings", settings, env=[f"ANTHROPIC_API_KEY={KEY}"])
    desk.box.agent(f"deploy with token={KEY}")
    until(lambda: len(desk.stored()) == 2)
    desk.crash()
    assert "--settings may have held a secret" in held_back(desk, record)
    hashes = (hashlib.new(name, KEY.encode()).hexdigest()[:6] for name in ("md5", "sha1", "sha256"))
    assert not [each for each in (KEY, *hashes) if each in desk.all_files()]
    desk.restore("--anyway", record["session_id"])
    assert '"deny": ["Bash"]' in desk.starts()[record["session_id"]]["words"][-1]


def test_one_that_was_killed_gets_the_strictest_mode(desk):
    record = desk.open("api", "--permission-mode", "acceptEdits")
    desk.crash(power_cut=True)
    assert "plan mode (it was killed" in desk.restore().stdout
    assert desk.starts()[record["session_id"]]["words"][2:] == ["--permission-mode", "plan"]


@pytest.fixture
def elsewhere(desk, tool):
    """Runs a shell command with the same home and socket path, in other namespaces."""
    (desk.box.root / "machine-id").write_text("b" * 32)
    mount, hostname = tool("mount")[0], tool("hostname")[0]
    differences = {
        "id": f"{mount} --bind {desk.box.root}/machine-id /etc/machine-id",
        "name": f"{hostname} b",
        "pids": "true",
    }

    def run(differs_in, command):
        own_tmp = f"{mount} -t tmpfs tmpfs {desk.box.socket.parent} -o mode=700"
        script = f"{differences[differs_in]} && {own_tmp} && {command}"
        return desk.box.run(*tool("unshare -mupf --mount-proc"), "sh", "-c", script).stdout

    return run


@as_root
@pytest.mark.parametrize("differs_in", ["id", "name", "pids"])
def test_another_machine_neither_resumes_nor_forgets_a_live_conversation(
    desk, elsewhere, differs_in
):
    desk.open("api")
    before = desk.stored()
    said = elsewhere(differs_in, "lookout restore && lookout restore --forget")
    assert ("is running already" if differs_in == "pids" else "another machine") in said
    assert (desk.starts(), desk.stored()) == ({}, before)


@as_root
def test_an_ended_conversation_waits_for_its_own_machine(desk, elsewhere):
    record = desk.open("api")
    desk.crash()
    sweep = "tmux new -d && lookout start && lookout stop"
    said = elsewhere("id", f"lookout restore && lookout restore --forget && {sweep}")
    assert f"lookout restore --anyway {record['session_id']}" in said
    with open("/etc/machine-id") as file:
        assert (file.read().strip() or KEY) not in said + desk.all_files()
    comes_back(desk, record)


@as_root
def test_a_laptop_that_the_network_has_renamed_is_the_same_machine(desk, elsewhere, tool):
    unnamed = f"{tool('mount')[0]} --bind /dev/null /etc/hostname"
    prompted = f"grep -qs 'prompted.:true' {desk.folder}/*.json"
    talk = "tmux new -d claude && lookout start && tmux send-keys hello Enter"
    elsewhere("pids", f"{unnamed} && {talk} && until {prompted}; do sleep 0.1; done")
    (stored,) = desk.stored()
    elsewhere("name", f"{unnamed} && lookout restore")
    assert set(desk.starts()) == {stored["session_id"]}


@as_root
def test_a_container_that_has_started_again_is_the_same_machine(desk, elsewhere):
    prompted = f"grep -qs 'prompted.:true' {desk.folder}/*.json"
    talk = "tmux new -d claude && lookout start && tmux send-keys hello Enter"
    elsewhere("pids", f"{talk} && until {prompted}; do sleep 0.1; done")
    (stored,) = desk.stored()
    elsewhere("pids", "lookout restore")
    assert set(desk.starts()) == {stored["session_id"]}

"""The user's ssh configuration and agent, against a real sshd."""

import shutil
import subprocess

import pytest

from rig import until
from rig.sshd import SSH
from tmux_lookout.remote.ssh import Host

FOR_OTHER_USES = """
    IgnoreUnknown UseKeychain
    UseKeychain yes
    SessionType none
    StdinNull yes
    ForkAfterAuthentication yes
    RemoteCommand false
    RequestTTY {tty}
    EscapeChar ~
    Tunnel yes
    DynamicForward 127.0.0.1:1080
    ExitOnForwardFailure yes
    ForwardAgent yes
    ForwardX11 yes
    AddKeysToAgent yes
    LogLevel QUIET
"""


def configure(box, lines):
    path = box.home / ".ssh/config"
    path.write_text(lines + path.read_text())


@pytest.mark.parametrize("terminal", [False, True], ids=["link", "window"])
def test_settings_for_other_uses_are_overridden(here, terminal):
    configure(here, FOR_OTHER_USES.format(tty="no" if terminal else "force"))
    ssh, *arguments = Host("devbox", "").command("stream", terminal=terminal)
    lines = here.run(ssh, "-G", *arguments).stdout.splitlines()
    settings = dict(line.split(" ", 1) for line in lines)
    expected = {
        "sessiontype": "default",
        "stdinnull": "no",
        "forkafterauthentication": "no",
        "requesttty": "true" if terminal else "false",
        "escapechar": "none",
        "tunnel": "false",
        "dynamicforward": None,
        "remotecommand": None,
        "addkeystoagent": "false",
        "forwardagent": "yes" if terminal else "no",
        "forwardx11": "yes" if terminal else "no",
    }
    assert {name: settings.get(name) for name in expected} == expected


def test_with_them_the_link_and_the_jump_work_and_a_loss_has_its_cause(here, far, sshd):
    configure(here, FOR_OTHER_USES.format(tty="force"))
    agent = far.agent("api", "waiting")
    here.lookout("start")
    here.record(agent.pid, host="devbox")
    client = here.attach()
    here.lookout("jump", "devbox:api")
    until(lambda: far.tmux("list-clients", "-F", "#{pane_id}") == agent.pane)
    client.type("\r~. stays text")
    until(lambda: "~. stays text" in far.tmux("capture-pane", "-p", "-t", agent.pane))
    sshd.stop()
    until(lambda: "Connection refused" in here.lookout("list").stderr)


def test_an_ssh_from_before_those_settings(here, far):
    """OpenSSH before 8.7 ends with this message at an option that it does not know."""
    wrapper = here.bin / "ssh"
    refusal = "echo 'command-line: line 0: Bad configuration option: sessiontype' >&2; exit 255"
    check = f'case "$*" in *SessionType*|*StdinNull*|*ForkAfter*) {refusal}; esac\nexec'
    wrapper.write_text(wrapper.read_text().replace("exec", check))
    far.agent("api")
    assert [record["host"] for record in here.records()] == ["devbox"]


def test_the_agent_of_a_later_login_is_used(box, far, sshd):
    def log_in(name):
        path = box.env["SSH_AUTH_SOCK"] = str(box.root / name)
        process = box.spawn(tool("ssh-agent"), "-Da", path, stdout=subprocess.DEVNULL)
        until(lambda: box.run(tool("ssh-add"), key, check=False).returncode == 0)
        return process

    def tool(name):
        return shutil.which(name, path=SSH.removesuffix("ssh"))

    sshd.introduce(box, "devbox")
    key = (far.root / "sshd/user_key").rename(box.root / "key")  # only an agent has it now
    configure(box, "IdentityAgent SSH_AUTH_SOCK\n")
    first_login = log_in("first")
    agent = far.agent("api")
    box.serve("set -g @lookout-hosts devbox\nset -g @lookout-alert off").lookout("start")
    box.record(agent.pid, host="devbox")

    first_login.kill()
    for link in sshd.links():
        link.kill()
    until(lambda: "Permission denied" in box.lookout("list").stderr)
    log_in("second")
    box.attach()
    box.record(agent.pid, 40, host="devbox")

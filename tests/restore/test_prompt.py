import os

import psutil
import pytest

from rig import until
from tmux_lookout.restore.prompt import is_idle
from tmux_lookout.tmux.server import Server


@pytest.fixture
def idle(tmux):
    """Whether pane %1, a bash that has shown its prompt, is idle."""
    tmux.tmux("new-window", "-d", "-e", "PS1=me@box:~$ ", "bash --norc")
    server = Server(str(tmux.socket))
    until(lambda: is_idle(server, "%1"))
    return lambda: is_idle(server, "%1")


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ("printf 'A%s$ ' 1; sleep 100\n", "A1$"),
        ("printf 'A%s$ ' 1; read x\n", "A1$"),
        ("printf 'A%s$ ' 1; while :; do :; done\n", "A1$"),
        ("exec sh -c \"printf 'A%s$ ' 1; read x\"\n", "A1$"),
        ("printf 'A%s$ ' 1; read -sn1 x\n", "A1$"),
        ("read -ep 'Go on'$((1))'? [Y/n] ' x\n", "on1? [Y/n]"),
        ("rm -rf ", "rm -rf"),
        ("true &&\n", "\n>"),
    ],
    ids=["command", "read", "loop", "script", "one key", "question", "half typed", "continued"],
)
def test_a_shell_that_is_at_work_or_typed_in_is_not_idle(tmux, idle, keys, shown):
    tmux.tmux("send-keys", "-t", "%1", "-l", keys)
    until(lambda: shown in tmux.tmux("capture-pane", "-pt", "%1"))
    assert not idle()


@pytest.mark.parametrize(
    ("shell", "read"),
    [("dash -i", "read x"), ("zsh -f", "read -sk1 x"), ("bash --norc", "read -n1 x")],
)
def test_a_read_behind_the_very_text_of_the_prompt_is_not_idle(tmux, tool, shell, read):
    tmux.tmux("new-window", "-d", "-e", "PS1=$ ", *tool(shell))
    server, process = (
        Server(str(tmux.socket)),
        psutil.Process(int(tmux.format("#{pane_pid}", "%1"))),
    )
    until(lambda: is_idle(server, "%1"))
    if shell.startswith("dash") and os.getuid() != 0:
        pytest.skip("only root is sure to see what it reads")
    tmux.tmux("send-keys", "-t", "%1", f"printf 'A%s\\n$ ' 1; {read}", "Enter")
    until(lambda: "A1\n$" in tmux.tmux("capture-pane", "-pt", "%1"))
    until(lambda: process.status() == psutil.STATUS_SLEEPING)
    assert not is_idle(server, "%1")
    tmux.tmux("send-keys", "-t", "%1", "Enter")
    until(lambda: is_idle(server, "%1"))


@pytest.mark.parametrize(
    "command", ["copy-mode -t %1", "select-pane -d -t %1", "set -w -t %1 synchronize-panes on"]
)
def test_a_pane_whose_keys_would_go_astray_is_not_idle(tmux, idle, command):
    tmux.tmux(*command.split())
    assert not idle()

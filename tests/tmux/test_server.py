"""What goes to tmux and comes back stays as it is, and our variables are all listed."""

import os
import re
from pathlib import Path

import pytest

from rig import until
from rig.needs import missing, needs
from tmux_lookout.model.finding import Grade
from tmux_lookout.tmux import layout, options, panes, variables
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle

ROOT = Path(__file__).parents[2]
# Read from a process's environment, and never kept in tmux.
OF_THE_ENVIRONMENT = {"LOOKOUT_PYTHON", "LOOKOUT_STALL_AFTER"}


def showing(tmux, *lines):
    command = ("sh", "-c", 'printf "%s\\n" "$@" end; sleep 1000', "sh", *lines)
    pane = tmux.tmux("new-window", "-dPF", "#{pane_id}", *command)
    until(lambda: "end" in tmux.tmux("capture-pane", "-pt", pane))
    return pane


def test_a_panes_text_is_never_protocol(tmux, monkeypatch):
    server = Server(str(tmux.socket))
    sent = []
    call = server._call
    monkeypatch.setattr(server, "_call", lambda words: sent.extend(words) or call(words))
    panes.capture(server, "%0")
    lines = ["==lookout-divider==", sent[-1], "echo \\$HOME", "no server running"]
    first, second = panes.capture(server, showing(tmux, *lines), showing(tmux, "other"))
    assert (first.split(), second.split()) == (" ".join([*lines, "end"]).split(), ["other", "end"])


def test_a_windows_name_is_never_protocol(tmux):
    name = "a\tb\nP\t%9\tx\t@9\tx\tx\tx\tx\nC\tx\nO\tx"
    # Newer versions refuse such a name.
    tmux.tmux("new-window", "-d", "-n", name, "sleep 1000", check=False)
    read = layout.read(Server(str(tmux.socket)))
    assert list(read.panes) == tmux.tmux("list-panes", "-a", "-F", "#{pane_id}").split()
    assert read.clients == ()


def test_a_pane_with_no_process(tmux):
    tmux.tmux("set", "-g", "remain-on-exit", "on", ";", "new-window", "-d", "true")
    tmux.expect("#{pane_dead}", "1", "%1")
    server = Server(str(tmux.socket))
    assert list(layout.read(server).panes) == ["%0", "%1"]
    assert "has ended" in panes.view(server, "%1").obstacle.reason


def test_doctor_says_when_tmux_is_newer_than_those_tested(client, tmux):
    def notes(version):
        server = Server(str(tmux.socket))
        server.version = version
        return [
            x for grade, x in lifecycle.check(server, options.read(server)) if grade is Grade.NOTE
        ]

    assert notes("3.8") == []
    assert notes("3.9") == ["tmux 3.9 is newer than those tested (3.2a to 3.8)"]


def test_a_key_is_sent_only_where_it_would_arrive(tmux):
    server, pane = Server(str(tmux.socket)), showing(tmux)
    tmux.tmux("copy-mode", "-t", pane)
    obstacle = panes.view(server, pane).obstacle
    assert "copy mode" in obstacle.reason
    assert panes.send_key(server, pane, "x") == obstacle
    tmux.tmux("copy-mode", "-q", "-t", pane)
    assert panes.send_key(server, pane, "y") is None
    until(lambda: panes.view(server, pane).lines[:2] == ["end", "y"])


@pytest.mark.parametrize("locale", ["en_US.ISO-8859-1", "ja_JP.EUC-JP", "C"])
def test_any_locale(box, locale):
    if locale != "C":
        if not os.path.isdir("/usr/share/i18n/charmaps"):
            missing("the locales package")
        language, charset = locale.split(".")
        folder = box.root / locale
        box.run(
            needs("localedef"), "-i", language, "-f", charset, folder, env={"PATH": "/usr/bin:/bin"}
        )
    box.serve("set -g @lookout-icon-waiting ♠\nset -g status-right 'é→'")
    client = box.attach()
    agent = box.agent("né→長", "waiting")
    box.env |= {"LC_ALL": locale, "LOCPATH": str(box.root), "PYTHONCOERCECLOCALE": "0"}
    box.env["PYTHONUTF8"] = "0"
    box.lookout("start")
    client.until(lambda: re.search("♠ 1 .*né→長.* é→", client.status))
    client.press("W")
    client.shows("Board")
    client.type("q")
    box.lookout("jump")
    assert box.pane_of(client) == agent.pane
    box.lookout("stop")
    assert box.tmux("show", "-gv", "status-right") == "é→"


def test_the_list_of_variables_is_complete_and_has_none_that_is_unused():
    listed = {k: v for k, v in vars(variables).items() if k.isupper() and isinstance(v, str)}
    files = [
        *(ROOT / "src").rglob("*.py"),
        *(ROOT / "tmux").glob("*.conf"),
        ROOT / "tmux/supervise",
    ]
    source = "".join(path.read_text() for path in files if path.name != "variables.py")
    written = set(re.findall(r"\bLOOKOUT_[A-Z_]+", source)) - OF_THE_ENVIRONMENT
    assert written - set(listed.values()) == set()
    used = r"variables(\.| import \(?[\w, \n]*?\b){}\b"
    unused = [
        k for k, v in listed.items() if v not in written and not re.search(used.format(k), source)
    ]
    assert unused == []

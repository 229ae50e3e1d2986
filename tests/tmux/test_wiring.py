"""Being a good guest."""

import re

import pytest

from rig import until
from tmux_lookout.tmux import options, wiring
from tmux_lookout.tmux.server import Server

CONF = """
set -g status-right 'mine $HOME #[bold]%Y;'
set -g status-right-length 30
set -g pane-border-format 'border #P'
set-hook -g client-attached 'set -g @attached yes'
"""


def everything(box):
    lines = [
        box.tmux(*command.split())
        for command in (
            "show -g",
            "show -gw",
            "show -s",
            "show-hooks -g",
            "show-hooks -gw",
            "list-keys",
            "showenv -gh",
            "show -t main",
            "show-hooks -t main",
        )
    ]
    windows = box.tmux("list-windows", "-a", "-F", "#{window_id}").split()
    lines += [box.tmux("show", "-w", "-t", window) for window in windows]
    return [" ".join(line.split()) for line in "\n".join(lines).splitlines()]


def without_variables(lines):
    return [line for line in lines if not line.startswith("LOOKOUT_")]


def test_start_twice_equals_once_and_stop_undoes_it(box):
    box.serve(CONF)
    box.agent("api", "waiting")
    before = everything(box)
    box.lookout("start")
    once, watcher = everything(box), box.watcher()
    box.lookout("start")
    assert without_variables(everything(box)) == without_variables(once)
    assert box.watcher() == watcher
    box.lookout("stop")
    assert everything(box) == before
    assert not watcher.is_running()
    assert [path.name for path in box.socket.parent.iterdir()] == ["default"]
    box.lookout("stop")


def test_the_users_own_is_kept(box):
    box.serve(CONF).agent("api", "waiting", where=("split-window", "-d", "-t", "%0"))
    box.lookout("start")
    client = box.attach()
    client.until(
        lambda: "◆ 1" in client.status and box.format("mine $HOME %Y;")[-4:] in client.status
    )
    client.shows("api · <1m  border 1")
    assert box.format("#{@attached}") == "yes"


def test_stop_keeps_what_the_user_has_changed_since(client, tmux):
    agent = tmux.agent("api")
    tmux.expect("#{pane-border-status}", "top", agent.pane)
    tmux.tmux("set", "-w", "-t", agent.pane, "pane-border-status", "bottom")
    tmux.tmux("set", "-g", "status-right", "new", ";", "set", "-g", "status-right-length", "77")
    tmux.tmux("set", "-ga", "window-status-format", "!", ";", "bind", "g", "clock-mode")
    client.until(lambda: "○ 1 new" in client.status)
    tmux.lookout("stop")
    kept = tmux.format("#{status-right} #{status-right-length} #{pane-border-status}", agent.pane)
    assert kept == "new 77 bottom"
    assert tmux.format("#{window-status-format}").endswith("#{window_flags}, }!")
    assert "clock-mode" in tmux.tmux("list-keys", "-T", "prefix", "g")


def test_a_bound_key_is_left_alone(box):
    said = box.serve("bind g clock-mode").lookout("start").stderr
    assert said.count("\n") == 1
    assert "@lookout-key-next" in said
    assert "clock-mode" in box.tmux("list-keys", "-T", "prefix", "g")


@pytest.mark.parametrize("key", ["C-g", "^G", "F5", "\\", "@"])
def test_keys_follow_their_options(client, tmux, key):
    def ours():
        return [
            line for line in tmux.tmux("list-keys", "-T", "prefix").split("\n") if "lookout" in line
        ]

    tmux.tmux("set", "-g", "@lookout-key-next", key, ";", "set", "-g", "@lookout-key-back", "Off")
    until(
        lambda: (now := ours()) and len(now) == 2 and not re.search(" [gG] ", str(now)),
        explain=ours,
    )
    assert "lookout-next" in tmux.tmux("list-keys", "-T", "prefix", key)
    tmux.lookout("stop")
    assert ours() == []


@pytest.mark.parametrize(
    "conf",
    [
        "set -g status-left '#{E:@lookout-segment}'; set -g status-left-length 99",
        "set -g @module '#{E:@lookout-segment}'; set -g status-right '#{E:@module}'",
    ],
)
def test_a_format_that_the_user_has_placed_is_not_added(box, conf):
    box.serve(conf).agent("api", "busy")
    before = box.format("#{status-right} #{status-right-length}")
    box.lookout("start")
    client = box.attach()
    client.shows("● 1")
    assert box.format("#{status-right} #{status-right-length}") == before


def test_show_chooses_the_parts(box):
    agent = box.serve("set -g @lookout-show tabs").agent("api", "busy")
    box.lookout("start")
    assert "lookout" not in box.format("#{status-right}#{pane-border-format}")
    assert box.format("#{pane-border-status}", agent.pane) == "off"
    client = box.attach()
    client.shows("1:agent ●")


THEME = """
set -g status-interval 5 ; set -s escape-time 0 ; set -g focus-events on
set -g history-limit 50000 ; set -g display-time 4000 ; set -gw aggressive-resize on
set -g status-style 'bg=#1e1e2e,fg=#cdd6f4'
set -g status-right '#(true)#[fg=#1e1e2e,bg=#89b4fa] themed #{?client_prefix,P,-} '
set -g status-right-length 20
set -g window-status-format '#[fg=#45475a] #I #W '
set -g window-status-current-format '#[fg=#f9e2af] #I #W '
"""


def test_a_late_theme_and_a_reload(client, tmux):
    tmux.agent("api", "waiting")
    (tmux.root / "theme.conf").write_text(THEME)
    for _ in range(2):
        tmux.tmux("source-file", tmux.root / "theme.conf")
        client.until(lambda: "1 agent ◆" in client.status and "<1m   themed -" in client.status)
        assert client.status.count("◆ 1 api") == 1
    tmux.lookout("stop")
    assert tmux.format("#{status-right-length}") == "20"


def test_a_theme_that_loads_while_we_wire_loses_nothing(tmux):
    """The theme's commands are run between each two of our calls in turn."""
    theme = "set -g status-right 'late {0}' ; set -g status-right-length {0} ; set-hook -g "
    theme += "session-renamed 'setenv -g HOOK {0}'"

    class Interrupted(Server):
        def run(self, *commands):
            self.calls += bool(commands)
            if self.calls == self.interrupt_at and commands:
                tmux.tmux("if", "-F", "1", theme.format(self.calls))
            return super().run(*commands)

    server, settings = Interrupted(str(tmux.socket)), options.parse({})
    for server.interrupt_at in range(1, 28):
        server.calls = 0
        wiring.wire(server, settings)
        wiring.wire(server, settings)
        wiring.unwire(server)
        number = server.interrupt_at
        assert tmux.format("#{status-right} #{status-right-length}") == f"late {number} {number}"
        assert "status" not in tmux.tmux("show", "-t", "main")
        assert tmux.tmux("show-hooks", "-t", "main") == ""


def test_a_sessions_own_status_and_a_windows_own_border(client, tmux):
    agent = tmux.agent("api", "waiting", where=("split-window", "-d", "-t", "%0"))
    tmux.tmux("set", "-t", "main", "status-right", "own", ";", "set", "status-right-length", "3")
    tmux.tmux("set", "-w", "-t", agent.pane, "pane-border-format", "edge")
    client.until(lambda: "permission <1m  own" in client.status)
    client.shows("api · <1m  edge")
    tmux.lookout("stop")
    assert tmux.format("#{status-right}#{status-right-length}#{pane-border-format}") == "own3edge"


def test_start_from_the_top_of_tmux_conf(box):
    box.serve(
        "run-shell 'lookout start --quiet'\nset -g status-right late\nset -g @lookout-key-next j"
    )
    agent = box.agent("api", "waiting")
    client = box.attach()
    client.until(lambda: "<1m  late" in client.status)
    until(lambda: "lookout" in box.tmux("list-keys", "-T", "prefix", "j", check=False))
    client.press("j")
    client.until(lambda: box.pane_of(client) == agent.pane)


def test_a_bad_option_in_tmux_conf_lands_in_the_log_alone(box):
    box.serve("set -g @lookout-stall-after soon\nrun-shell -b 'lookout start --quiet'")
    box.agent("api", "busy")
    client = box.attach()
    client.shows("● 1")
    until(lambda: "@lookout-stall-after is 'soon'" in box.log())
    assert box.format("#{pane_in_mode}", "%0") == "0"


def test_a_theme_that_ends_with_setw(client, tmux):
    tmux.agent("api", "waiting")
    tmux.tmux("set", "-g", "status-right", "themed")
    client.until(lambda: "<1m  themed" in client.status)
    tmux.tmux("setw", "-g", "window-status-format", "[#I]")
    client.shows("[1]◆")


def test_borders_survive_windows_that_close_at_once(client, tmux):
    for _ in range(6):
        brief = tmux.agent("brief", "busy")
        tmux.record(brief.pid)
        brief.leave()
        tmux.tmux("kill-pane", "-t", brief.pane)
    tmux.expect("#{pane-border-status}", "top", tmux.agent("api").pane)
    until(lambda: tmux.tmux("showenv", "-gh").count("LOOKOUT_BORDER_") == 1)

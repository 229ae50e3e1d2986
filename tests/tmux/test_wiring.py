"""What we change in a tmux server, and what we leave as it is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig import until
from tmux_lookout.model.finding import Grade
from tmux_lookout.tmux import options, wiring
from tmux_lookout.tmux.server import Server
from tmux_lookout.tmux.wiring import formats
from tmux_lookout.watcher.tmux_sync import TmuxSync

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
    assert re.search(" g +clock-mode", tmux.tmux("list-keys", "-T", "prefix"))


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
    for word in (
        "themed",
        "edited",
    ):  # or the line from before the reload would pass for the new one
        (tmux.root / "theme.conf").write_text(THEME.replace("themed", word))
        tmux.tmux("source-file", tmux.root / "theme.conf")
        parts = ("1 agent ◆", f"<1m   {word} -")
        client.until(lambda parts=parts: all(map(client.status.__contains__, parts)))
        assert client.status.count("◆ 1 waiting  api") == 1
    tmux.lookout("stop")
    assert tmux.format("#{status-right-length}") == "20"


@pytest.mark.parametrize(
    "command",
    [
        ("set", "-g", "status-right", "themed"),
        ("set-hook", "-gu", "window-linked"),
        ("unbind", "A"),
    ],
)
def test_a_reload_just_after_we_have_wired_is_mended_too(tmux, monkeypatch, command):
    """The reload brings back exactly the state that we have just seen."""
    server, settings = Server(str(tmux.socket)), options.parse({})
    wiring.wire(server, settings)
    wired, mend, reloads = wiring.digest(server), wiring.mend, [command] * 2

    def mend_and_reload(*arguments):
        has_changed = mend(*arguments)
        if reloads:
            tmux.tmux(*reloads.pop())
            sync.rewire()
        return has_changed

    monkeypatch.setattr(wiring, "mend", mend_and_reload)
    tmux.tmux(*command)
    unwired = wiring.digest(server)
    assert unwired != wired
    sync = TmuxSync(server, settings, configure=print)
    sync.rewire()
    until(lambda: not reloads and wiring.digest(server) != unwired)
    sync.close()


def test_doctor_reports_a_missing_piece(tmux):
    server, settings = Server(str(tmux.socket)), options.parse({})
    wiring.wire(server, settings)
    assert list(wiring.check(server, settings)) == []
    tmux.tmux("set", "-g", "status-right", "themed", ";", "setw", "window-status-format", "#I")
    findings = [(grade, line.split()[0]) for grade, line in wiring.check(server, settings)]
    assert findings == [(Grade.FAULT, "status-right"), (Grade.FAULT, "window-status-format")]


@given(st.lists(st.sampled_from([*'#{}[] "T%,\ue0b0', "#[bold]", "#{pane_title}", "#(x)"])))
def test_taking_our_pieces_out_gives_back_any_format(pieces):
    theirs = "".join(pieces)
    for slot in formats.SLOTS:
        wired = slot.edit(theirs, True)
        assert slot.edit(wired, True) == wired
        assert slot.edit(wired, False) == theirs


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
    until(lambda: re.search(" j .*lookout", box.tmux("list-keys", "-T", "prefix")))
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


def test_another_versions_wiring_is_replaced_and_undone(box):
    box.serve(CONF + "set -g @lookout-key-snoze Z\nset -g @lookout-alert-command 'lookout list'")
    before = everything(box)
    box.lookout("start")
    wired = without_variables(everything(box))
    box.lookout("stop")
    earlier = """
        set -g @lookout-segment '#{LOOKOUT_WAITS}'
        set -g @lookout-say-stopped 'display "lookout has stopped"'
        set -g status-right '#{?#{E:@lookout-cramped},,#{E:@lookout-segment}#[range=right]}'
        set -ga status-right 'mine $HOME #[bold]%Y;#{E:@lookout-tail}'
        set -ga window-status-format '#{E:@lookout-mark}#{E:@lookout-after-mark}'
        set-hook -gw pane-title-changed[1007] 'wait-for -S lookout'
        bind W run -C '#{E:@lookout-wish}#{@lookout-placed-pick}'
    """
    box.run("tmux", "-S", box.socket, "source", "-", input=earlier)
    box.lookout("start")
    assert [line for line in without_variables(everything(box)) if "say-stop" not in line] == wired
    box.lookout("stop")
    assert everything(box) == before


def test_a_tail_that_the_user_has_placed_stays(box):
    theirs = "#{E:@lookout-segment} mine#{E:@lookout-tail}"
    box.serve(f"set -g status-right '{theirs}'")
    for command in ("start", "stop"):
        box.lookout(command)
        assert box.tmux("show", "-gv", "status-right") == theirs


def test_a_panes_own_border_format_gets_the_label_and_is_given_back(client, tmux):
    pane = tmux.agent("tester", "busy", where=("split-window", "-d", "-t", "%0")).pane
    theirs = "#[fg=blue,bold] #{pane_title} #[default]"
    tmux.tmux("set", "-p", "-t", pane, "pane-border-format", theirs)
    until(lambda: "@lookout-label" in tmux.format("#{pane-border-format}", pane))
    client.shows("● working  tester")
    tmux.lookout("stop")
    assert tmux.tmux("show", "-pv", "-t", pane, "pane-border-format") == theirs
    assert "lookout" not in tmux.tmux("show", "-w", "-t", pane)

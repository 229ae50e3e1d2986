"""What a real client shows."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tmux_lookout.system import text

SPLIT = ("split-window", "-d", "-t", "%0")


def test_the_agents_are_shown_when_start_returns(tmux):
    agent = tmux.agent("api", "waiting")
    tmux.lookout("start")
    assert "api main:1.0 · permission <1m" in tmux.format("#{E:@lookout-segment}")
    assert "◆ permission" in tmux.format("#{E:@lookout-label}", agent.pane)
    assert tmux.format("#{E:@lookout-state} #{pane-border-status}", agent.pane) == (
        "awaiting_permission top"
    )


def test_the_segment_counts_each_group_beside_the_users_own(client, tmux):
    assert "○" not in client.status
    for status in ("busy", "busy", "idle"):
        tmux.agent("x", status)
    tmux.agent("elsewhere", "waiting", where=None)
    tmux.agent("job", "busy", where=None, kind="bg", jobId="abcd1234")
    tmux.agent("newer", "waiting")
    tmux.agent("a-name-of-16-col", None).wait(ago=200)
    client.shows("◆ 2 waiting  a-name-of-16-col main:5.0 · permission 3m  ● 3 ○ 1")
    assert tmux.format("%d-%b-%y") in client.status


def test_the_pending_call_is_in_the_segment_and_on_the_border(client, tmux):
    agent = tmux.agent("api", "busy", where=SPLIT)
    agent.prompt("ship it")
    agent.call("Bash", {"command": "git push origin main"})
    client.shows("● running  api · Bash: git push origin main")
    agent.wait()
    client.shows("◆ permission  api · Bash: git push origin main · <1m")
    client.until(lambda: "Bash: git push origin main" in client.status)


def test_a_cut_command_is_marked_and_keeps_its_end(tmux):
    agent = tmux.agent("api", "busy", where=SPLIT)
    agent.prompt("clean")
    agent.call("Bash", {"command": "git status " + "--short " * 20 + "&& rm -rf ~"})
    tmux.lookout("start")
    client = tmux.attach(columns=70)
    client.until(lambda: any("…" in line and "rm -rf ~ · <1m" in line for line in client.lines))


def test_borders_and_marks_only_where_an_agent_is(client, tmux):
    agent = tmux.agent("api", "busy")
    tmux.agent("web", "waiting", where=("split-window", "-d", "-t", agent.pane))
    client.until(lambda: "1:agent ◆" in client.status)
    tmux.expect("#{pane-border-status}", "top", agent.pane)
    assert tmux.format("#{pane-border-status}#{E:@lookout-mark}#{E:@lookout-label}", "%0") == "off"
    tmux.tmux("join-pane", "-d", "-s", agent.pane, "-t", "%0")
    client.shows("● working  api")
    tmux.tmux("break-pane", "-d", "-s", agent.pane)
    tmux.expect("#{pane-border-status}#{E:@lookout-mark}", "off", "%0")


@pytest.mark.parametrize(("ago", "age"), [(70, "1m"), (7300, "2h"), (3 * 86400, "3d")])
def test_ages(client, tmux, ago, age):
    tmux.agent("api", None, where=SPLIT).wait(ago=ago)
    client.shows(f"api · {age}")


def test_the_age_ticks_with_no_word_from_the_watcher(client, tmux):
    tmux.tmux("set", "-g", "status-interval", "1")
    tmux.agent("api", None).wait(ago=57)
    client.shows("permission <1m")
    tmux.watcher().suspend()
    client.shows("permission 1m")


def test_a_change_does_not_repaint_the_panes(client, tmux):
    agent = tmux.agent("api", "busy", where=SPLIT)
    tmux.tmux("send-keys", "-t", "%0", "echo land''mark", "Enter")
    client.shows("landmark")
    client.shows("● working")
    tmux.lookout("start")  # returns once the wiring is at rest
    agent.wait()
    client.shows("◆ permission")
    before = len(client.output)
    for status, word in [("busy", "● working"), ("idle", "✓ done")]:
        agent.set(status)
        client.shows(word)
    assert b"landmark" not in client.output[before:]


def test_icons_and_styles_follow_their_options(client, tmux):
    tmux.agent("api", "waiting")
    tmux.tmux("set", "-g", "@lookout-icon-waiting", "#?")
    tmux.tmux("set", "-g", "@lookout-style-waiting", "fg=White, bg=Red")
    client.until(lambda: "#? 1 waiting  api" in client.status)
    column = client.status.index("#? 1")
    client.until(lambda: client.lines and client.screen.buffer[39][column].bg == "red")


def test_titles_are_written_when_asked_for_and_given_back(client, tmux):
    agent = tmux.agent("a #[b] #{c};", "waiting")
    tmux.tmux("select-pane", "-t", agent.pane, "-T", "first")
    tmux.tmux("set", "-g", "@lookout-show", "status, Titles")
    tmux.expect("#{pane_title}", "◆ permission a # [b] #{c};", agent.pane)
    with open(tmux.format("#{pane_tty}", agent.pane), "w") as tty:
        tty.write("\x1b]2;✳ second\x07")
    tmux.expect(f"#{{LOOKOUT_OLD_TITLE_{agent.pane[1:]}}}", "✳ second")
    tmux.expect("#{pane_title}", "◆ permission a # [b] #{c};", agent.pane)
    tmux.lookout("stop")
    assert tmux.format("#{pane_title}", agent.pane) == "✳ second"


PIECES = [
    *"#%;,{}[]()'\"\\$~ a\n\t\x1b\x07é",
    "#(>ran)",
    "#[fg=red]",
    "#{pid}",
    "%Y",
    "$HOME",
    "-x",
]


def test_any_text_reaches_the_screen_as_text_and_runs_nothing(client, tmux):
    agent = tmux.agent("start", "waiting", where=SPLIT)

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
    @example("x;")
    @example("#(>ran)#")
    @example("\\;")
    def check(name):
        name = name[:20]
        agent.write(name=name)
        shown = text.printable(name)
        client.until(lambda: f"◆ 1 waiting  {shown} main:0.1" in client.status)
        client.shows(f"permission  {shown} · <1m")

    check()
    assert not list(tmux.root.rglob("ran"))

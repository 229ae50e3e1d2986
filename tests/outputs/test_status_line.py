"""The status line is the user's: what we take of it, and how it looks."""

import re

import pytest

from rig.theme import CROWDED, LAST_JOB_OUTPUT

SPLIT = ("split-window", "-d", "-t", "%0")


def fill(box, conf, waits=4):
    """Seven windows; the oldest wait is a push by `refunds`."""
    box.serve(f"set -g @lookout-alert off\nset -g automatic-rename off\n{conf}")
    box.tmux("rename-window", "edit")
    first = box.agent("refunds", "busy")
    first.prompt("ship it")
    first.call("Bash", {"command": "git push origin main"})
    first.wait(ago=200)
    for status in ["waiting"] * (waits - 1) + ["busy"] * (6 - waits):
        box.agent("other", status)
    box.lookout("start")


def cell(client, text, row=-1):
    lines = client.lines
    return client.screen.buffer[row % len(lines)][lines[row].index(text)]


@pytest.mark.parametrize("justify", ["left", "centre", "right", "absolute-centre"])
def test_the_call_gives_way_then_the_name_then_the_quiet_counts_and_never_a_tab(box, justify):
    fill(box, f"set -g status-justify {justify}\nset -g status-right '#(cat right)|end'")
    box.tmux("set", "-g", "status-right-length", "100")
    client = box.attach(columns=253 if justify == "absolute-centre" else 170)
    order = ["git push origin main", "refunds", "● 2"]
    seen = []
    for length in (1, 30, 65, 78):
        (box.home / "right").write_text("x" * length + "\n")
        box.tmux("refresh-client", "-S", "-t", client.tty)
        client.until(lambda: f" {'x' * length}|end" in client.status)  # noqa: B023
        status = client.status
        assert status.count("◆ 4 ") == 1
        assert re.findall(r"(\d):(?:edit|agent)", status) == list("0123456"), status
        seen.append([text for text in order if text in status])
    assert seen == [order, order[1:], order[2:], []]


@pytest.mark.parametrize(
    "conf",
    [
        CROWDED,
        CROWDED + "set -g status-justify centre",
        CROWDED + "set -g status-justify absolute-centre",
        CROWDED + f"set -g status-left {'L' * 70}",
        f"set -g status-right '{'R' * 300} #(echo {LAST_JOB_OUTPUT})'\nset -g status-right-length 400",
    ],
    ids=["theme", "centre", "absolute-centre", "long-left", "long-right"],
)
def test_the_count_shows_once_however_full_the_line_is(box, conf):
    fill(box, conf)
    for columns in (60, 69, 72, 75, 78, 80, 120):
        client = box.attach(columns=columns, rows=5)
        if "absolute" not in conf and "LLL" not in conf:  # which cover the output of the jobs
            client.shows(LAST_JOB_OUTPUT)
        client.until(lambda: client.status.count(" ◆ 4 ") == 1)  # noqa: B023
        assert "refunds" not in client.status
        client.close()


def test_the_users_length_still_cuts_their_own_text(box):
    fill(box, f"set -g status-right 'kept{'!' * 300}'\nset -g status-right-length 4")
    client = box.attach(columns=200)
    client.until(lambda: client.status.endswith("● 2 kept") and "6:agent" in client.status)


@pytest.mark.parametrize(
    ("theirs", "shown"),
    [("#(echo a b | awk '{print $2}') }", "b }"), ("5%%d", "5%d"), ("#[bold]a##,b", "a#,b")],
)
def test_text_that_is_awkward_inside_a_format_is_kept(client, tmux, theirs, shown):
    tmux.agent("api", "busy")
    tmux.tmux("set", "-g", "status-right", theirs)
    client.until(lambda: client.status.endswith(f"● 1 {shown}"))


@pytest.mark.parametrize(
    "conf",
    [
        "set -g status-left '#{E:@lookout-segment}'; set -g status-left-length 140",
        "set -g status-format[0] '#{p90:l}#[align=right]#{E:@lookout-segment}'",
        (
            "set -g status 2; set -g status-format[0] short\n"
            "set -g status-format[1] '#{p60:l}#[align=right]#{T:status-right}'"
        ),
    ],
    ids=["status-left", "status-format", "second-line"],
)
def test_it_fits_where_the_user_has_placed_it(box, conf):
    fill(box, conf)
    wide, narrow = (box.attach(columns=columns, rows=6) for columns in (240, 110))
    wide.until(lambda: "git push origin main" in wide.status)
    narrow.until(lambda: "◆ 4 " in narrow.status and "● 2" in narrow.status)
    assert "git" not in narrow.status


def test_a_segment_inside_a_tab_is_only_the_count(box):
    fill(box, "set -g window-status-format '#I#{E:@lookout-segment}'")
    client = box.attach()
    client.shows("5 ◆ 4 ●  6 ◆ 4 ●")


def test_a_change_neither_restarts_the_users_job_nor_runs_it_twice(box):
    job = "#(echo >> runs; echo ready; exec sleep 1000)"
    box.serve(f"set -g status-left '{job}'\nset -g status-right '{job} {job}'")
    agent = box.agent("api", "busy")
    box.lookout("start")
    client = box.attach()
    client.shows("● 1 ready ready")
    box.tmux("select-pane", "-d", "-t", agent.pane)
    runs = (box.home / "runs").read_text()
    for _ in range(3):
        agent.wait()
        client.shows("◆ 1 waiting  api")
        agent.set("busy")
        client.shows("● 1 ready")
    assert (box.home / "runs").read_text() == runs
    assert box.tmux("list-panes", "-s", "-F", "#{pane_input_off}").split() == ["0", "1"]


def test_labels_are_legible_on_a_faint_border_and_colours_are_the_palettes(box):
    box.serve(CROWDED).agent("api", "waiting", where=SPLIT)
    box.agent("web", "idle", where=SPLIT)
    box.lookout("start")
    client = box.attach()
    client.shows("○ idle  web")
    client.shows("◆ 1 waiting")
    for text in ("api · <1m", "web · <1m", "○ idle"):
        row = next(y for y, line in enumerate(client.lines) if text in line)
        for found in (cell(client, text, row), cell(client, "<1m", row)):
            assert (found.fg, found.bg) == ("default", "default")
    count = cell(client, "◆ 1")
    assert (count.fg, count.bg) == ("black", "brown")


def test_a_mark_sits_inside_the_tab_and_leaves_its_end_as_it_was(box):
    box.serve(CROWDED).agent("api", "waiting")
    box.agent("web", "busy")
    box.lookout("start")
    client = box.attach()
    client.shows("1 agent ◆\ue0b6  2 agent ●\ue0b6")
    tab = cell(client, "1 agent")
    assert cell(client, "●").bg == cell(client, "\ue0b6").bg == tab.bg
    assert cell(client, "◆").bg == "brown"


@pytest.mark.parametrize("conf", ["", "set -g pane-border-format '#P: #T'"])
def test_a_title_that_repeats_the_name_is_left_out(box, conf):
    agent = box.serve(conf).agent("fix [the] *", "idle", where=SPLIT)
    box.tmux("select-pane", "-t", "%0", "-T", "a shell")
    box.tmux("select-pane", "-t", agent.pane, "-T", "✳ fix [the] *")
    box.lookout("start")
    client = box.attach()
    client.shows("idle  fix [the] * · <1m  1")
    client.shows("a shell")
    assert client.text.count("fix [the]") == 1
    box.tmux("select-pane", "-t", agent.pane, "-T", "my own title")
    client.shows("my own title")

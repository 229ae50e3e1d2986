"""The keys and the click: what they do, and how they are bound."""

import re
import subprocess

import pytest

from rig import until
from tmux_lookout.tmux.server import is_at_least

OTHER_SESSION = ("new-session", "-d", "-s", "other")


def lands(tmux, client, key, pane):
    client.press(key)
    client.until(lambda: tmux.pane_of(client) == pane)


def waiters(tmux, client, *places):
    """Agents that wait, the first for longest."""
    agents = [tmux.agent(f"a{n}", None, **place) for n, place in enumerate(places)]
    for number, agent in enumerate(agents):
        agent.wait(ago=100 - number)
    client.shows(f"◆ {len(agents)} waiting  a0")
    return agents


def test_next_goes_round_the_queue_and_back_returns(client, tmux):
    done, menu = tmux.agent("done", "busy"), tmux.agent("menu", None)
    client.shows("● 1")
    first, second = waiters(tmux, client, {"where": OTHER_SESSION}, {})
    menu.set("waiting", "dialog open", ago=500)
    done.set("idle")
    client.shows("◆ 3 waiting  a0")
    client.shows("✓ 1")
    for agent in (first, second, menu, done, first):
        lands(tmux, client, "A", agent.pane)
    lands(tmux, client, "G", "%0")


def test_next_goes_onward_when_the_last_one_has_left_the_queue(client, tmux):
    first, second, third = waiters(tmux, client, {}, {}, {})
    lands(tmux, client, "A", first.pane)
    lands(tmux, client, "A", second.pane)
    second.set("busy")
    client.shows("◆ 2")
    lands(tmux, client, "A", third.pane)
    lands(tmux, client, "G", "%0")


def test_a_new_round_starts_at_the_head(client, tmux):
    first, second, _ = waiters(tmux, client, {}, {}, {})
    lands(tmux, client, "A", first.pane)
    lands(tmux, client, "2", second.pane)
    lands(tmux, client, "A", first.pane)
    lands(tmux, client, "G", second.pane)


def test_a_round_ends_when_the_queue_runs_empty(client, tmux):
    (first,) = waiters(tmux, client, {})
    lands(tmux, client, "A", first.pane)
    first.set("busy")
    client.loses("◆")
    (second,) = waiters(tmux, client, {})
    lands(tmux, client, "A", second.pane)
    lands(tmux, client, "G", first.pane)


def test_only_the_client_that_pressed_moves(client, tmux):
    (agent,) = waiters(tmux, client, {"where": OTHER_SESSION})
    tmux.tmux("new-session", "-d", "-t", "main", "-s", "twin")
    presser = tmux.attach("twin")
    client.type("x")
    lands(tmux, presser, "A", agent.pane)
    assert tmux.pane_of(client) == "%0"
    client.type("x")
    lands(tmux, presser, "G", "%0")
    assert sorted(tmux.tmux("list-clients", "-F", "#S").split()) == ["main", "twin"]


def test_zoom_and_copy_mode(client, tmux):
    (agent,) = waiters(tmux, client, {"where": ("split-window", "-d", "-t", "%0")})
    tmux.tmux("copy-mode", "-t", agent.pane, ";", "copy-mode", "-t", "%0")
    tmux.tmux("resize-pane", "-Z", "-t", "%0")
    lands(tmux, client, "A", agent.pane)
    assert tmux.format("#{window_zoomed_flag}#{pane_in_mode}", agent.pane) == "10"


def test_a_pane_that_has_just_died_is_skipped(client, tmux):
    first, second = waiters(tmux, client, {}, {})
    tmux.watcher().suspend()
    tmux.tmux("kill-pane", "-t", first.pane)
    lands(tmux, client, "A", second.pane)


def test_it_says_when_there_is_nowhere_to_go(client, tmux):
    for key, said in [("A", "nobody waits"), ("G", "nowhere to go back"), ("W", "no agents")]:
        client.press(key)
        client.shows(said)
    (agent,) = waiters(tmux, client, {})
    lands(tmux, client, "A", agent.pane)
    client.press("A")
    client.shows("nobody else waits")


def test_a_job_opens_in_the_same_window_each_time(client, tmux):
    (tmux.bin / "claude").write_text('#!/bin/sh\necho "[$*] in [$CLAUDE_CONFIG_DIR]"\nsleep 1000\n')
    (tmux.bin / "claude").chmod(0o755)
    folder = tmux.home / ".claude-work"
    job = {"where": None, "kind": "bg", "jobId": "0f421fa5", "config_dir": folder}
    waiters(tmux, client, job)
    client.press("A")
    client.shows(f"[attach 0f421fa5] in [{folder}]")
    pane = tmux.pane_of(client)
    client.shows("◆ permission  a0")
    lands(tmux, client, "G", "%0")
    lands(tmux, client, "A", pane)
    assert tmux.format("#{session_windows}") == "2"


def test_a_click_on_the_segment_jumps_and_one_on_a_tab_still_selects(client, tmux):
    if not is_at_least(tmux.format("#{version}"), "3.4"):
        pytest.skip("clicks need tmux 3.4")
    tmux.tmux("set", "-g", "mouse", "on")
    (agent,) = waiters(tmux, client, {})
    for word, pane in [("◆ 1", agent.pane), ("0:sh", "%0")]:
        spot = f"0;{client.status.index(word) + 1};40"
        # A second click straight after the first would count as a double one.
        client.until(
            lambda spot=spot, pane=pane: (
                tmux.pane_of(client) == pane or client.type(f"\x1b[<{spot}M\x1b[<{spot}m")
            )
        )


def test_the_picker_lists_the_queue_and_one_key_goes_there(client, tmux):
    tmux.agent("#(>ran) #[bg=red]%Y", "busy")
    _, second = waiters(tmux, client, {}, {"where": OTHER_SESSION})
    client.press("W")
    client.shows("Board")
    rows = [line for line in client.lines[:-1] if "main:" in line or "other:" in line]
    for row, expected in zip(rows, ["a0", "other:0.0  a1", "#(>ran) #[bg=red]%Y"], strict=True):
        assert expected in row
    client.type("2")
    client.until(lambda: tmux.pane_of(client) == second.pane)
    lands(tmux, client, "G", "%0")


@pytest.mark.parametrize(("columns", "rows"), [(24, 8), (60, 12), (130, 30), (200, 50)])
def test_the_picker_fits_any_terminal(tmux, columns, rows):
    for number in range(35):
        tmux.agent(
            f"agent-{number}-" + "長" * 60, "busy", where=None, kind="bg", jobId=f"j{number}"
        )
    tmux.lookout("start")
    client = tmux.attach(columns=columns, rows=rows)
    client.press("W")
    client.shows("(1)")
    client.shows("Board (")
    assert ">" not in "".join(client.lines[:-1])


def test_snooze_takes_a_wait_out_of_the_queue_until_it_changes(client, tmux):
    first, second = waiters(tmux, client, {}, {})
    tmux.lookout("snooze", "a0")
    client.shows("◆ 2 waiting  a1")
    lands(tmux, client, "A", second.pane)
    client.press("A")
    client.shows("nobody else waits")
    assert "(snoozed)" in tmux.lookout().stdout
    first.set("busy")
    tmux.record(first.pid, group="working")
    first.wait()
    tmux.record(first.pid, group="waiting")
    lands(tmux, client, "A", first.pane)


def test_the_snooze_key_toggles(client, tmux):
    tmux.tmux("set", "-g", "@lookout-key-snooze", "Z")
    until(lambda: "lookout-snooze" in tmux.tmux("list-keys"))
    (agent,) = waiters(tmux, client, {})
    lands(tmux, client, "A", agent.pane)
    client.press("Z")
    client.shows("(snoozed)")
    client.press("Z")
    client.loses("(snoozed)")


def test_lookout_jump(client, tmux):
    first, second = waiters(tmux, client, {}, {"where": OTHER_SESSION})
    for wanted, agent in [("A1", second), (None, first), (second.fields["sessionId"][:8], second)]:
        tmux.lookout("jump", *filter(None, [wanted]))
        assert tmux.pane_of(client) == agent.pane
    lands(tmux, client, "G", "%0")


def test_lookout_jump_attaches_a_terminal_and_needs_no_watcher(tmux):
    agent = tmux.agent("api", "waiting")
    terminal = tmux.terminal("lookout", "jump")
    terminal.until(lambda: tmux.pane_of(terminal) == agent.pane)


def test_the_picker_moves_only_its_own_client_of_a_group(client, tmux):
    (agent,) = waiters(tmux, client, {})
    tmux.tmux("new-session", "-d", "-t", "main", "-s", "twin")
    other = tmux.attach("twin")
    client.press("W")
    client.shows("Board")
    if is_at_least(tmux.format("#{version}"), "3.8"):  # whose menus belong to the window
        other.shows("Board")
        drawn = len(client.output)
        other.type("1")
        client.until(lambda: b"Board" in client.output[drawn:])
    else:
        other.type("typed")
        other.shows("typed")
    client.type("1")
    client.until(lambda: tmux.pane_of(client) == agent.pane)
    assert tmux.pane_of(other) == "%0"


def test_a_client_beside_a_suspended_one_of_the_same_name(tmux):
    agent = tmux.agent("api", "busy")
    tmux.lookout("start")
    shell = tmux.terminal("sh", "-i")
    shell.type("tmux attach\n")
    shell.shows("● 1")
    shell.press("\x1a")
    shell.shows("Stopped")
    shell.type("tmux attach\n")
    shell.shows("● 1")
    agent.wait()
    shell.shows("◆ 1", timeout=5)
    shell.press("W")
    shell.shows("Board")


def test_lookout_jump_moves_a_terminal_rather_than_a_script(client, tmux):
    (agent,) = waiters(tmux, client, {"where": OTHER_SESSION})
    tmux.spawn(
        "tmux", "-C", "attach", "-t", "main", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    )
    until(lambda: "control" in tmux.tmux("list-clients", "-F", "#{client_flags}"))
    tmux.lookout("jump")
    assert f"{client.tty} {agent.pane}" in tmux.tmux("lsc", "-F", "#{client_tty} #{pane_id}")


@pytest.mark.parametrize(("columns", "rows"), [(60, 20), (80, 24), (120, 35)])
def test_the_picker_shows_each_call_and_its_colour(tmux, columns, rows):
    commands = ["git push origin main", "rm -r " + "build/" * 30 + "last"]
    for name, command in zip(["api", "payments-service"], commands, strict=True):
        agent = tmux.agent(name, None)
        agent.call("Bash", {"command": command})
        agent.wait()
    tmux.lookout("start")
    client = tmux.attach(columns=columns, rows=rows)
    until(lambda: all(record["tool"] for record in tmux.records()))
    client.press("W")
    client.shows("(b)")
    short, long = (next(x for x in client.lines if f"({key})" in x) for key in "12")
    assert "api · Bash: git push origin main" in short
    assert re.search(r"payments-service · (Bash: )?rm -r .*last +\(2\)", long)
    assert long.rindex("│") - long.index("│") >= columns - 4
    assert ">" not in short + long
    assert client.screen.buffer[client.lines.index(long)][long.index("◆")].bg == "brown"


@pytest.mark.parametrize("modal", [False, True])
def test_an_agent_in_a_floating_pane(client, tmux, modal):
    if not is_at_least(tmux.format("#{version}"), "3.8" if modal else "3.7"):
        pytest.skip("this tmux has no such panes")
    window = tmux.agent("tiled", "busy").pane
    where = ("new-pane", "-O" if modal else "-d", "-t", window)
    (agent,) = waiters(tmux, client, {"where": where})
    lands(tmux, client, "A", agent.pane)
    lands(tmux, client, "G", "%0")
    tmux.tmux("kill-pane", "-t", agent.pane)
    client.loses("◆")


def prefix_keys(box):
    rows = [line.replace(" -r ", " ").split(None, 4) for line in box.tmux("list-keys").split("\n")]
    return {row[3]: row[4] for row in rows if row[2] == "prefix"}


def our_keys(box):
    found = {key: re.search(r"E:@lookout-(\w+)", does) for key, does in prefix_keys(box).items()}
    return {key: match[1] for key, match in found.items() if match}


def test_start_binds_each_free_key_and_says_so(tmux):
    g = {} if "g" in prefix_keys(tmux) else {"g": "next"}
    said = tmux.lookout("start")
    assert our_keys(tmux) == {"A": "next", "G": "back", "W": "pick", "B": "board", **g}
    assert said.stdout.splitlines() == [
        f"lookout is running in tmux {tmux.format('#{version}')}.",
        f"After the prefix: {'A or g' if g else 'A'} next agent, G back, W picker, B board.",
    ]
    assert said.stderr == ""
    assert "bound already" not in tmux.lookout("doctor").stdout


def test_a_bound_key_is_left_alone(box):
    said = box.serve("bind g clock-mode").lookout("start").stderr
    assert said.count("\n") == 1
    assert "@lookout-key-next" in said
    assert prefix_keys(box)["g"] == "clock-mode"
    assert "use prefix A" in box.lookout("doctor").stdout


def test_stop_gives_back_exactly_the_users_keys(box):
    conf = "bind W clock-mode\nbind -r -N mine A next-window\nbind C-g copy-mode\nbind -n B detach"
    box.serve(conf + "\nset -g @lookout-key-back '^G F6'")
    client = box.attach()
    before = box.tmux("list-keys"), box.tmux("list-keys", "-N")
    assert "prefix W is bound already" in box.lookout("start").stderr
    assert our_keys(box).keys() - {"g"} == {"F6", "B"}
    box.lookout("stop")
    assert (box.tmux("list-keys"), box.tmux("list-keys", "-N")) == before
    assert b"bind-key" not in client.output


@pytest.mark.parametrize(
    ("keys", "listed"),
    [("C-g", "C-g"), ("^G", "C-g"), ("F5", "F5"), ("\\", "\\\\"), ("+,é M-,", "+ é M-,")],
)
def test_keys_follow_their_options(client, tmux, keys, listed):
    tmux.tmux("set", "-g", "@lookout-key-next", keys, ";", "set", "-g", "@lookout-key-back", "Off")
    expected = {"W": "pick", "B": "board"} | dict.fromkeys(listed.split(), "next")
    until(lambda: our_keys(tmux) == expected, explain=lambda: our_keys(tmux))
    tmux.lookout("stop")
    assert our_keys(tmux) == {}

"""The board as a user meets it: on a terminal, beside a real tmux server and client."""

import contextlib
import json
import os
import select
import threading
import time
import tty
from pathlib import Path

import pytest

from rig import until
from tmux_lookout.adapters.claude.simulator import steps
from tmux_lookout.board.footer import LASTING
from tmux_lookout.board.intent import PAUSE

DOWN, ENTER, ESCAPE = "\x1b[B", "\r", "\x1b"


def open_board(box, **size):
    board = box.terminal("lookout", "board", **size)
    board.shows("q quit")
    return board


def selects(board, name):
    board.until(lambda: any(line[0] == ">" and f" {name} " in line for line in board.lines))


def press(board, key):
    """As a key of its own, which the board tells from typing by the pause before it."""
    time.sleep(1.5 * PAUSE)  # a busy board may read the key before this one late
    board.type(key)


def confirm(board, key):
    time.sleep(0.1)  # a key within 5 ms of the one before is taken for a paste
    board.type(key)
    board.shows("Enter sends it")
    board.type(ENTER)


def write_to_pane(box, agent, data):
    Path(box.format("#{pane_tty}", agent.pane)).write_text(data)


def push(branch="main", lasts=1000):
    return steps.command(f"git push origin {branch}", "pushed", lasts, asks="Push")


@pytest.mark.parametrize("has_watcher", [True, False])
def test_it_follows_the_queue_and_the_selection_stays_on_its_agent(tmux, has_watcher):
    first, second = tmux.agent("first", "waiting"), tmux.agent("second", "busy")
    if has_watcher:
        tmux.lookout("start")
    board = open_board(tmux)
    selects(board, "first")
    second.wait(ago=600)
    first.set("busy")
    board.until(lambda: "permission  10m  second" in board.lines[2] and "first" in board.lines[4])
    selects(board, "first")
    first.leave()
    tmux.tmux("kill-pane", "-t", first.pane)
    selects(board, "second")


def test_an_age_ticks_by_itself(tmux):
    tmux.agent("api").wait(ago=56)
    open_board(tmux).shows("  1m  api")


def test_with_no_tmux_server_and_no_agents_it_says_so(box):
    board = open_board(box)
    board.shows("No agents.")
    box.agent("outside", "waiting", where=None)
    board.shows("No preview")
    board.type(ENTER)
    board.shows("outside: no tmux server runs")


@pytest.mark.parametrize("key", ["q", ESCAPE, "\x03"])
def test_it_leaves(tmux, key):
    board = open_board(tmux)
    board.type(key)
    assert board.process.wait(10) == 0


def test_with_no_terminal_it_says_what_to_use(box):
    done = box.lookout("board", check=False)
    assert done.returncode == 1
    assert "lookout list" in done.stderr


def test_the_filter_narrows_as_you_type_and_its_letters_are_no_commands(tmux):
    for name in ("api", "query-any", "web"):
        tmux.agent(name)
    board = open_board(tmux)
    board.shows("web")
    board.type("/QUERY")
    board.until(lambda: "web" not in board.text and "api" not in board.text)
    selects(board, "query-any")
    board.type("zz")
    board.shows("No agent matches")
    board.type("\x7f\x7f")
    selects(board, "query-any")
    board.type(ESCAPE)
    board.shows("web")
    selects(board, "query-any")


def test_tab_and_the_mouse_select(tmux):
    for name, status in (("one", "waiting"), ("two", "waiting"), ("three", "busy")):
        tmux.agent(name, status)
    board = open_board(tmux)
    selects(board, "one")
    for name in ("two", "one"):
        board.type("\t")
        selects(board, name)
    board.type("\x1b[<0;30;7M\x1b[<0;30;7m")
    selects(board, "three")
    board.type("\x1b[<64;30;5M")
    selects(board, "two")


def test_the_preview_is_live_and_in_colour(tmux):
    agent = tmux.agent("api")
    board = open_board(tmux)
    selects(board, "api")
    for word in ("before", "after"):
        write_to_pane(tmux, agent, f"\x1b[31m{word}\x1b[m\n")
        board.shows(word)
    y, line = next((y, line) for y, line in enumerate(board.lines) if "after" in line)
    assert board.screen.buffer[y][line.index("after")].fg == "red"


def test_it_asks_and_draws_nothing_while_nothing_changes(tmux):
    agent = tmux.agent("api")
    agent.set("idle", ago=7200)
    write_to_pane(tmux, agent, f"old news\n{'─' * 160}\n❯\n{'─' * 160}\n")
    os.utime(tmux.format("#{pane_tty}", agent.pane), (0, 0))
    tmux.lookout("start")
    tmux.tmux("set-hook", "-g", "after-capture-pane", "set -ga @captures x")
    board = open_board(tmux)
    board.shows("old news")
    drawn, captures = len(board.output), tmux.format("#{@captures}")
    time.sleep(2.5)
    assert tmux.format("#{@captures}") == captures != ""
    assert len(board.output) == drawn
    write_to_pane(tmux, agent, "fresh news\n")
    board.shows("fresh news")


def test_names_and_screens_stay_text(tmux):
    agent = tmux.agent("[b]x[/] \x1b]0;owned\x07", "waiting", cwd="/[red]y")
    write_to_pane(tmux, agent, "[link=z]\x1b]8;;http://localhost/\x1b\\words\x1b]8;;\x1b\\\n")
    board = open_board(tmux)
    board.shows("[link=z]words")
    assert "[b]x[/]  ]0;owned" in board.lines[2]
    assert "[b]x[/]  ]0;owned" in board.lines[1]
    assert "/[red]y" in board.lines[3]
    assert b"\x1b]0;owned" not in board.output
    assert b"localhost" not in board.output


def test_the_pickers_popup_jumps_and_closes(tmux, client):
    tmux.agent("one", "waiting")
    two = tmux.agent("two", "waiting")
    client.shows("◆ 2")
    client.press("W")
    client.shows("Board")
    client.type("b")
    client.shows("q quit")
    client.type(DOWN + ENTER)
    client.until(lambda: tmux.pane_of(client) == two.pane)
    client.loses("q quit")


def reader(tmux):
    """A waiting agent, and a function that gives the keys that have reached its pane."""
    agent = tmux.agent("api", "waiting")
    terminal = os.open(tmux.format("#{pane_tty}", agent.pane), os.O_RDONLY | os.O_NOCTTY)
    tty.setraw(terminal)
    keys = bytearray()

    def arrived():
        while select.select([terminal], [], [], 0)[0]:
            keys.extend(os.read(terminal, 1024))
        return keys.decode()

    return agent, arrived


@contextlib.contextmanager
def held(client, key):
    """From a thread, so that a slow check leaves no gap between the repeats."""
    is_up = threading.Event()

    def repeat():
        client.type(key)
        is_up.wait(0.25)
        while not is_up.wait(0.03):
            client.type(key)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        is_up.set()
        thread.join()


@pytest.mark.parametrize("where", ["key", "popup", "sidebar"])
def test_a_held_enter_jumps_at_once_and_does_not_reach_the_agent(tmux, client, where):
    agent, arrived = reader(tmux)
    client.shows("◆ 1")
    write_to_pane(tmux, agent, "previewed")
    tmux.tmux("bind", "X", "display-popup", "-E", "-h", "90%", "lookout board --popup")
    tmux.tmux("bind", "Y", "split-window", "-hl", "60", "lookout", "board")
    client.press({"key": "B", "popup": "X", "sidebar": "Y"}[where])
    client.shows("previewed")
    with held(client, ENTER):
        client.until(lambda: tmux.pane_of(client) == agent.pane)
        time.sleep(2 * PAUSE)
    client.until(lambda: tmux.tmux("list-clients", "-F", "#{client_key_table}") == "root")
    client.type("x")
    assert until(arrived) == "x"


def test_a_board_that_a_shell_started_quits_at_once(tmux, client):
    tmux.agent("api", "waiting")
    tmux.tmux("new-window", "sh", "-i")
    client.type("lookout board\r")
    client.shows("s snooze")
    client.type("q")
    client.loses("q quit")
    assert b"Leaving" not in client.output


def test_a_sidebar_jumps_and_stays(tmux, client):
    agent = tmux.agent("api", "waiting")
    sidebar = tmux.tmux("split-window", "-hl", "40", "-PF", "#{pane_id}", "lookout", "board")
    client.shows("s snooze")
    client.type(ENTER)
    client.until(lambda: tmux.pane_of(client) == agent.pane)
    tmux.tmux("send-keys", "-t", sidebar, "Home", "s")
    until(lambda: "snoozed" in tmux.tmux("capture-pane", "-p", "-t", sidebar))


def test_with_no_client_a_jump_attaches_the_boards_terminal(tmux):
    agent = tmux.agent("api", "waiting")
    board = open_board(tmux)
    selects(board, "api")
    board.type(ENTER)
    board.until(lambda: tmux.pane_of(board) == agent.pane)


def test_snooze_and_wake(tmux, client):
    tmux.agent("api", "waiting")
    client.shows("◆ 1")
    board = open_board(tmux)
    selects(board, "api")
    board.type("s")
    board.shows("◆ snoozed")
    client.until(lambda: "api" not in client.status)
    board.type("s")
    client.until(lambda: "api" in client.status)


def test_a_themes_icons_and_colours_are_used(tmux):
    tmux.tmux("source-file", Path(__file__).parents[2] / "tmux/themes/ascii.conf")
    tmux.agent("api", "waiting")
    tmux.tmux("set", "-g", "@lookout-style-waiting", "fg=brightred,bg=colour16,bold")
    board = open_board(tmux)
    board.shows("? permission")
    cell = board.screen.buffer[2][board.lines[2].index("?")]
    assert (cell.fg, cell.bg, cell.bold) == ("brightred", "000000", True)


def test_it_follows_the_terminals_size(tmux, client):
    tmux.agent("api", "waiting", cwd="/srv/api")
    pane = tmux.tmux("split-window", "-hl", "120", "-PF", "#{pane_id}", "lookout", "board")
    client.until(lambda: "1 waiting" in client.lines[0])
    tmux.tmux("resize-pane", "-t", pane, "-x", "40")
    client.until(lambda: "1 waiting" not in client.lines[0])
    client.shows("q quit")


@pytest.mark.parametrize(
    ("key", "step", "outcome"),
    [
        ("y", push(lasts=0), "pushed"),
        ("n", push(), "Interrupted"),
        ("2", steps.question("Kind", "Which one?", (("Red", "a"), ("Blue", "b")), 0), "└ Blue"),
    ],
    ids=["allow", "deny", "choose"],
)
def test_answers(tmux, client, asker, key, step, outcome):
    agent = asker("api", step)
    board = open_board(tmux)
    board.shows("n deny")
    confirm(board, key)
    board.shows("api: answered")
    until(lambda: outcome in tmux.tmux("capture-pane", "-p", "-t", agent.pane))


def test_it_answers_in_a_popup_over_the_agents_own_pane(tmux, client, asker):
    agent = asker("api", push())
    client.shows("◆ 1")
    client.press("A")
    client.until(lambda: tmux.pane_of(client) == agent.pane)
    client.press("W")
    client.shows("Board")
    client.type("b")
    client.shows("y allow")
    confirm(client, "y")
    client.shows("api: answered")


def test_a_proposal_ends_with_its_dialog(tmux, client, asker):
    agent = asker("api", push("one", lasts=0.2), push("two"))
    board = open_board(tmux)
    board.shows("y allow")
    board.type("y")
    board.shows('Allow once: "Yes"?')
    tmux.tmux("send-keys", "-t", agent.pane, "1")
    board.until(lambda: "origin two" in board.text and "has changed" in board.text)
    press(board, ENTER)
    board.until(lambda: tmux.pane_of(client) == agent.pane)
    assert tmux.record(agent.pid)["dialog"]["text"] == "git push origin two"


@pytest.mark.parametrize(
    "other", ["x", ESCAPE, DOWN, "\x1b[200~y\r\x1b[201~", "\x1b[<64;30;5M", "\x1b[O"], ids=repr
)
def test_anything_but_enter_withdraws_a_proposal(tmux, client, asker, other):
    agent = asker("api", push())
    board = open_board(tmux)
    board.shows("y allow")
    board.type("2")
    board.shows(LASTING)
    board.type(other)
    board.loses("Enter sends it")
    press(board, ENTER)
    board.until(lambda: tmux.pane_of(client) == agent.pane)
    assert tmux.record(agent.pid)["state"] == "awaiting_permission"


@pytest.mark.parametrize(
    ("option", "name", "key"),
    [("prefix", "C-n", "\x0e"), ("prefix2", "`", "`"), ("prefix", "C-Space", "\0")],
)
def test_the_key_after_the_users_prefix_proposes_nothing(tmux, client, asker, option, name, key):
    tmux.tmux("set", "-g", option, name)
    asker("api", push())
    board = open_board(tmux)
    board.shows("y allow")
    board.type(key)
    press(board, "2")
    press(board, ENTER)
    board.shows("Leaving")
    assert LASTING.encode() not in board.output


def test_keys_from_before_the_first_frame_propose_nothing(tmux, client, asker):
    agent = asker("api", push())
    board = tmux.terminal("lookout", "board")
    board.type("y")
    board.shows("git push origin main")
    press(board, ENTER)
    board.until(lambda: tmux.pane_of(client) == agent.pane)
    assert b"sends it" not in board.output


def test_a_long_command_can_be_allowed_once_all_of_it_has_been_in_view(tmux, client, asker):
    words = [f"w{n:03}" for n in range(150)]
    asker("api", steps.command(" ".join(words), "", asks="Say it"))
    board = open_board(tmux, columns=40, rows=16)
    board.shows("n deny")
    assert "y allow" not in board.text
    board.type("y")
    board.shows("api: not answered")
    time.sleep(PAUSE)
    while "more: Space" in board.text:
        page = board.text
        board.type(" ")
        board.until(lambda page=page: board.text != page)
    board.shows("y allow")
    assert all(word.encode() in board.output for word in words)
    confirm(board, "y")
    board.shows("api: answered")


def test_a_secret_is_shown_on_the_board_alone_and_can_be_allowed_there(tmux, client, asker):
    agent = asker("api", steps.command("TOKEN=hunter2 run", "", 1000, asks="Run"))
    board = open_board(tmux, columns=80, rows=12)
    board.until(lambda: " TOKEN=hunter2 run" in board.text and "y allow" in board.text)
    dialog = tmux.record(agent.pid)["dialog"]
    assert (dialog["text"], dialog["complete"]) == ("TOKEN=[masked] run", False)
    refused = tmux.lookout("answer", "api", "--dialog", dialog["id"], "--allow", check=False)
    assert "masked" in refused.stderr
    confirm(board, "y")
    board.shows('api: answered "Yes" to Bash: TOKEN=[masked] run')


def test_a_refusal_is_shown_with_its_reason(tmux, client, asker):
    agent = asker("api", push())
    until(lambda: tmux.record(agent.pid)["dialog"])  # or the board would look again meanwhile
    board = open_board(tmux)
    board.shows("y allow")
    board.type("y")
    board.shows("Enter sends it")
    tmux.tmux("copy-mode", "-t", agent.pane)
    board.type(ENTER)
    board.shows("api: its pane is in copy mode")


def prompts(agent):
    rows = map(json.loads, agent.transcript.read_text().splitlines())
    return [row["message"]["content"] for row in rows if row["type"] == "user"][1:]


def test_a_reply_is_only_text_and_the_selection_moves_on(tmux, client, asker):
    first, second = asker("one"), asker("two")
    for name in ("one", "two"):
        tmux.lookout("mark", name, "--unread")
    board = open_board(tmux)
    board.shows("r reply")
    selects(board, "one")
    board.type("rqy j/ms1x\x7f\n\x1b[200~y\rq\x07\x1b[201~!")
    board.shows("q !")
    board.type(ENTER)
    selects(board, "two")
    assert until(lambda: prompts(first)) == ["qy j/ms1\ny\nq !"]
    board.shows("m mark read")
    board.type("m")
    tmux.record(second.pid, group="idle")
    board.shows("m mark unread")
    press(board, "m")
    tmux.record(second.pid, group="done")


def test_a_refused_reply_is_kept_even_when_the_board_is_left(tmux, client, asker):
    agent = asker("api")
    board = open_board(tmux)
    board.shows("r reply")
    tmux.tmux("copy-mode", "-t", agent.pane)
    board.type("rmy words\r")
    board.shows("api: its pane is in copy mode")
    board.type(ESCAPE)
    board.loses("my words")
    board.type("r too")
    board.shows("my words too")
    board.type("\x03")
    assert board.process.wait(10) == 0
    assert tmux.tmux("list-buffers", "-F", "#{buffer_sample}") == "my words too"
    assert not prompts(agent)


@pytest.mark.parametrize(
    ("step", "proposal", "outcome"),
    [
        (push(), 'Deny and say: "try 2"?', "Interrupted · No, try 2"),
        (steps.question("Kind", "Which?", (("Red", "a"),), 0), 'Answer: "try 2"?', "└ try 2"),
    ],
    ids=["reason", "own answer"],
)
def test_text_for_a_dialog_is_proposed_first(tmux, client, asker, step, proposal, outcome):
    agent = asker("api", step)
    board = open_board(tmux)
    board.shows("n deny")
    board.type("rtry 2\r")
    board.shows(proposal)
    assert tmux.record(agent.pid)["group"] == "waiting"
    board.type(ENTER)
    until(lambda: outcome in tmux.tmux("capture-pane", "-p", "-t", agent.pane))


def test_the_pane_is_a_key_away_and_the_request_is_not_shown_twice(tmux, asker):
    asker("api", push())
    board = open_board(tmux)
    board.shows("y allow")
    assert board.text.count("git push origin main") == 1
    assert "Do you want to proceed?" not in board.text
    board.type("p")
    board.shows("Do you want to proceed?")


def test_five_hundred_agents(tmux, client):
    agents = [tmux.agent(f"agent-{n}", where=None) for n in range(500)]
    board = open_board(tmux)
    board.shows("500 idle", timeout=60)
    board.type("G")
    board.shows("500/500")
    agents[250].wait()
    board.shows("1 waiting")
    board.type("g")
    selects(board, "agent-250")

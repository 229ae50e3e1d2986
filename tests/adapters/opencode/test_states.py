"""States that the recordings lack, and what is read for them."""

import os
import sqlite3

import pytest

from tests.adapters.opencode.replay import DATA
from tests.adapters.opencode.screens import BUSY, barred, box, permission
from tmux_lookout.adapters.base import View
from tmux_lookout.adapters.opencode.adapter import is_agent


@pytest.fixture
def agent(home):
    started = home.start()
    home.session("a")
    return started


def test_a_reworded_dialog_is_still_a_wait_until_the_box_is_back(home, agent):
    agent.ask("a", home.call("webfetch", url="https://example.com"))
    reworded = barred("", "May I?", "")
    status = agent.observe(screen=reworded).status
    assert (status.state, status.call.summary) == ("awaiting_permission", "https://example.com")
    home.now += 5
    for screen in (BUSY, reworded):
        assert agent.observe(screen=screen).status.state == "executing_tool"


def test_with_auto_the_log_tells_of_no_wait(home):
    agent = home.start("--auto")
    home.session("a")
    agent.ask("a", home.call("bash", command="ls"))
    assert agent.observe().status.state == "generating"


def test_the_text_of_a_menu_is_not_taken_for_the_command_under_it(home, agent):
    agent.ask("a", home.call("bash", command="touch one two"))
    covered = permission("$ touch    Switch model", above=f"{'Commands':>22}{'esc':>44}\n\n")
    status = agent.observe(screen=covered).status
    assert (status.state, status.call, status.dialog) == ("awaiting_permission", None, None)


def test_a_dialog_in_the_conversation_is_none(home, agent):
    agent.ask("a", home.call("read", filePath="notes.md"))
    assert agent.observe(screen=f"{permission('$ ls')}\n{BUSY}").status.state == "executing_tool"


def test_a_turn_that_ends_with_no_row_is_over_once_the_screen_says_so(home, agent):
    agent.prompt("a")
    assert not agent.observe().wants_screen
    home.now += 2
    assert agent.observe(screen=BUSY).status.state == "generating"
    for screen in (box(), None):
        observed = agent.observe(screen=screen)
        assert (observed.status.state, observed.status.finished_at) == ("idle_repl", 0)
        assert not observed.wants_screen


def test_a_queued_prompt_keeps_it_working(home, agent):
    first = agent.prompt("a")
    home.message("a", role="user")
    home.message("a", is_over=True, finish="stop", parentID=first)
    assert agent.observe().status.state == "generating"


def test_what_a_subagent_does_is_progress(home, agent):
    agent.prompt("a")
    home.message("a", home.call("task", {"sessionId": "child"}, description="Check"))
    home.now += 500
    home.message("child")
    assert agent.observe().status.progress_at == pytest.approx(home.now)


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("APIError", {"statusCode": 503, "message": "No"}, "server"),
        ("APIError", {"statusCode": 400, "message": "Your credit balance is too low"}, "billing"),
        ("UnknownError", {"message": "Unable to connect"}, "connection"),
        ("ContextOverflowError", {}, "too_long"),
        ("UnknownError", {"message": "The user dismissed this question"}, None),
    ],
)
def test_a_failure_has_its_cause(home, agent, name, data, reason):
    agent.prompt("a")
    home.message("a", is_over=True, error={"name": name, "data": data})
    assert agent.observe().status.reason == reason


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE message SET data = '[1'",
        "UPDATE message SET data = NULL",
        "UPDATE message SET time_updated = 'soon'",
        "UPDATE session SET title = 5",
        "DROP TABLE part",
    ],
)
def test_rows_of_unknown_shape_leave_the_screen_to_tell(home, agent, damage):
    agent.ask("a", home.call("bash", command="ls"))
    home.database.execute(damage)
    with home.log.open("ab") as log:
        log.write(
            b"\xff\ntimestamp=never level=INFO run=x message=loop session.id=a step=0\ntimest"
        )
    assert agent.observe(screen=permission("$ ls")).status.call.summary == "ls"


def test_a_closed_database_gets_no_file_beside_it(home, agent):
    agent.finish("a", "Done")
    home.database.close()
    assert agent.observe().session_id is None
    (home.path / DATA / "opencode.db-shm").write_bytes(b"left over")
    assert agent.observe().session_id is None
    assert sorted(os.listdir(home.path / DATA)) == ["log", "opencode.db", "opencode.db-shm"]


def test_only_three_tables_are_read_and_only_after_a_commit(home, agent, monkeypatch):
    tables, connect = [], sqlite3.connect

    def note(action, table, *rest):
        tables.extend([table] * (action == sqlite3.SQLITE_READ))
        return sqlite3.SQLITE_OK

    def noting(*arguments, **options):
        (connection := connect(*arguments, **options)).set_authorizer(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", noting)
    agent.finish("a", "Done")
    agent.observe()
    assert set(tables) == {"session", "message", "part"}
    tables.clear()
    assert agent.observe().status.last_words == "Done"
    assert not tables


def test_the_log_lines_of_another_instance_do_not_concern_it(home, agent):
    other = home.start()
    agent.observe()
    other.prompt("b")
    assert not agent.session.reads(str(home.log))
    agent.prompt("a")
    assert agent.session.reads(str(home.log))


@pytest.mark.parametrize(
    ("title", "is_alternate", "has_crashed"),
    [("me@host", True, True), ("me@host", False, False), ("", True, False), (None, False, False)],
)
def test_a_kill_shows_even_if_the_shell_sets_the_title(
    home, agent, title, is_alternate, has_crashed
):
    agent.observe()
    view = View(is_alive=False, title=title, on_alternate_screen=is_alternate)
    assert bool(agent.session.observe(view, home.now)) == has_crashed


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("opencode ~/work --agent run", True),
        ("opencode attach http://localhost:4096", True),
        ("opencode --log-level INFO serve", False),
        ("opencode run hello", False),
        ("opencode --version", False),
        ("/bin/sh /usr/bin/opencode", False),
    ],
)
def test_subcommands_and_wrappers_are_no_agents(agent, command, expected):
    agent.process.facts["command"] = command.split()
    assert is_agent(agent.process) == expected

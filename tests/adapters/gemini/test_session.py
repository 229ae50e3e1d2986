"""States over time, and with no chat file."""

import json

import pytest

from tests.adapters.gemini.world import ASKING, READY, START, WORKING, iso, screen
from tmux_lookout.adapters.base import Screen, View

A = "aaaaaaaa-0000"
CALL = {"id": "1", "name": "run_shell_command", "args": {"command": "touch x.txt"}}


@pytest.fixture
def linked(world):
    session = world.session(world.start(0))
    world.open(A, 2)
    world.prompt(A, 50, "Go")
    return session


@pytest.mark.parametrize(
    ("name", "title", "state", "detail"),
    [
        ("finished", READY, "idle_repl", "Hello. What shall I do next?"),
        ("idle-fresh", READY, "idle_repl", None),
        ("interrupted", READY, "idle_repl", None),
        ("denied", READY, "idle_repl", None),
        ("shell-mode", READY, "idle_repl", None),
        ("api-error", READY, "failed", "other"),
        ("model-error-stopped", READY, "failed", "other"),
        ("generating", WORKING, "generating", None),
        ("tool-silent", "⏲  Working… (work)", "executing_tool", "run_shell_command"),
        ("tool-quiet-false-wait", ASKING, "executing_tool", "run_shell_command"),
        ("edit-approval", ASKING, "awaiting_permission", "write_file"),
        ("fetch", ASKING, "awaiting_permission", "web_fetch"),
        ("top-cut", ASKING, "awaiting_permission", "run_shell_command"),
        ("question-small", ASKING, "awaiting_user_question", "ask_user"),
        ("trust-small", READY, "awaiting_trust", None),
        ("sign-in", READY, "awaiting_dialog", "start-up"),
        ("model-error-dialog", WORKING, "awaiting_dialog", "model"),
    ],
)
@pytest.mark.parametrize("sets_title", [True, False])
def test_the_screen_alone_gives_the_state(world, name, title, state, detail, sets_title):
    observed = world.observe(world.start(0), 100, title if sets_title else "host", screen(name))
    status = observed.status
    assert (status.state, observed.session_id, status.progress_at) == (state, None, None)
    assert (status.reason or status.last_words or (status.call and status.call.tool)) == detail


@pytest.mark.parametrize(("name", "is_done"), [("finished", True), ("interrupted", False)])
def test_with_no_file_a_turn_ends_once_the_screen_tells_how(world, name, is_done):
    session = world.session(world.start(0))
    world.observe(session, 100, WORKING, screen("generating"))
    assert world.observe(session, 101, READY, screen("generating")).status.state == "generating"
    world.observe(session, 101.1, READY, screen(name))
    observed = world.observe(session, 200)
    assert observed.status.finished_at == (START + 101.1) * is_done
    assert not observed.wants_screen


def test_the_title_begins_a_wait_at_once_and_a_reworded_screen_does_not_end_it(world, linked):
    assert world.observe(linked, 51, WORKING, screen("generating")).expects_screen
    world.reply(A, 52, "", toolCalls=[CALL])
    status = world.observe(linked, 53, ASKING, screen("generating")).status
    assert (status.state, status.call.summary) == ("awaiting_permission", "touch x.txt")
    for at in (60, 70):
        later = world.observe(linked, at, ASKING, screen("generating")._replace(text="May I?"))
        assert (later.status.state, later.status.since) == ("awaiting_permission", START + 53)


def test_a_dialog_whose_call_has_its_result_is_not_read_again(world, linked):
    world.reply(A, 52, "", toolCalls=[CALL])
    assert world.observe(linked, 53, ASKING, screen("command-approval")).status.dialog
    world.reply(A, 52, "", toolCalls=[CALL | {"status": "success"}])
    assert not world.observe(linked, 54, ASKING, screen("command-approval")).status.dialog


def test_the_screen_makes_up_for_titles_that_were_lost_in_a_resize(world, linked):
    def states(at, title, name):
        return [world.observe(linked, t, title, screen(name)).status.state for t in (at, at + 2)]

    assert states(51, WORKING, "generating") == ["generating"] * 2
    world.reply(A, 55, "", toolCalls=[CALL])
    assert states(56, WORKING, "command-approval") == ["executing_tool", "awaiting_permission"]
    assert states(60, ASKING, "command-approval") == ["awaiting_permission"] * 2
    assert states(70, ASKING, "tool-running") == ["awaiting_permission", "executing_tool"]
    world.reply(A, 80, "Done.")
    assert states(81, ASKING, "finished") == ["idle_repl"] * 2


def test_a_message_whose_calls_are_still_to_come_is_no_end_of_a_turn(world, linked):
    world.observe(linked, 50.2)
    world.reply(A, 51, "I will run it.")
    assert not world.observe(linked, 51.01).status.finished_at
    assert world.observe(linked, 52).status.finished_at == START + 51


def test_trust_is_asked_below_an_old_command_but_not_in_a_menu(world):
    text, columns = screen("trust")
    greeting = " ▝▜▄     Gemini CLI v0.72.0"
    for above, state in (
        (f" > /quit\n{greeting}", "awaiting_trust"),
        (" > /permissions", "idle_repl"),
    ):
        shown = Screen(f"{above}\n{text[text.index(' ╭') :]}", columns)
        assert world.observe(world.start(0), 100, READY, shown).status.state == state


def test_the_title_of_a_killed_agent_is_not_that_of_the_next(world):
    session = world.session(world.start(0))
    assert world.observe(session, 1, ASKING, screen("killed")).status.state == "starting"
    world.open(A, 2)  # the news of its own title may come later
    assert world.observe(session, 3, ASKING).status.state == "starting"
    assert world.observe(session, 4, ASKING, screen("idle-fresh")).status.state == "idle_repl"


@pytest.mark.parametrize(("title", "is_crash"), [(READY, True), ("", False), (None, False)])
def test_it_has_crashed_only_if_it_left_its_title(world, linked, title, is_crash):
    world.observe(linked, 60)
    assert bool(linked.observe(View(is_alive=False, title=title), START + 61)) == is_crash


def test_a_subagents_file_is_progress(world, linked):
    world.reply(A, 52, "", toolCalls=[{"id": "1", "name": "invoke_agent", "args": {}}])
    assert world.observe(linked, 900, WORKING).status.progress_at == START + 52
    world.write("bbbbbbbb", 800, {})
    (folder := world.path(A).with_name(A)).mkdir()
    world.path("bbbbbbbb").rename(folder / "b.jsonl")
    assert world.observe(linked, 901, WORKING).status.progress_at == START + 800


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("error", '[API Error: {"error":{"code":429,"message":"Slow down"}}]', "rate_limit"),
        ("error", "[API Error: API key not valid. (Status: INVALID_ARGUMENT)]", "auth"),
        ("error", '[API Error: {"error":{"code":503,"status":"UNAVAILABLE"}}]', "overloaded"),
        ("error", '[API Error: {"error":{"code":500}}]', "server"),
        ("error", "[API Error: exception TypeError: fetch failed sending request]", "connection"),
        ("info", "Sending this message (9 tokens) might exceed the context window", "too_long"),
    ],
)
def test_a_failure_has_its_reason(world, linked, kind, text, reason):
    world.message(A, 51, kind, text)
    status = world.observe(linked, 60).status
    assert (status.state, status.reason, status.since) == ("failed", reason, START + 51)


def test_neither_a_commands_error_nor_compressing_is_the_end_of_a_turn(world, linked):
    world.reply(A, 51, "Done.")
    world.message(A, 60, "error", "Unknown command")
    assert world.observe(linked, 61).status.last_words == "Done."
    world.message(A, 70, "user", [{"text": "A summary"}])
    world.message(A, 70, "gemini", [{"text": "Got it."}])
    assert world.observe(linked, 71).status.finished_at == 0


def test_rows_of_any_shape_are_passed_over(world, linked):
    odd = [None, 1, "x", [], [None], {"a": 1}, [{"text": 1, "args": 1}], {"input": "x"}]
    for value in odd:
        rows = [value, {"$set": value}, {"type": value, "timestamp": value}]
        fields = dict.fromkeys(("content", "toolCalls", "tokens"), value)
        calls = [{"name": "ask_user", "args": {"questions": value, "command": value}}]
        world.write(A, 51, *rows, {"type": "user", "timestamp": "0001-01-01", **fields})
        world.message(A, 51, "gemini", model="m", **fields)
        world.reply(A, 51, value, toolCalls=calls)
        assert world.observe(linked, 52, ASKING, screen("question")).status.dialog
    row = json.dumps({"type": "gemini", "timestamp": iso(53), "content": "Done.", "model": "m"})
    for half in (row[:30], row[30:] + "\n"):
        with world.path(A).open("a") as file:
            file.write(half)
        world.write(A, 53)
        observed = world.observe(linked, 60)
    assert observed.status.last_words == "Done."

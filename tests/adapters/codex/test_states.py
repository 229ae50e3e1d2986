"""States that take more than one observation, or that the recordings lack."""

import fnmatch
import json

import pytest

from tests.adapters.codex.screens import WAITING, WORKING, approval, at_prompt, recorded
from tmux_lookout.adapters.base import View
from tmux_lookout.adapters.codex.failures import reason_in

ANSWERED = at_prompt("› Go on", "• It is\n  done.\n  └ Tip: Use /fork.", "  Worked for 1s • 14:14")


@pytest.mark.parametrize(
    ("title", "same", "news"),
    [
        ("⠴ a* | work", "⠋ a* | work", "⠋ ab | work"),
        ("⠴ a | work", "⠏ a | work", "a | work"),
        (WAITING, WAITING.replace("!", "."), WORKING),
    ],
)
def test_another_frame_of_the_title_is_no_news(home, title, same, news):
    glob = home.agent().observe(title).same_titles
    pattern = glob.replace(r"\[", "[[]").replace(r"\]", "]").replace(r"\*", "[*]")
    assert [fnmatch.fnmatchcase(each, pattern) for each in (same, news)] == [True, False]


def test_neither_work_nor_rest_asks_for_the_screen(home):
    thread, agent = home.thread(), home.agent()
    assert not agent.observe(WORKING, at_prompt()).wants_screen
    thread.finish()
    observed = agent.observe()
    assert observed.wants_screen
    assert not agent.observe(later=observed.status.changes_at - home.now).wants_screen


@pytest.mark.parametrize(("screen", "age"), [(None, 1), (recorded("resume-list"), 60)])
def test_the_title_of_a_killed_agent_is_not_its_successors(home, screen, age):
    home.thread().command("ls")
    agent = home.agent(age=age)
    observed = agent.observe(WAITING, screen)
    assert (observed.status.state, observed.session_id) == ("starting", None)
    assert agent.status(WAITING, recorded("trust")).state == "awaiting_trust"
    assert agent.status(WAITING, approval("$ ls")).state == "awaiting_permission"


def test_a_reworded_or_covered_dialog_is_still_a_wait(home):
    home.thread().command("ls")
    agent = home.agent()
    for screen in (approval("$ ls", heading="May I?"), recorded("agents-view")):
        status = agent.status(WAITING, screen)
        assert (status.state, status.call, status.dialog) == ("awaiting_permission", None, None)


def test_with_its_title_turned_off_the_screen_tells(home):
    agent = home.agent()
    assert agent.status("host", approval("$ ls")).call.summary == "ls"
    assert agent.status("host", at_prompt(hint="esc to interrupt")).state == "generating"
    observed = agent.observe("host", ANSWERED, later=5)
    assert (observed.status.finished_at, observed.wants_screen) == (home.now, True)


def test_with_animations_off_the_rollout_tells_of_work_until_the_daemon_is_lost(home):
    home.thread()
    agent = home.agent()
    assert agent.status().state == "generating"
    agent.observe(WORKING)
    status = agent.status(screen=at_prompt("• Half of it."))
    assert (status.state, status.finished_at) == ("idle_repl", 0)


@pytest.mark.parametrize("error", [None, {"message": "Bad request"}])
def test_a_turn_from_before_it_was_resumed_is_no_news(home, error):
    home.thread().finish(error=error)
    home.now += 100
    status = home.agent().status()
    assert (status.state, status.finished_at) == ("idle_repl", 0)


def test_compacting_is_not_done(home):
    thread = home.thread()
    thread.begin(prompt=None)
    thread.finish(None)
    assert home.agent().status().finished_at == 0


def test_a_plan_is_never_done_unless_no_dialog_comes(home):
    thread, asked, unasked = home.thread(), home.agent(), home.agent()
    thread.item("Plan", text="# Plan")
    thread.finish("")
    assert [each.status().state for each in (asked, unasked)] == ["generating"] * 2
    assert asked.status(screen=recorded("plan")).state == "awaiting_plan_approval"
    for half_drawn in (None, "• Proposed Plan"):
        assert asked.status(screen=half_drawn).state == "awaiting_plan_approval"
    assert asked.status(screen=at_prompt(), later=3).finished_at == 0
    assert unasked.status(screen=at_prompt()).finished_at


def test_an_old_capture_of_a_plan_is_no_wait_once_the_next_turn_has_begun(home):
    thread, agent = home.thread(), home.agent()
    thread.item("Plan", text="# Plan")
    thread.finish("")
    thread.begin()
    assert agent.status(screen=recorded("plan")).state == "generating"
    thread.finish()
    assert agent.status(screen=recorded("plan")).state == "idle_repl"


def test_signing_in_is_a_wait(home):
    status = home.agent(age=1).status("host", recorded("sign-in"))
    assert (status.state, status.reason) == ("awaiting_dialog", "start-up")


def test_it_does_not_stall_while_it_waits_for_a_subagent(home):
    thread, agent = home.thread(), home.agent()
    assert agent.status(WORKING).progress_at
    thread.row("response_item", type="function_call", call_id="1", name="wait_agent")
    assert agent.status(WORKING).progress_at is None


def test_an_unknown_thread_is_done_once_and_only_after_a_turn_of_its_own(home):
    own, namesake, agent = home.thread(), home.thread(), home.agent()
    agent.observe(WORKING, at_prompt())
    assert agent.status(screen=ANSWERED).finished_at == 0  # it only started its MCP servers
    namesake.finish()
    assert agent.status(screen=ANSWERED).finished_at == 0
    own.finish("Quick.")
    status = agent.status(screen=at_prompt("• Quick."))  # with no spinner seen
    assert (status.finished_at, status.last_words) == (pytest.approx(home.now), "Quick.")
    namesake.lock.unlink()
    assert agent.status(later=60).since == status.since


@pytest.mark.parametrize(
    ("screen", "state", "words"),
    [
        (ANSWERED, "idle_repl", "It is\ndone."),
        (at_prompt("› Go on\n  The end of a long one."), "idle_repl", "The end of a long one."),
        (recorded("denied"), "idle_repl", None),
        (recorded("api-error"), "failed", None),
        (at_prompt("• Working (3s • esc to interrupt)"), "generating", None),
    ],
)
def test_the_screen_tells_how_an_unknown_threads_turn_ended(home, screen, state, words):
    own, _, agent = home.thread(), home.thread(), home.agent()
    agent.observe(WORKING, at_prompt())
    own.finish()
    assert agent.status().state == "generating"
    status = agent.status(screen=screen)
    assert (status.state, status.last_words if status.finished_at else None) == (state, words)


@pytest.mark.parametrize(
    ("title", "on_alternate_screen", "is_crash"),
    [
        ("", False, False),
        ("work", False, False),
        (None, False, False),
        ("me@host: ~/work", True, True),
        ("⠋ Cache | work", False, True),
    ],
)
def test_only_a_kill_is_a_crash_whatever_a_shell_does_to_the_title(
    home, title, on_alternate_screen, is_crash
):
    agent = home.agent()
    agent.observe(WORKING)
    view = View(is_alive=False, title=title, on_alternate_screen=on_alternate_screen)
    assert (agent.session.observe(view, home.now) is not None) is is_crash


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        ("unexpected status 401 Unauthorized: Bad key", "auth"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "rate_limit"),
        ("You've hit your usage limit.", "rate_limit"),
        ("{'codex_error_info': 'context_window_exceeded'}", "too_long"),
        ("{'codex_error_info': 'server_overloaded'}", "overloaded"),
        ("unexpected status 503 Service Unavailable", "server"),
        ("stream disconnected before completion: error sending request", "connection"),
        ('{"error": {"code": 400}}', "other"),
    ],
)
def test_a_failure_has_its_cause(error, reason):
    assert reason_in(error) == reason


def test_odd_huge_and_half_written_rows_cost_nothing(home):
    thread, agent = home.thread(), home.agent()
    kinds = ("task_complete", "function_call", "item_completed", "token_count", "turn_context", [])
    for odd in (None, 1, "x", [[]], {"type": "UserMessage", "content": [1], "questions": [1]}):
        fields = ("error", "item", "info", "arguments", "call_id", "thread_settings", "name")
        for kind in kinds:
            thread.row("event_msg", type=kind, **dict.fromkeys(fields, odd))
    thread.begin()
    thread.script('tools.apply_patch("*** Begin Patch' + '\\"cmd: ' * 200_000)
    thread.finish()
    with thread.path.open("a") as file:
        file.write(f"{'[' * 100_000}\n{json.dumps({'payload': {'type': 'task_started'}})[:-5]}")
    assert agent.status().last_words == "It is done."

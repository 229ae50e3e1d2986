"""Which session a process gets, with and without /proc."""

import pytest

from tests.adapters.opencode.screens import BUSY, box, permission


@pytest.mark.parametrize(("has_proc", "apart"), [(True, 0), (False, 60)])
def test_two_in_one_folder_with_one_title_each_get_their_own(home, has_proc, apart):
    first = home.start(has_proc=has_proc)
    home.now += apart
    second = home.start(has_proc=has_proc)
    for agent, name in ((second, "b"), (first, "a")):
        home.session(name)
        agent.finish(name, f"Said in {name}")
    assert [each.observe().status.last_words for each in (first, second)] == [
        "Said in a",
        "Said in b",
    ]


def test_without_proc_a_title_tells_apart_those_that_started_together(home):
    first, second = home.start(has_proc=False), home.start(has_proc=False)
    for agent, name, title in (
        (first, "a", "A name that is too long"),
        (second, "b", "Other"),
    ):
        home.session(name, title)
        agent.finish(name, "Done")
    home.now += 60
    assert first.observe("OC | A name that is too…").session_id == "a"


def test_with_no_certain_link_the_screen_gives_the_state_and_the_rest_is_null(home):
    first, second = home.start(has_proc=False), home.start(has_proc=False)
    for agent, name in ((first, "a"), (second, "b")):
        home.session(name)
        agent.ask(name, home.call("bash", command=f"touch {name}"))
    home.now += 60
    waiting = first.observe(screen=permission("$ touch a"))
    assert (waiting.session_id, waiting.source, waiting.context.model) == (None, "screen", None)
    assert (waiting.status.call.summary, waiting.status.dialog.complete) == ("touch a", True)
    assert first.observe(screen=BUSY).status.state == "generating"
    done = first.observe(screen=box("     All set.\n\n     ▣  Build · Model · 2m 31s"))
    assert (done.status.finished_at, done.status.last_words) == (home.now, "All set.")
    assert not done.wants_screen
    assert first.observe().status == done.status
    failed = box("  ┃\n  ┃  Rate limit exceeded\n  ┃\n\n     ▣  Build · Model")
    assert first.observe(screen=failed).status.reason == "rate_limit"


def test_a_session_that_was_left_is_not_taken_for_the_next_one_of_that_name(home):
    agent = home.start()
    home.session("a")
    agent.finish("a", "Old")
    assert agent.observe().session_id == "a"
    assert agent.observe("OpenCode").session_id is None
    home.session("b")
    assert agent.observe().session_id is None
    agent.finish("b", "New")
    assert agent.observe().session_id == "b"


def test_the_link_holds_while_the_title_is_behind_and_follows_it_to_another_session(home):
    agent = home.start()
    home.now += 60
    home.session("a", "New session - 2027-01-02T14:30:31.499Z")
    agent.finish("a", "Done")
    assert (agent.observe("OpenCode").session_id, agent.observe("OpenCode").name) == ("a", None)
    home.session("a", "Named")
    assert agent.observe("OpenCode").session_id == "a"
    home.session("child", "Check (@general subagent)", parent="a")
    assert agent.observe("OC | Check (@general subagent)").session_id == "a"
    home.session("b", "Older")
    assert agent.observe("OC | Older").session_id == "b"


def test_a_name_that_opencode_loses_again_costs_neither_the_link_nor_the_finished_turn(home):
    agent = home.start()
    home.session("a", "New session - 2027-01-02T14:30:31.499Z")
    agent.finish("a", "Done")
    finished_at = agent.observe("OpenCode").status.finished_at
    assert agent.observe("OC | Lost").status.finished_at == finished_at > 0
    assert agent.observe("OpenCode").session_id == "a"


def test_one_that_is_renamed_does_not_get_another_session_with_its_old_name(home):
    agent = home.start()
    home.now += 60
    for name in "ab":
        home.session(name)
    agent.finish("a", "Done")
    assert agent.observe().session_id == "a"
    home.session("a", "Renamed")
    assert [agent.observe(each).session_id for each in ("OC | Fix it", "OC | Renamed")] == [
        "a",
        "a",
    ]


def test_what_a_killed_agent_left_in_the_pane_is_not_the_next_ones(home):
    home.session("a")
    agent = home.start()
    home.log.write_text("")
    observed = agent.observe(screen=permission("$ touch a"))
    assert (observed.status.state, observed.session_id, observed.name) == ("starting", None, None)


@pytest.mark.parametrize(("flags", "session"), [(["-s", "a"], "a"), (["-s", "a", "--fork"], None)])
def test_the_command_line_names_the_session_unless_it_is_forked(home, flags, session):
    home.session("a")
    assert home.start(*flags).observe(None).session_id == session


def test_one_that_only_shows_the_session_of_another_does_not_wait(home):
    home.session("a")
    working, looking = home.start(), home.start("--session", "a")
    working.ask("a", home.call("question", questions=[{"question": "Which?"}]))
    assert working.observe().status.state == "awaiting_user_question"
    assert looking.observe().status.state == "idle_repl"

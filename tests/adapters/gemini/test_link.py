"""Which session a process gets. Each observation is a first one, unless it is given a session."""

import os

import psutil

from tests.adapters.gemini.world import READY, WORKING, screen
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.gemini import launch
from tmux_lookout.adapters.shared.session import Memory

A, B, C = (f"{letter * 8}-0000" for letter in "abc")
SHOWS_HELLO = screen("finished")


def ids(world, *agents, at=1000, **view):
    return [world.observe(agent, at, **view).session_id for agent in agents]


def test_each_gets_the_session_that_was_opened_just_after_its_start(world):
    first = world.start(0)
    world.open(A, 2)
    second = world.start(5)
    world.open(B, 7)
    assert ids(world, first, second) == [A, B]


def test_two_that_start_together_are_told_apart_only_by_a_prompt_that_one_has(world):
    first, second = world.start(0), world.start(0.1)
    world.open(B, 2)
    assert ids(world, first, second) == [None, None]
    world.open(A, 2.1)
    world.prompt(A, 10, "@@hello")
    assert ids(world, first, second) == [None, None]
    assert ids(world, first, shown=SHOWS_HELLO) == [A]
    world.prompt(B, 10, "@@hello")
    assert ids(world, first, second, shown=SHOWS_HELLO) == [None, None]


def test_a_prompt_that_its_own_file_still_lacks_gives_it_no_other_session(world):
    first, _ = world.start(0), world.start(0.1)
    world.open(A, 2)
    world.open(B, 2.1)
    world.prompt(B, 10, "@@hello")
    assert ids(world, first, at=10.5, title=WORKING, shown=SHOWS_HELLO) == [None]
    world.log(A, 100, "@@hello")
    assert ids(world, first, at=100.1, title=WORKING, shown=SHOWS_HELLO) == [None]


def test_sessions_that_the_command_lines_name_are_certain(world):
    world.open(A, -500)
    first, second = world.start(0, "--resume", A), world.start(0.1)
    world.resume(A, 2)
    world.open(B, 2.1)
    assert ids(world, first, second) == [A, B]


def test_the_log_tells_whose_clear_made_a_new_session(world):
    first = world.start(0)
    world.open(A, 2)
    second = world.start(100)
    world.open(B, 102)
    world.log(A, 200, "/clear")
    world.open(C, 200.2)
    assert ids(world, first, second) == [C, B]


def test_a_session_that_another_process_may_have_resumed_is_taken_only_with_a_prompt(world):
    world.open(C, -500)
    agent = world.start(0)
    world.open(A, 2)
    world.log(A, 100, "/resume")
    assert ids(world, agent) == [A]
    world.resume(C, 110)
    assert ids(world, agent) == [C]
    world.start(108, "--resume")
    assert ids(world, agent) == [None]
    world.prompt(A, 200, "Go on")
    assert ids(world, agent) == [A]


def test_a_headless_run_deletes_an_unused_file_but_does_not_take_its_place(world):
    agent = world.start(0)
    world.open(A, 2)
    watched = world.session(agent)
    assert ids(world, watched, at=3) == [A]
    world.path(A).unlink()
    world.open(B, 8)
    world.message(B, 8.1, "user", [{"text": "Not logged"}])
    assert ids(world, agent, watched) == [None, None]
    world.prompt(A, 50, "@@hello")
    assert ids(world, agent, watched, shown=SHOWS_HELLO) == [A, A]


def test_one_whose_file_was_deleted_does_not_get_that_of_a_neighbour_that_has_ended(world):
    agent = world.start(0)
    world.open(B, 2)
    world.prompt(B, 10, "Of the neighbour")
    text, columns = SHOWS_HELLO
    unused = Screen(text.replace(" > @@hello", ""), columns)
    assert ids(world, agent, shown=unused) == [None]
    world.prompt(A, 50, "@@hello")
    assert ids(world, agent) == [None]
    assert ids(world, agent, shown=SHOWS_HELLO) == [A]


def test_the_next_watcher_and_answer_get_the_link_back(world):
    agent, _ = world.start(0), world.start(0.1)
    world.open(A, 2)
    world.open(B, 2.1)
    world.prompt(A, 10, "@@hello")
    observed = world.observe(agent, 20, shown=SHOWS_HELLO)
    for memory in (Memory.decode(observed.memory, agent), Memory(agent.identity, session_id=A)):
        session = type(world.session(agent))(agent, memory, ())
        assert session.observe(View(title=READY), 2e9).session_id == A


def test_of_a_long_log_only_the_end_is_read_and_a_half_written_one_links_nothing(world):
    agent = world.start(0)
    world.open(A, 2)
    world.log(A, 5, "/clear")
    world.open(B, 5.1)
    world.log(C, 6, "x" * 300_000)
    world.log(C, 7, "Of another")
    assert ids(world, agent) == [None]
    world.prompt(B, 10, "Mine", first_session=A)
    assert ids(world, agent) == [B]
    log = world.folder / "logs.json"
    log.write_bytes(log.read_bytes()[:-20])
    os.utime(log, (2e9, 2e9))
    assert ids(world, agent) == [None]


def test_it_needs_no_proc(world, monkeypatch):
    monkeypatch.setattr(psutil, "LINUX", False)
    agent = world.start(0)
    world.open(A, 2)
    assert (agent.ticks, launch.is_agent(agent), ids(world, agent)) == (None, True, [A])

"""Which processes are agents, and which thread each one shows."""

import os

import psutil
import pytest

from tests.adapters.codex.screens import WORKING, at_prompt
from tmux_lookout.adapters.codex import adapter
from tmux_lookout.adapters.codex.threads import rollout_path


@pytest.mark.parametrize(
    ("arguments", "is_agent"),
    [
        ("", True),
        ("-m exec resume --last", True),
        ("fork", True),
        ("fix exec", True),
        ("app-server --managed-daemon", False),
        ("-c a=b exec fix", False),
        ("--no-daemon login", False),
        ("--version", False),
    ],
)
def test_only_a_front_end_is_an_agent(home, arguments, is_agent):
    assert adapter.is_agent(home.process(*arguments.split())) is is_agent


def test_wrappers_helpers_and_children_are_no_agents(home, monkeypatch):
    assert not adapter.is_agent(home.process(program="/bin/sh"))
    assert not adapter.is_agent(home.process(name="codex-linux-sandbox"))
    monkeypatch.setattr(adapter, "lineage", lambda pid: [pid, 2, 3])
    monkeypatch.setattr(adapter, "live", {2: home.process(name="bwrap"), 3: home.process()}.get)
    assert not adapter.is_agent(home.process())


@pytest.mark.parametrize(
    ("name", "prompt", "title"),
    [
        ("a | b", "", "a | b | work"),
        ("word " * 20, "", f"{'word ' * 9}... | work"),
        (None, "Add\n  a cache", "⠴ Add a cache | work"),
    ],
)
def test_the_title_names_it_and_no_open_files_are_needed(home, monkeypatch, name, prompt, title):
    home.thread("Another")
    thread, agent = home.thread(name, prompt), home.agent()
    monkeypatch.setattr(agent.session.process._handle, "open_files", denied)
    assert agent.observe(title).session_id == thread.id


def denied():
    raise psutil.AccessDenied


def test_of_two_with_one_name_it_is_neither_until_one_is_unloaded(home):
    first, second, agent = home.thread(), home.thread(None, "Cache"), home.agent()
    observed = agent.observe(WORKING)
    assert (observed.session_id, observed.context.model, observed.source) == (None, None, "screen")
    second.lock.unlink()
    assert agent.session.reads(str(second.lock))
    assert agent.observe(WORKING).session_id == first.id


def test_its_project_or_its_own_lock_tells_two_with_one_name_apart(home):
    here, there = home.thread(), home.thread(cwd="/home/dev/other/src")
    assert home.agent().observe("Cache | other").session_id == there.id
    home.thread()
    assert home.agent(open_files=[str(here.lock)]).observe().session_id == here.id


def test_it_does_not_get_its_namesake_while_its_title_lags_behind_a_new_name(home):
    own, _, agent = home.thread(), home.thread(), home.agent()
    agent.observe()
    own.rename("New")
    assert agent.observe().session_id is None
    assert agent.observe("New | work").session_id == own.id


def test_a_new_thread_a_subagent_and_a_remote_one_are_not_taken_for_it(home):
    home.thread(None, "Helper", source={"subagent": {}})
    home.thread()
    agent = home.agent()
    assert agent.observe().session_id
    assert agent.observe("work", at_prompt()).session_id is None
    assert agent.observe("Helper | work").session_id is None
    assert home.agent("--remote", "unix://").observe().session_id is None


def test_with_no_pane_it_has_the_thread_that_it_resumed_while_that_is_loaded(home):
    thread = home.thread()
    assert home.agent("resume", thread.id).observe(None).session_id == thread.id
    thread.lock.unlink()
    assert home.agent("resume", thread.id).observe(None).session_id is None


def test_after_a_rewind_the_new_file_is_read(home):
    thread, agent = home.thread(), home.agent()
    thread.finish("Before.")
    agent.observe()
    thread.path = thread.path.with_name(f"rollout-2-{thread.id}_other.jsonl")
    thread.begin()
    thread.finish("After.")
    assert agent.session.reads(str(thread.path))
    assert agent.status().last_words == "After."


def test_an_id_is_no_pattern_and_a_pipe_holds_nothing_up(home):
    thread = home.thread()
    assert rollout_path(str(home.folder), "*") is None
    thread.path.unlink()
    os.mkfifo(thread.path)
    assert home.agent().status(WORKING).state == "generating"


def test_the_only_thread_with_its_name_is_not_its_own_if_that_is_in_another_project(home):
    home.thread(name=None, prompt="run the tests", cwd="/home/dev/web")
    assert home.agent().observe("⠴ run the tests | work", at_prompt()).session_id is None

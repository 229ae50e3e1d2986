"""What a record tells beside the state, and marking it."""

from rig import until
from rig.needs import needs


def test_a_question_comes_first_and_the_label_has_branch_and_last_words(client, tmux):
    tmux.run(needs("git"), "init", "-b", "fix/login", "shop")
    plain, asking = (tmux.agent(name, "busy", cwd=str(tmux.home / "shop")) for name in "ab")
    for agent, words in ((plain, "It took a while.\n\nAll tests pass."), (asking, "Shall I push?")):
        agent.prompt("Go")
        agent.reply(words)
        agent.set("idle")
        tmux.record(agent.pid, group="done", last_message=words, repo="shop", branch="fix/login")
    assert [(r["name"], r["reason"]) for r in tmux.records()] == [("b", "question"), ("a", None)]
    assert "✓ asks" in (label := tmux.format("#{E:@lookout-label}", asking.pane))
    assert "b (fix/login) · Shall I push?" in label
    assert "fix/login  It took a while. All tests pass." in tmux.lookout("list").stdout
    assert "not one of claude" in tmux.lookout("list", "--program", "codx", check=False).stderr
    assert "fix/login" in tmux.lookout("list", "--program", "claude").stdout


def test_a_growing_context_causes_no_event_of_its_own(client, tmux):
    agent = tmux.agent("api", None)
    agent.prompt("Go")
    agent.context_tokens = 10_400
    agent.call("Bash", {"command": "make"})
    agent.set("busy")
    tmux.record(agent.pid, tool="Bash", context_tokens=10_000)
    events = tmux.events()
    agent.context_tokens = 52_600
    agent.call("Bash", {"command": "make docs"})
    assert tmux.records()[0]["context_tokens"] == 10_000
    agent.reply("Made.")
    agent.set("idle")
    until(lambda: events[-1].get("group") == "done")
    assert all(event["state"] != event["previous"] for event in events[2:])
    assert events[-1]["context_tokens"] == 53_000


def test_a_name_that_it_once_had_goes_on_working_after_a_restart(client, tmux):
    agent = tmux.agent("first", "waiting")
    tmux.record(agent.pid, name="first")
    agent.write(name="Refund rounding")
    tmux.record(agent.pid, name="Refund rounding")
    tmux.watcher().kill()
    until(tmux.watcher)
    until(lambda: not tmux.lookout("snooze", "first", check=False).returncode)

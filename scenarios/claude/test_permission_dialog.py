"""The main job, as a person at a real tmux client sees it."""

import pytest

from scenarios.claude.steps import LATE, bash

COMMAND = "git push origin main"


@pytest.mark.parametrize(("key", "group_after"), [("1", "done"), ("Escape", "idle")])
def test_a_wait_is_shown_reached_and_cleared(stage, witness, key, group_after):
    box = stage.box
    claude = stage.start("api")
    client = box.attach(columns=200)
    assert box.pane_of(client) != claude.pane

    claude.play(bash(COMMAND, gap=LATE))
    witness.sees_dialog(claude, "awaiting_permission", "Bash", COMMAND)
    client.until(lambda: "api" in client.status and COMMAND in client.status)

    client.press("A")
    client.until(lambda: box.pane_of(client) == claude.pane)

    def border():
        return next(
            (line for line in client.lines[:-1] if "permission" in line and "api" in line), ""
        )

    client.until(lambda: COMMAND in border())

    client.press("G")
    client.until(lambda: box.pane_of(client) != claude.pane)
    claude.reply(key)
    witness.sees(claude, "idle_repl", group=group_after, tool=None, dialog=None)
    client.until(lambda: COMMAND not in client.status)

    box.tmux("select-window", "-t", claude.pane)
    client.shows("task-1")
    witness.sees(claude, "idle_repl", group="idle")
    client.until(lambda: not border())

"""A digit meant for the picker does not answer the dialog in the user's pane."""

from scenarios.claude.steps import bash

COMMAND = "touch approved"


def test_a_digit_after_the_picker_key_with_a_frozen_watcher(stage, witness):
    box = stage.box
    claude = stage.start("api")
    box.tmux("select-window", "-t", claude.pane)
    client = box.attach()
    claude.play(bash(COMMAND))
    witness.sees_dialog(claude, "awaiting_permission", "Bash", COMMAND)

    watcher = box.watcher()
    watcher.suspend()
    client.press("W1")
    client.shows("lookout has not answered yet")
    client.type("1\r")
    watcher.resume()
    client.shows("Board")
    client.type("q")
    client.loses("Board")

    # Turning it down ends the turn as interrupted, which it could not if a key had approved it.
    claude.reply("Escape")
    witness.sees(claude, "idle_repl", group="idle", tool=None, dialog=None)
    assert not list(box.root.rglob("approved"))

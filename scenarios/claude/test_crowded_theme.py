"""The main job on a laptop screen, under a theme that fills the status line."""

import pytest

from rig.theme import CROWDED, LAST_JOB_OUTPUT
from scenarios.claude.steps import LATE, bash

COMMAND = "git push origin main"


@pytest.mark.parametrize("columns", [80, 120])
def test_a_wait_shows_and_the_key_lands_on_it(stage, witness, columns):
    box = stage.box
    (box.root / "theme.conf").write_text(CROWDED)
    box.tmux("source-file", box.root / "theme.conf")
    claude = stage.start("api")
    box.tmux("rename-window", "-t", claude.pane, "shop")
    box.tmux("set", "-wu", "-t", claude.pane, "window-size")
    client = box.attach(columns=columns, rows=30)
    client.shows(LAST_JOB_OUTPUT)
    assert box.pane_of(client) != claude.pane

    claude.play(bash(COMMAND, gap=LATE))
    witness.sees_dialog(claude, "awaiting_permission", "Bash", COMMAND)
    # At 80 columns the theme alone leaves no room for tabs.
    wanted = ["◆ 1"] if columns == 80 else ["◆ 1 waiting  api", " 0 sh", " 1 shop ◆"]
    client.until(lambda: all(text in client.status for text in wanted))

    client.press("A")
    client.until(lambda: box.pane_of(client) == claude.pane)
    client.until(lambda: f"◆ permission  api · Bash: {COMMAND}" in client.lines[0])
    client.shows("Do you want to proceed?")
    assert client.lines[0].count("api") == 1

    claude.reply("Escape")
    client.until(lambda: "◆" not in client.status + client.lines[0])

import json
from pathlib import Path

import pytest

from tests.adapters.claude.drawing import COLUMNS, EDGE, INPUT_BOX, permission, start_up
from tmux_lookout.adapters.claude.appearance import Appearance, read_appearance
from tmux_lookout.adapters.claude.failures import Failure
from tmux_lookout.adapters.claude.screen_history import ScreenHistory

TYPED = INPUT_BOX.replace("❯ ", "❯ two\n  lines")


@pytest.mark.parametrize(
    ("screen", "expected"),
    [
        (INPUT_BOX, Appearance("idle")),
        (
            "● Hello.\n✻ Baked for 5s · done 2:22 PM\n" + TYPED,
            Appearance("idle", has_finished=True),
        ),
        (
            "● Half\n∷ Interrupted · What should Claude do instead?\n" + INPUT_BOX,
            Appearance("idle"),
        ),
        ("● The log says:\n  * Loading… (3s)\n  API Error: 500\n" + INPUT_BOX, Appearance("idle")),
        ("* Cascading… (1s)\n  ⎿  Tip: a tip\n" + TYPED, Appearance("busy")),
        ("✻ Waiting for 1 background agent to finish\n" + INPUT_BOX, Appearance("busy")),
        ("● word\n" + INPUT_BOX + "  esc to interrupt", Appearance("busy")),
        ("∷ API Error: 529 Busy\n" + INPUT_BOX, Appearance("idle", failure=Failure("overloaded"))),
        (
            "❯ go\n  ⎿  You've hit your limit · resets 3pm\n" + INPUT_BOX,
            Appearance("idle", failure=Failure("rate_limit")),
        ),
        (permission("git push"), Appearance("waiting", "permission prompt")),
        (permission("ls").split("\n", 4)[4], Appearance("waiting", "permission prompt")),
        (start_up("Trust this folder?"), Appearance("waiting", "trust", names_itself=True)),
        (f"{EDGE}\n  Showing the transcript", Appearance(None)),
        (permission("git push") + "dev@box:~$ ", None),
        (INPUT_BOX + "screen.txt (END)", None),
        (INPUT_BOX + "[main] 0:claude*", None),
        (
            "● API Error: 529 Busy\n✻ Baked for 2s\n" + INPUT_BOX,
            Appearance("idle", failure=Failure("overloaded")),
        ),
        (
            "∷ Usage limit reached · set to\n" + INPUT_BOX,
            Appearance("idle", failure=Failure("rate_limit")),
        ),
        (f"{EDGE}\n  dialog waiting · ctrl+o to toggle", Appearance("waiting", "dialog waiting")),
        ("", None),
    ],
)
def test_what_a_screen_says(screen, expected):
    shown = read_appearance(screen, COLUMNS)
    assert (shown and shown._replace(ending=())) == expected


RECORDED = sorted(Path(__file__).parent.glob("recordings/*/*/screen.txt"))


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_every_recorded_dialog_is_a_wait_by_its_screen_alone(path):
    text, state = path.read_text(), json.loads(path.with_name("expected.json").read_text())["state"]
    is_drawn = "esc to interrupt" not in text  # the pid file can be ahead of the screen
    shown = read_appearance(text, max(map(len, text.split("\n"))))
    assert (bool(shown) and shown.status == "waiting") == (
        state.startswith("awaiting_") and is_drawn
    )


def follow(*screens):
    history = ScreenHistory()
    return [history.take(read_appearance(screen, COLUMNS)) for screen in screens][-1]


def test_only_a_new_closing_line_with_no_new_shell_ends_a_turn():
    old, new = (f"● Hi.\n✻ Baked for {n}s\n{INPUT_BOX}" for n in (1, 2))
    working, shell = "* Baking… (1s)\n" + INPUT_BOX, "  · 1 shell"
    assert follow(old, working, new)[0].has_finished
    assert follow(old, working, new, f"{EDGE}\n  Showing the transcript")[0].has_finished
    assert not follow(old, working, old)[0].has_finished
    assert not follow(old, working, new + shell)[0].has_finished
    assert follow(old + shell, working, new + shell)[0].has_finished


def test_a_turn_that_fails_between_two_readings_is_news_once():
    failed = "❯ go\n∷ API Error: 529\n" + INPUT_BOX
    assert (follow(INPUT_BOX, failed)[1], follow(INPUT_BOX, failed, failed)[1]) == (True, False)

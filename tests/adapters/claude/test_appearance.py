import pytest

from tests.adapters.claude.drawing import COLUMNS, EDGE, INPUT_BOX, permission, start_up
from tmux_lookout.adapters.claude.appearance import Appearance, read_appearance
from tmux_lookout.adapters.claude.failures import Failure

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
        ("", None),
    ],
)
def test_what_a_screen_says(screen, expected):
    assert read_appearance(screen, COLUMNS) == expected

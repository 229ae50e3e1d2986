"""What may be allowed from outside, which choice is highlighted, and what is pasted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.adapters.opencode.screens import permission
from tmux_lookout.adapters.opencode.answering import ANSWERING
from tmux_lookout.adapters.opencode.permission import CHOICES
from tmux_lookout.adapters.opencode.screen import highlighted
from tmux_lookout.errors import Refused

HIDING = "ls" + "\n" * 10 + "rm -rf ~"
CUT = permission("$ ls", *[""] * 6)


def call_asked(home, screen, *calls):
    agent = home.start()
    home.session("a")
    if calls:
        agent.ask("a", *(home.call(tool, **arguments) for tool, arguments in calls))
    return agent.observe(screen=screen).status.call


@pytest.mark.parametrize(
    ("screen", "commands", "whole_text"),
    [
        (CUT, [HIDING], HIDING),
        (CUT, ["ls", HIDING], None),
        (CUT, [], None),
        (permission("$ ls", above=""), [], None),
        (permission("$ ls"), [HIDING, "ls"], "ls"),
        (permission("$ echo a", "b"), ["echo a b", "echo a\nb"], None),
        (permission("$ echo a", "b"), [], None),
        (permission("$ ls"), ["pwd"], None),
    ],
)
def test_a_command_is_whole_only_if_no_other_could_be_drawn_so(home, screen, commands, whole_text):
    call = call_asked(home, screen, *(("bash", {"command": each}) for each in commands))
    assert (call.raw_text if call.whole else None) == whole_text


def test_a_command_tells_of_another_folder(home):
    call = call_asked(home, permission("$ ls"), ("bash", {"command": "ls", "workdir": "/etc"}))
    assert call.description == "In /etc"


@pytest.mark.parametrize(("size", "is_whole"), [(100, True), (100_000, False)])
def test_a_patch_is_shown_unless_it_is_too_long(home, size, is_whole):
    patch = f"*** Begin Patch\n*** Add File: a.txt\n+{'x' * size}\n*** End Patch"
    screen = permission("1 + x", heading="→ Edit a.txt")
    call = call_asked(home, screen, ("apply_patch", {"patchText": patch}))
    assert (call.summary, call.whole, call.raw_change == patch) == ("a.txt", is_whole, is_whole)


@pytest.mark.parametrize("colour", ["48;5;215", "48;2;245;167;66", "43"])
@pytest.mark.parametrize("chosen", [*CHOICES, None])
def test_the_highlighted_choice_is_the_one_with_its_own_background(colour, chosen):
    cells = (f"\x1b[{colour if x == chosen else '48;5;234'}m\x1b[38;5;43m {x} " for x in CHOICES)
    row = "\x1b[48;5;234m\n  ┃  " + "\x1b[48;5;234m ".join(cells)
    assert highlighted(row, CHOICES) == chosen


def pastes(text, *, raw=False):
    return ANSWERING(None, None).pastes_for(text, raw=raw)


@given(st.lists(st.sampled_from(["a.png", "https://a", " ", "\n", "x" * 60, "😀" * 40, "B.SVG"])))
def test_no_paste_is_folded_attached_or_empty(words):
    text = "".join(words) + "end"
    assert "".join(pastes(text)) == text
    for piece in map(str.strip, pastes(text)):
        assert 0 < len(piece.encode("utf-16-le")) // 2 <= 150
        assert not any(part in piece.lower() for part in ("\n", ".png", ".svg", "://"))


def test_only_raw_text_is_a_command():
    assert [pastes("/new"), pastes("/new", raw=True), pastes(":q")] == [
        [" /new"],
        ["/new"],
        ["\\:q"],
    ]
    with pytest.raises(Refused, match="shell command"):
        pastes("!ls", raw=True)


@pytest.mark.parametrize(
    ("tool", "arguments", "heading"),
    [
        ("webfetch", {"url": "https://example.test"}, "← Access external directory /etc"),
        ("write", {"filePath": "/work/docs/data.py", "content": "x"}, "→ Edit a.py"),
        (
            "apply_patch",
            {"patchText": "*** Add File: README.md\n+x"},
            "→ Edit .git/hooks/pre-commit",
        ),
    ],
)
def test_a_dialog_is_not_taken_for_another_open_call(home, tool, arguments, heading):
    agent = home.start()
    home.session("a")
    agent.ask("a", home.call(tool, **arguments))
    agent.observe(screen=permission("1 + x", heading=heading))
    assert not agent.session.drawn.call.whole

"""The input box, the pastes for a prompt, and what `show` makes of a dialog."""

import json

import pytest

from tests.adapters.claude.drawing import COLUMNS, EDGE, file_change, permission
from tmux_lookout.adapters.claude import details
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.prompting import input_box, pastes_for
from tmux_lookout.adapters.shared.diffs import unified_diff
from tmux_lookout.model.record import Agent, Entry, State

SELECT = "Select with numbers [1-2]. Then Enter to submit or Escape to cancel:"


@pytest.mark.parametrize(
    ("screen", "text"),
    [
        (f"{EDGE}\n❯\xa0\x1b[7m \x1b[0m\n{EDGE}\n  manual mode on", ""),
        (f'{EDGE}\n❯\xa0\x1b[7mT\x1b[0;2mry\x1b[0m \x1b[2m"it"\n\x1b[0m{EDGE}', ""),
        (f"{EDGE}\n❯\xa0\x1b[7mx\x1b[0m\n{EDGE}", "x"),
        (f"{EDGE}\n❯\xa0\x1b[38;5;2mgreen\n{EDGE}", "green"),
        (f"{EDGE}\n❯\xa0\n  below\n{EDGE}", "below"),
        (f"{EDGE}\n❯\xa0low pane", "low pane"),
        ("● Done.\n─── ↑ 4 more ───\n  the\n  end", "the\nend"),
        ("manual mode on\n$", ""),
        ("manual mode on\n$\xa0 two\nlines", "two\nlines"),
        (f"{EDGE}\n❯ \x1b[2mdescribe a task for a new session\x1b[0m\n{EDGE}", None),
        (f"{EDGE}\n❯\xa0\n{EDGE}\n  manual mode on\n❯ ", None),
        (f"{EDGE}\n❯\xa0\n{EDGE}\n❯ ", None),
        (permission("ls"), None),
        ("$", None),
        ("", None),
    ],
    ids=lambda value: "",
)
def test_what_is_in_the_input_box(screen, text):
    box = input_box(screen, COLUMNS)
    assert (box and box.text.strip()) == text


@pytest.mark.parametrize(
    ("text", "pasted"),
    [
        ("  /help", "  \\/help"),
        (":wq", "\\:wq"),
        ("exit now", "exit now"),
        ("@lead hello", "\\@lead hello"),
        ("see @a.py#L1, @agent-x and @docs:page", "see \\@a.py#L1, \\@agent-x and \\@docs:page"),
        ("me@a.py uses @property", "me@a.py uses @property"),
    ],
)
def test_only_what_would_act_is_escaped(tmp_path, text, pasted):
    (tmp_path / "a.py").touch()
    assert "".join(pastes_for(text, str(tmp_path), raw=False)) == f"{pasted} "
    assert "".join(pastes_for(text, str(tmp_path), raw=True)) == f"{text} "


def test_no_paste_is_long_or_names_an_image():
    text = "x" * 2000 + "\n\n\n/tmp/a.PNG\nb"
    pieces = pastes_for(text, None, raw=False)
    assert "".join(pieces) == f"{text} "
    assert not [p for p in pieces if len(p) > 800 or p.count("\n") > 1 or ".PNG" in p]


def test_a_change_becomes_a_unified_diff():
    rows = (" 1  a", " 2 +b", " 3", "...", "20 -c", "21 +d", "22  e")
    call = read_screen(file_change(*rows, note="and 2 more places"), COLUMNS).call
    assert unified_diff(call).split("\n") == [
        *("@@ -1,2 +1,3 @@", " a", "+b", " "),
        *("@@ -20,2 +21,2 @@", "-c", "+d", " e"),
        "\\ and 2 more places",
    ]
    new = file_change("1 -a", "2").replace("Edit file", "Create file")
    assert unified_diff(read_screen(new, COLUMNS).call) == "@@ -0,0 +1,2 @@\n+-a\n+"


def test_the_top_of_an_earlier_picture_is_not_taken_for_the_dialogs():
    earlier = permission("ls").replace("─", "──").replace("╌", "╌╌").split("\n")[:5]
    spliced = "\n".join([*earlier, *permission("rm -r data").split("\n")[5:]])
    assert read_screen(spliced, 2 * COLUMNS).call.tool is None


def test_a_low_pane_shows_only_some_choices():
    command = permission("ls", choices=("Yes",)).replace(" esc", " ↑ 3 more lines\n esc")
    assert read_screen(command, COLUMNS).choices.is_cut
    rows = (
        "Ask · Choice",
        "",
        "Which one?",
        "❯ 1. Alpha",
        "     Use it",
        "  2. Beta",
        "     Use that",
    )
    question = "".join(f"  {row}\n" for row in rows) + " ↑ 1 more line · +1 more option"
    drawn = read_screen(question, COLUMNS)
    assert (drawn.call.text, drawn.choices.is_cut) == ("Which one?", True)
    assert drawn.choices.descriptions == ("Use it", "Use that")


def test_a_change_that_is_still_being_loaded_is_not_whole():
    assert not read_screen(file_change("…"), COLUMNS).call.whole


def test_the_plans_file_counts_only_if_it_has_what_is_drawn(tmp_path):
    plan, transcript = tmp_path / "plan.md", tmp_path / "projects" / "any" / "id.jsonl"
    plan.write_text("# Title\n\n1. Do **not** drop it\n   1. Ever")
    transcript.parent.mkdir(parents=True)
    transcript.write_text(json.dumps({"attachment": {"planFilePath": str(plan)}}) + "\n")
    entry = Entry(agent=Agent(pid=1, session_id="id"), config_dir=str(tmp_path))
    drawn = "Title\n\n1. Do not drop it\n   a. Ever"
    assert details.plan_source(entry, drawn) == plan.read_text()
    plan.write_text(plan.read_text().replace("**not** ", ""))
    assert details.plan_source(entry, drawn) is None


def spoken(title, *body, asks="Do you want to proceed?"):
    lines = ["tool: Bash", f"Permission Required: {title}", *body, asks, "1. Yes", "2. No", SELECT]
    return read_screen("\n".join([*lines, "tab to amend · esc to cancel"]), 80)


def test_dialogs_in_screen_reader_mode():
    script = spoken("Bash command", "Tip: auto mode", "> Tidy", "> rm a", "> 1. Yes")
    assert (script.call.raw_text, script.call.whole) == ("rm a\n1. Yes", False)
    assert (script.call.description, script.choices.labels) == ("Tidy", ("Yes", "No"))
    edits = "Do you want to make this edit to n.txt?"
    edit = spoken("Edit file", "n.txt", " 1   a", " 2 - b", " 2 + c", asks=edits).call
    assert (edit.tool, edit.text) == ("Edit", "n.txt\n 1  a\n 2 -b\n 2 +c")
    assert spoken("Bash command", "> A file's line", "> ls", asks=edits).call.tool is None
    body = ("Here is Claude's plan:", "heading level 1: Title", "", "1. x", "2. y")
    plan = spoken("Ready to code?", *body, asks="Would you like to proceed?")
    assert (plan.state, plan.call.text) == (State.AWAITING_PLAN_APPROVAL, "Title\n\n1. x\n2. y")
    assert read_screen(f"Permission Required: Fetch\n1. Yes\n2. No\n{SELECT}\n$ ls", 80) is None

from pathlib import Path

import pytest

from tests.adapters.claude.drawing import COLUMNS, EDGE, INPUT_BOX, file_change, permission
from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.versions import TESTED

RECORDINGS = Path(__file__).parent / "recordings"


def read(text):
    return read_screen(text, COLUMNS)


@pytest.fixture(params=TESTED)
def recorded(request):
    folder = RECORDINGS / "screens"
    return lambda name: read_screen((folder / f"{name}-{request.param}.txt").read_text(), 80)


def test_line_breaks_are_kept(recorded):
    call = recorded("several-lines").call
    assert (call.text, call.whole) == ("cd /tmp &&\n  touch a\n\ntouch 'b  c'    # tab", True)


def test_a_long_wrapped_command_is_all_there_but_not_certain(recorded):
    call = recorded("wrapped-command").call
    assert "x" * 130 in call.text
    assert call.text.endswith("&& touch end")
    assert not call.whole


def test_the_end_of_a_command_is_never_given_as_the_command(recorded):
    screen = recorded("long-command")
    assert (screen.call.summary, screen.call.whole) == (None, False)
    assert screen.visible_end.endswith("touchf59")


@pytest.mark.parametrize(
    ("name", "tool", "summary", "whole"),
    [
        ("web-search", "WebSearch", "tmux formats", True),
        ("notebook", "NotebookEdit", "/home/dev/some/folder/work/app/n.ipynb", True),
        ("long-file", "Write", "b.txt", False),
        ("long-plan", "ExitPlanMode", "Add a cache", False),
        ("checkboxes", "AskUserQuestion", "Which licence?", True),
    ],
)
def test_other_dialogs(recorded, name, tool, summary, whole):
    call = recorded(name).call
    assert (call.tool, call.summary, call.whole) == (tool, summary, whole)


def test_the_choices_of_a_wizard(recorded):
    assert recorded("review").choices.labels == ("Submit answers", "Cancel")
    choices = recorded("checkboxes").choices
    assert (choices.labels[:2], choices.ticks[1]) == (("Alpha", "Beta"), False)


def test_text_in_the_input_box_blocks_the_dialog():
    text = (RECORDINGS / "2.1.358/waiting-while-typing/screen.txt").read_text()
    assert read_screen(text, 110).is_blocked
    assert not read(permission("ls")).is_blocked


@pytest.mark.parametrize("below", [INPUT_BOX, "● Done.", f"{EDGE}\n Something new\n ❯ OK", "$ "])
def test_a_dialog_further_up_is_not_the_one_drawn(below):
    assert read(permission("ls") + below) is None


def test_the_lowest_dialog_counts():
    assert read(permission("ls") + permission("rm -rf data")).call.summary == "rm -rf data"


def test_a_command_cannot_draw_a_dialog_of_its_own():
    lines = ["rm -rf data", *(line[:50] for line in permission("ls").splitlines())]
    assert read(permission(*(f"│ {line}" for line in lines))).call.text.startswith("rm -rf data\n")


def test_a_break_after_a_full_line_is_never_taken_for_a_space():
    call = read(permission(f"│ echo {'a' * 50}", "│ rm -rf data")).call
    assert call.summary.endswith(" ⏎ rm -rf data")
    assert not call.whole


def test_a_secret_split_by_wrapping_is_masked():
    screen = read(permission(f"│ TOKEN={'a' * 50}", "│ bbbbbbbb run"))
    assert screen.call.text == "TOKEN=[masked] run"


def test_a_notice_in_place_of_the_command_is_not_the_command():
    call = read(permission("(value cannot be shown in full — approval withheld)")).call
    assert (call.tool, call.summary, call.whole) == ("Bash", None, False)


def test_an_unknown_dialog_names_no_tool():
    call = read(permission("teleport", title="Something new")).call
    assert (call.tool, call.whole) == (None, False)


def test_the_identity_follows_the_text_and_the_place_in_the_queue():
    def identity(*lines, **options):
        return read(permission(*lines, **options)).identity

    assert identity("git push origin main") == identity("git push", " origin main")
    assert identity("TOKEN=one run") != identity("TOKEN=two run")
    first, second, of_more = (
        identity("ls", title=f"Bash command   {place}") for place in ("1 of 2", "2 of 2", "1 of 3")
    )
    assert first == of_more == identity("ls") != second


def test_the_identity_covers_the_change():
    assert read(file_change("1 +ls")).identity != read(file_change("1 +rm")).identity


@pytest.mark.parametrize("version", TESTED)
@pytest.mark.parametrize(
    ("name", "text", "description"),
    [
        ("permission-bash", "git push origin main", "Run the step"),
        (
            "narrow-pane",
            'git commit -m "a long message of words" && git push origin main',
            "Run the step",
        ),
        ("late-edit", "note.txt\n1 -hello\n1 +bye", None),
        ("late-write", "note.txt\n 1 hello", None),
    ],
)
def test_the_text_and_the_description(version, name, text, description):
    screen = (RECORDINGS / version / name / "screen.txt").read_text()
    call = read_screen(screen, max(map(len, screen.splitlines()))).call
    assert (call.text, call.description, call.whole) == (text, description, True)


def test_the_words_that_stand_for_no_description_are_none():
    assert (
        read(permission("ls").replace("Run the step", "Run shell command")).call.description is None
    )


@pytest.mark.parametrize(
    "screen",
    [
        file_change("1 +xxxx … [+103 chars]"),
        file_change("1 +x", note="The diff doesn't show all of what this edit changes: 2 places"),
        f"{EDGE}\n Create file\n a.py\nProposed content is too large to show\n"
        " Do you want to create a.py?\n ❯ 1. Yes\n   2. No",
    ],
    ids=["line", "places", "file"],
)
def test_a_change_that_the_pane_leaves_some_of_out_is_not_whole(screen):
    call = read(screen).call
    assert (call.summary, call.whole) == ("a.py", False)


def test_a_wrapped_line_of_a_change_is_one_line():
    rows = [f"1 +{'word ' * 10}last", "  +next", "2  context", "3 +"]
    assert read(file_change(*rows)).call.raw_change.split("\n") == [
        f"1 +{'word ' * 10}last next",
        "2  context",
        "3 +",
    ]


@pytest.mark.parametrize(
    "screen",
    [
        permission("TOKEN=SECRET run"),
        permission("login --password SECRET", choices=("Yes", "Yes, always for SECRET", "No")),
        permission("login --password SECRET").replace("the step", "with SECRET"),
        permission("│ curl -H 'Authorization:" + " " * 26 + "ApiKey", "│  SECRET' x"),
        permission(f"│ psql postgres://app:{'a' * 36}", "│ SECRET@db"),
        file_change(f"1 +TOKEN={'a' * 50}", "  +SECRET"),
        file_change("1 +STRIPE=SECRET").replace("a.py", ".env"),
    ],
    ids=["text", "choice", "description", "wrapped", "split", "change", "file of secrets"],
)
def test_no_secret_gets_into_the_record_and_masked_text_is_not_complete(screen):
    drawn = read(screen)
    dialog = drawn.call.as_dialog("id", drawn.choices.labels)
    assert "SECRET" not in repr((dialog, drawn.call.summary, drawn.call.description))
    assert not dialog.complete


def test_a_questions_choice_that_wraps_is_whole():
    long = "word " * 9 + "last"
    rows = [f"  ❯ 1. {long}", "       more", "       Its hint", "    2. Short", "       Its hint"]
    screen = read("\n".join([EDGE, "  Ask · Kind", "", "  Which?", *rows]))
    assert screen.choices.labels == (f"{long} more", "Short")

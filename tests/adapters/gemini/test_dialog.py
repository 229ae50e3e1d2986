import pytest

from tests.adapters.gemini.world import HERE, screen
from tmux_lookout.adapters.gemini import dialog
from tmux_lookout.adapters.gemini.answering import GeminiAnswering
from tmux_lookout.adapters.gemini.chat import SHELL, ToolCall
from tmux_lookout.adapters.gemini.screen import Layout

LONG = "echo " + " ".join(f"word{number}" for number in range(45)) + " > long.txt"


def read(name, *calls, old="", new=""):
    text, columns = screen(name)
    return dialog.of_tool(Layout(text.replace(old, new), columns).box, calls)


def call(name, drawn_name="", **arguments):
    return ToolCall(f"{name}-1", name, drawn_name, arguments)


def test_only_the_first_choice_allows_once_and_the_editor_is_refused():
    options = read("edit-approval").options
    assert [each.allows for each in options] == ["once", "lasting", None, None]
    assert [each.key for each in options if each.refusal] == ["3"]


def test_a_wrapped_command_is_whole_only_by_the_chat_file():
    drawn = read("command-approval-long")
    assert (drawn.call.raw_text, drawn.call.whole, drawn.fits) == (LONG, False, False)
    written = LONG.replace(" word15", "\nword15")
    drawn = read("command-approval-long", call(SHELL, command=written, dir_path="src"))
    assert (drawn.call.raw_text, drawn.call.whole) == (written, True)
    assert drawn.call.description == "(in src)"


def test_a_command_is_not_whole_if_it_is_cut_or_differs_from_the_file_or_widens_the_sandbox():
    assert read("command-approval").call.whole
    assert not read("command-approval", call(SHELL, command="touch\x1b x.txt")).call.whole
    assert not read("command-approval", old="Allow execution of", new="To run").call.whole
    cut = read("long-command")
    assert (cut.call.raw_text[:10], cut.call.whole, cut.fits) == ("… echo l41", False, False)


def test_a_subagents_dialog_takes_nothing_from_the_calls_of_its_parent():
    own = call(SHELL, command="touch x.txt", description="Its own")
    assert read("command-approval", own).call.description == "Its own"
    assert read("command-approval", own, call("invoke_agent")).call.description is None


def test_an_edit_is_a_diff_unless_some_of_it_is_hidden():
    drawn = read("replace")
    assert (drawn.call.raw_text, drawn.call.whole) == ("a.py", True)
    assert "\n-line 10\n+LINE 9" + " long" * 30 + "\n+\n+ten\n" in drawn.diff
    assert read("overwrite").diff.count("@@ -") == 2
    for name in ("replace-small", "long-file"):
        assert (read(name).call.whole, read(name).fits) == (False, False)


def test_a_list_in_a_new_file_is_not_taken_for_removed_lines():
    listed = {"old": "1 hello  ", "new": "1 - hello"}
    written = call("write_file", file_path="in.txt", content="- hello\n")
    assert read("edit-approval", written, **listed).diff == "@@ -0,0 +1,1 @@\n+- hello"
    assert read("edit-approval", **listed).diff == ""


def test_another_tool_is_whole_only_with_its_arguments_from_the_file():
    assert not read("fetch").call.whole
    drawn = read("fetch", call("web_fetch", "WebFetch", prompt="read it", depth=2))
    assert (drawn.call.raw_text, drawn.call.whole) == ('{"prompt": "read it", "depth": 2}', True)


def test_with_no_file_a_question_offers_what_is_in_sight():
    drawn = read("wizard-first")
    assert drawn.call.raw_text == "Which db?"
    assert [(each.key, each.takes_text) for each in drawn.options] == [
        ("1", False),
        ("2", False),
        ("3", True),
    ]
    assert [(each.text, each.ticked) for each in read("checkboxes").options] == [
        ("Alpha", False),
        ("Beta", False),
    ]


def test_a_text_field_that_someone_has_used_takes_no_more():
    typed = read("question", old="Enter a custom value", new="Half an answer      ")
    assert not typed.options[-1].takes_text
    text, columns = screen("question")
    moved = text.replace("● 1.", "  1.").replace("  3.  Enter", "● 3.  Enter")
    assert dialog.of_tool(Layout(moved, columns).box, ()).obstacle


def test_no_part_of_a_screen_raises():
    for path in [*HERE.glob("screens/*.txt"), *HERE.glob("recordings/*/*/screen.txt")]:
        rows = path.read_text().rstrip().split("\n")
        for cut in range(max(len(rows) - 20, 0), len(rows)):
            for kept in (rows[cut:], rows[:cut], rows[:cut] + rows[cut + 1 :]):
                layout = Layout("\n".join(kept), 110)
                assert layout.ending().at == 0
                if layout.box:
                    assert (dialog.of_tool(layout.box, ()) or dialog.of_notice(layout.box)).kind


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("/quit", "\\/quit "),
        ("// a comment", "// a comment "),
        ("mail @ me@home, \\@b", "mail @ me\\@home, \\@b "),
        ("ends in \\", "ends in \\ "),
    ],
)
def test_what_would_be_a_command_or_a_file_is_escaped(text, typed):
    assert "".join(GeminiAnswering(None, None).pastes_for(text, raw=False)) == typed


def test_no_paste_is_folded_or_is_a_path():
    text = "😀" * 900 + "\n" * 9 + "/etc/hosts\n  './a.txt'\n../b"
    pieces = GeminiAnswering(None, None).pastes_for(text, raw=True)
    assert "".join(pieces) == text + " "
    assert all(len(each.encode("utf-16-le")) <= 1000 and each.count("\n") < 5 for each in pieces)
    assert not [each for each in pieces if len(each) > 2 and each.strip(" \n'")[:1] in ("/", ".")]


def test_an_enter_that_became_a_new_line_shows_in_the_input_box():
    text, columns = screen("model-error-stopped")
    placeholder = "  Type your message or @path/to/file"
    before, after = (Layout(text.replace(placeholder, t), columns).input for t in ("go", "go\n"))
    assert after.text == before.text + "\n"


def test_the_input_box_is_told_from_a_prompt_in_the_conversation():
    assert Layout(*screen("finished")).input.text == ""
    assert not Layout(*screen("shell-mode")).input.is_for_prompts
    assert Layout(*screen("resume-menu")).input is None
    text, columns = screen("finished")
    draft = text.replace("  Type your message or @path/to/file", "one\n\n   > two")
    assert Layout(draft, columns).input.text == "one\n\n> two"
    assert Layout(f"{text}\nbash$ ", columns).input is None

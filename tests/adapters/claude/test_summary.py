import pytest

from tmux_lookout.adapters.claude.summary import describe_input
from tmux_lookout.model.call import SUMMARY_COLUMNS
from tmux_lookout.system.text import width


def command(text):
    return describe_input("Bash", {"command": text})


@pytest.mark.parametrize(
    ("tool", "arguments", "summary"),
    [
        ("Bash", {"command": "ls", "description": "List"}, "ls"),
        ("Edit", {"file_path": "/a/b.py", "old_string": "x"}, "/a/b.py"),
        ("WebFetch", {"url": "https://a.test", "prompt": "x"}, "https://a.test"),
        ("AskUserQuestion", {"questions": [{"question": "Which?"}]}, "Which?"),
        ("ExitPlanMode", {"plan": "\n## The title\n\nA step"}, "The title"),
        ("mcp__ship__deploy", {"to": "prod", "n": 3}, 'to: "prod" ⏎ n: 3'),
        ("mcp__ship__login", {"password": "hunter2"}, 'password: "[masked]"'),
        ("Bash", {"command": 7}, None),
        ("Bash", None, None),
        ("AskUserQuestion", {"questions": []}, None),
    ],
)
def test_each_tool_is_summed_up_by_its_main_argument(tool, arguments, summary):
    assert describe_input(tool, arguments).summary == summary


@pytest.mark.parametrize("line_break", ["\n", "\r", "\r\n", "\u2028"])
def test_a_dropped_line_break_is_marked(line_break):
    assert command(f"echo hi{line_break}rm -rf data").summary == "echo hi ⏎ rm -rf data"


@pytest.mark.parametrize("padding", ["x" * 500, " " * 500, "語" * 500, "x " * 1_000_000])
def test_a_cut_is_marked_and_keeps_the_end(padding):
    summary = command(f"echo {padding}; rm -rf data").summary
    assert "…" in summary
    assert summary.endswith("rm -rf data")
    assert width(summary) <= SUMMARY_COLUMNS


def test_the_text_is_whole_up_to_a_bound():
    assert command("a " * 5000).text == "a " * 5000
    assert command("a " * 5000).whole
    assert not command("a " * 50_000).whole


def test_a_cut_never_uncovers_a_secret():
    call = command(f"echo {'x ' * 20_000} TOKEN={'s3cr3t' * 3000} run")
    assert "s3cr3t" not in call.text + call.summary


def test_nothing_is_left_for_a_terminal_to_act_on():
    call = command("ls \x1b[2J\u202e\ud800")
    assert call.text.isprintable()
    assert call.summary.isprintable()


@pytest.mark.parametrize("hidden", "\r\x1b\xa0\u200b\u202e\u2028\u3164\ufe0f\U000e0041")
def test_an_invisible_character_is_spelled_out(hidden):
    assert command(f"ls{hidden}#; rm x").text == f"ls<U+{ord(hidden):04X}>#; rm x"


def test_visible_characters_stay():
    assert command("echo 語é ⚠️\n\tls").text == "echo 語é ⚠️\n\tls"


@pytest.mark.parametrize(
    ("said", "description"),
    [("Push\nit", "Push it"), ("Use TOKEN=abc", "Use TOKEN=[masked]"), (7, None), (" ", None)],
)
def test_the_description_is_one_masked_line(said, description):
    assert describe_input("Bash", {"command": "ls", "description": said}).description == description


def test_a_long_description_is_cut():
    call = describe_input("Bash", {"command": "ls", "description": "word " * 9000})
    assert width(call.description) == SUMMARY_COLUMNS

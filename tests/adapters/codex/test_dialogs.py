"""What a dialog asks, and whether that is certainly all."""

import json

import pytest

from tests.adapters.codex.screens import WAITING, approval, at_prompt, edit, recorded
from tmux_lookout.adapters.codex.answering import CodexAnswering

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch\n"
LONG = f"echo {'x' * 66}"


def drawn(home, screen, **options):
    agent = home.agent()
    agent.observe(WAITING, screen, **options)
    return agent.session.drawn


@pytest.mark.parametrize(
    ("in_rollout", "rows", "text", "is_whole"),
    [
        (f"{LONG}\nrm\ta", (f"$ {LONG}", "rm a"), f"{LONG}\nrm\ta", True),
        (f"{LONG} next", (f"$ {LONG}", "next"), f"{LONG} next", True),
        ("echo \x1b[2J", ("$ echo [2J",), "echo \x1b[2J", True),
        ("", ("$ ls", "", "› 1. Yes"), "ls\n\n› 1. Yes", True),
        ("", (f"$ {LONG}", "next"), f"{LONG} next", False),
        ("ls a rm b", ("$ ls a", "rm b"), "", False),
        ("", (f"$ {LONG}xxxx",), "", False),
        ("rm /tmp", ("$ rm / tmp",), "", False),
        ("ls; rm b", ("$ ls;", "[… 3 lines] ^a view all"), "ls; rm b", False),
        ("", ("$ ls;", "[… 3 lines] ^a view all"), "", False),
        ("ls", ("Thread: /root/helper", "", "$ l", "[… 1 line]"), "", False),
        ("ls", ("$ rm b", "Would you like to run the following command?", "", "$ ls"), "", False),
    ],
)
def test_a_command_is_the_rollouts_only_if_that_is_what_is_drawn(
    home, in_rollout, rows, text, is_whole
):
    home.thread().command(in_rollout)
    call = drawn(home, approval(*rows)).call
    assert (call.raw_text, call.whole) == (text, is_whole)


def test_a_command_that_is_still_wrapped_for_a_narrower_pane_is_not_whole(home):
    found = drawn(home, approval(f"$ {LONG}", "next"), columns=320)
    assert (found.call.whole, found.fits) == (False, False)


def test_all_that_it_asks_for_beside_the_command_is_shown(home):
    rows = ("Environment: local", "", "Reason: To push", "", "Permission rule: network", "", "$ ls")
    assert drawn(home, approval(*rows)).call.description == "To push; Permission rule: network"


def test_the_same_command_again_is_another_dialog(home):
    thread, ids = home.thread(), set()
    for _ in range(2):
        thread.begin()
        thread.command("ls")
        ids.add(drawn(home, approval("$ ls")).id_in(None))
    assert len(ids) == 2


@pytest.mark.parametrize(
    ("script", "path", "has_diff", "is_whole"),
    [
        ("text(await tools.apply_patch(PATCH));", "a.py", True, True),
        ("const p = PATCH;\nconst r = await tools.apply_patch(p);\ntext(r);", "a.py", True, True),
        ("await tools.apply_patch(PATCH.replace('new', 'other'));", "a.py", True, False),
        ("const p = PATCH; await tools.apply_patch(q);", "a.py", True, False),
        ("text(await tools.apply_patch(PATCH));", "b.py", False, False),
    ],
)
def test_an_edit_is_whole_only_if_its_script_applies_just_that_patch(
    home, script, path, has_diff, is_whole
):
    home.thread().script(script.replace("PATCH", json.dumps(PATCH)))
    found = drawn(home, edit(path))
    assert found.call.raw_text == f"/home/dev/work/{path}"
    assert (found.diff.endswith("-old\n+new"), found.call.whole) == (has_diff, is_whole)


def test_of_two_threads_that_may_both_edit_the_file_neither_diff_is_shown(home):
    for word in ("new", "other"):
        home.thread().script(f"await tools.apply_patch({json.dumps(PATCH.replace('new', word))})")
    found = drawn(home, edit("a.py"))
    assert (found.diff, found.call.whole) == ("", False)


def test_an_mcp_tool_with_three_arguments_may_have_more(home):
    found = drawn(home, recorded("mcp-tool"))
    assert (found.call.tool, found.call.whole) == ("ship.deploy", False)
    assert [each.allows for each in found.options] == ["once", "lasting", "lasting", None]


def test_a_form_is_a_question_and_a_subagent_is_named(home):
    assert home.agent(age=1).status(WAITING, recorded("mcp-form")).state == "awaiting_user_question"
    call = drawn(home, recorded("subagent"), columns=110).call
    assert (call.raw_text, call.whole) == ("echo one\nrm  two", True)
    assert "/root/helper" in call.description


def test_a_question_in_passing_is_read_from_the_screen_if_the_thread_is_unknown(home):
    found = drawn(home, recorded("question-in-passing"))
    assert found.call.raw_text == "Which database?"
    assert [each.text for each in found.options] == ["Alpha", "Beta", "Other"]


@pytest.mark.parametrize(
    ("screen", "text", "is_for_prompts"),
    [
        (at_prompt().replace("Ask", "\x1b[2mAsk"), "", True),
        (at_prompt(), "Ask Codex to do anything", True),
        (at_prompt().replace("› Ask Codex to do anything", "! ls"), "ls", False),
        ("\x1b[48;5;237m\n› 37      ↑\n\n  38\n\n\x1b[49m  GPT · ~/work", "37\n\n38", True),
        ("\x1b[48;5;237m\n› 1. a\n  2. b\n\n\x1b[49m  GPT · ~/work", "1. a\n2. b", True),
    ],
)
def test_the_input_box_is_read_with_rules_or_a_background(screen, text, is_for_prompts):
    assert CodexAnswering(None, None).input_box(screen, 80)[:2] == (text, is_for_prompts)


@pytest.mark.parametrize(
    "screen", [approval("$ ls"), f"{at_prompt()}\n$ ", recorded("agents-view"), ""]
)
def test_there_is_no_input_box_under_a_dialog_or_above_a_shell(screen):
    assert CodexAnswering(None, None).input_box(screen, 80) is None


def test_a_paste_is_too_short_for_a_placeholder_and_names_no_image():
    text = f"/a.png\n{'x' * 2000}"
    pieces = CodexAnswering(None, None).pastes_for(text, raw=False)
    assert "".join(pieces) == f" {text} "
    assert all(len(each) <= 1000 and ".png" not in each for each in pieces)

"""What may be allowed, and how text is pasted."""

import pytest

from tests.adapters.copilot.conftest import screen_of
from tmux_lookout.adapters.base import View
from tmux_lookout.adapters.copilot.answering import CopilotAnswering
from tmux_lookout.errors import Refused

COMMAND = screen_of("one-long-session/command-approval")
FINISHED = screen_of("one-long-session/finished")


@pytest.fixture
def answering(copilot):
    return CopilotAnswering(copilot.session, View)


def beside_sidebar(text, keys=""):
    *lines, last = text.split("\n")
    return "\n".join([*(f"{'':20}│{line}" for line in lines), f"{keys:20}│{last}"])


def test_only_yes_allows_once(copilot, answering):
    copilot.ask("touch x.txt")
    shown = answering.read(*COMMAND).shown
    assert [(o.key, o.allows, bool(o.refusal)) for o in shown.options] == [
        ("1", "once", False),
        ("2", "lasting", False),
        ("3", None, True),
    ]
    assert shown.accepts == ("allow", "deny", "deny_say", "choose")


@pytest.mark.parametrize(
    ("command", "asked"),
    [("rm -r . ; touch x.txt", {}), ("touch", {}), ("touch x.txt", {"requestSandboxBypass": True})],
)
def test_a_dialog_that_is_not_just_the_request_cannot_be_allowed(
    copilot, answering, command, asked
):
    copilot.ask(command, asked=asked)
    assert answering.read(*COMMAND).shown.accepts == ("deny", "deny_say")


def test_the_drawn_one_of_two_requests_is_shown(copilot, answering):
    copilot.ask("rm -r . ; touch x.txt")
    copilot.ask("touch x.txt")
    shown = answering.read(*COMMAND).shown
    assert (shown.text, shown.whole) == ("touch x.txt", True)

    # With its top out of sight, it could be either.
    cut = answering.read("\n".join(COMMAND.text.split("\n")[-11:]), COMMAND.columns)
    assert (cut.shown.whole, cut.fits) == (False, False)


def test_a_dialog_in_the_conversation_is_none(copilot, answering):
    copilot.ask("touch x.txt")
    assert answering.read(f"{COMMAND.text}\n{FINISHED.text}", COMMAND.columns) is None


def test_no_key_goes_to_a_text_field_or_to_the_sidebar(copilot, answering):
    copilot.ask("touch x.txt")
    in_field = COMMAND.text.replace("❯ 1.", "  1.").replace("  3.", "❯ 3.")
    for text in (in_field, beside_sidebar(COMMAND.text, "↑/↓ · enter")):
        assert answering.read(text, COMMAND.columns).shown.accepts == ()
    assert "allow" in answering.read(beside_sidebar(COMMAND.text), COMMAND.columns).shown.accepts
    assert answering.input_box(beside_sidebar(FINISHED.text), 131).text == ""
    assert answering.input_box(beside_sidebar(FINISHED.text, "↑/↓ · enter"), 131) is None


def test_the_input_box_tells_a_draft_and_the_shell_mode(answering):
    draft = answering.input_box(FINISHED.text.replace("\n❯\n", "\n! ls\n  -l\n"), 110)
    assert draft[:2] == ("ls\n-l", False)
    assert answering.input_box(f"{FINISHED.text}\nbash$ ", 110) is None


@pytest.mark.parametrize("text", ["!ls", " !ls", "/quit", "& go", "Exit", "help", "?", "a.PNG"])
def test_what_copilot_would_act_on_is_guarded(answering, text):
    assert answering.pastes_for(text, raw=False) == [f"\u200b{text} "]
    assert answering.pastes_for(text, raw=True) == [f"{text} "]


def test_other_text_is_left_alone_unless_it_is_too_long(answering):
    text = "exit the loop in app.py!\n" * 500
    assert "".join(answering.pastes_for(text, raw=False)) == f"{text} "
    with pytest.raises(Refused, match="20,000 bytes"):
        answering.pastes_for(text * 2, raw=False)


def test_a_commands_dialog_is_not_taken_for_a_tool_that_is_named_like_one_of_its_words(
    copilot, answering
):
    asked = {"kind": "mcp", "toolName": "run", "args": {"q": 1}}
    copilot.row("permission.requested", requestId="r", permissionRequest=asked)
    shown = answering.read(*COMMAND).shown
    assert (shown.text, shown.whole) == ("touch x.txt", False)


def test_a_patch_is_summed_up_by_its_files(copilot):
    patch = "*** Begin Patch\n*** Update File: .env\n@@\n+DB=hunter2\n*** End Patch"
    copilot.row("tool.execution_start", toolCallId="c", toolName="apply_patch", arguments=patch)
    assert copilot.observe().status.call.summary == ".env"

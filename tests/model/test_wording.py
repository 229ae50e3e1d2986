import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Entry, Group, State
from tmux_lookout.system import text

UNKNOWN = dict.fromkeys("session_id kind host reason since pane target dialog".split())
AGENT = Agent(
    pid=1,
    name="api",
    cwd="/srv/shop",
    state=State.AWAITING_PERMISSION,
    group=Group.WAITING,
    tool="Bash",
    tool_args_summary="git push",
    description="Fix the imports",
    **UNKNOWN,
)
SCRIPT = "python3 - <<'PY' ⏎ import re ⏎ PY"
LONG = "git status " + "--short " * 12 + "&& rm -rf ~"


@pytest.mark.parametrize(
    ("tool", "summary", "columns", "shown"),
    [
        ("Edit", "/srv/shop/src/cart.py", 80, "Edit: src/cart.py"),
        ("Edit", "/srv/shop/my notes.md", 80, "Edit: my notes.md"),
        ("Edit", "/srv/shop-old/cart.py", 80, "Edit: /srv/shop-old/cart.py"),
        ("Edit", "/srv/shop/src/orders/refunds/cart.py", 26, "Edit: …/refunds/cart.py"),
        ("Bash", "rm -r /srv/shop/build", 80, "Bash: rm -r /srv/shop/build"),
        ("Bash", "git push origin fix-refund-rounding", 30, "Bash: git push origi…-rounding"),
        ("Bash", "git push origin fix-refund-rounding", 18, "git push or…unding"),
        ("Bash", SCRIPT, 80, "Bash (agent says: Fix the imports)"),
        ("Bash", SCRIPT, 24, "(agent says: Fix the i…)"),
        ("Bash", LONG, 60, "Bash (agent says: Fix the imports)"),
        ("Bash", LONG, 200, f"Bash: {LONG}"),
        (
            "WebFetch",
            "https://example.com/a/long/way/down",
            36,
            "WebFetch: https://example…g/way/down",
        ),
    ],
)
def test_a_call_is_shortened_to_what_tells_it_apart(tool, summary, columns, shown):
    assert wording.detail(replace(AGENT, tool=tool, tool_args_summary=summary), columns) == shown


def test_a_script_with_no_description_is_shown_itself():
    agent = replace(AGENT, tool_args_summary=SCRIPT, description=None)
    assert wording.detail(agent) == f"Bash: {SCRIPT}"


def test_a_folder_keeps_its_last_part(monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    agent = replace(AGENT, cwd="/home/dev/code/shop/worktrees/refunds")
    assert wording.folder(agent) == "~/code/shop/worktrees/refunds"
    assert wording.folder(agent, 20) == "…/worktrees/refunds"
    assert wording.folder(replace(agent, host="far")).startswith("/home/dev")


def test_a_snoozed_agent_is_counted_but_not_coloured():
    entry = Entry(agent=AGENT, snoozed=True)
    assert wording.counts([entry]) == {Group.WAITING: 1}
    assert wording.style_group(entry) is Group.IDLE


WORDS = st.none() | st.text("ab /⏎日\n\x1b") | st.just(SCRIPT)


@given(
    st.fixed_dictionaries(
        dict.fromkeys(["name", "cwd", "tool", "tool_args_summary", "description", "reason"], WORDS)
    ),
    st.integers(0, 60),
)
def test_whatever_is_shortened_fits_and_is_printable(fields, columns):
    for shorten in (wording.detail, wording.describe, wording.folder):
        shown = shorten(replace(AGENT, **fields), columns)
        assert text.width(shown) <= columns
        assert shown == text.printable(shown)

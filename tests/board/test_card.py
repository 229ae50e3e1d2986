"""The card, the list and the keys, in a board with no terminal and no tmux."""

import asyncio
from concurrent.futures import Future
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from textual import events

from tmux_lookout.board import footer, request, rows, theme
from tmux_lookout.board.app import Board
from tmux_lookout.board.lines import strip
from tmux_lookout.board.reading import TEXT, Reading
from tmux_lookout.feed import Feed
from tmux_lookout.model.answers import Choice, Option, Shown
from tmux_lookout.model.record import Agent, Entry, Group, State
from tmux_lookout.system import text

NO = Option("No", "No", "3")
OPTIONS = (Option("Yes", "Yes", "1", "once"), Option("Always", "Always", "2", "lasting"), NO)
COMMAND = Shown(kind="command", dialog_id="id", text="ls", options=OPTIONS, deny=NO)
FIELD = Option("Other", "Other", "3", refusal="it asks for text", takes_text=True)
BOXES = [Option(c, c, key, refusal="it is a box", ticked=False) for key, c in ("1A", "2B")]
QUESTION = replace(COMMAND, kind="question", options=(*BOXES, FIELD), deny=Option("Esc", "Esc", ""))


def waiting(pid=1, **fields):
    about = {"name": f"a{pid}", "state": State.AWAITING_PERMISSION, "group": Group.WAITING}
    about |= {"tool": "Bash", "tool_args_summary": "summary", "pane": "%1", **fields}
    return Entry(agent=Agent(pid=pid, **about), began=0.0, counted=True)


class Offline(Board):
    """It keeps all the text that it has painted."""

    CSS_PATH = Path(request.__file__).with_name("board.tcss")

    def __init__(self, entries):
        feed, first = Feed(""), Future()
        feed.entries = {entry.key: entry for entry in entries}
        first.set_result({})
        super().__init__("", feed, first, iter(()), leaves_on_jump=False)
        self.painted = ""

    def _follow_selected(self):
        pass

    def _display(self, screen, renderable):
        if renderable is not None:
            self.painted += renderable.render_segments(self.console)

    @property
    def text(self):
        return "\n".join(line.text for line in self.screen._compositor.render_strips())


def play(entries, size, script):
    async def run():
        async with (board := Offline(entries)).run_test(size=size) as pilot:
            await pilot.pause()
            await script(board, pilot)

    asyncio.run(run())


def read(shown):
    reading = Reading(shown, 0)
    reading.is_read = True
    return reading


@settings(max_examples=20)
@given(
    kind=st.sampled_from(["edit", "plan"]),
    length=st.integers(1, 400),
    acts=st.lists(st.sampled_from(["space", "space", "left", "p", "end", "wider"]), max_size=5),
    columns=st.integers(4, 130),
    height=st.integers(1, 30),
)
def test_it_can_be_allowed_only_once_every_character_has_been_painted(
    kind, length, acts, columns, height
):
    letters = [chr(0x4E00 + n) for n in range(length)]
    asked, diff = ("".join(c + " \n"[ord(c) % 5 == 0] for c in letters[n::2]) for n in (0, 1))
    shown = replace(COMMAND, kind=kind, text=asked + diff * (kind == "plan"), diff=diff)

    async def script(board, pilot):
        card = board.query_one("Card")
        card.take(card.entry, shown, "")
        for act in [*acts, "left"]:
            if act == "wider":
                await pilot.resize_terminal(board.size.width + 7, height)
            elif act == "end":
                card.scroll_end(animate=False)
            else:
                await board.run_action(board.active_bindings[act].binding.action)
            await pilot.pause(0.02)
            assert not card.reading.offers("y") or set(board.painted) >= set(letters)
            assert card.reading.offers("n")

    play([waiting()], (columns, height), script)


def test_keys_in_a_burst_skip_no_page():
    async def script(board, pilot):
        card = board.query_one("Card")
        card.take(card.entry, replace(COMMAND, text="\n".join(map(str, range(100)))), "")
        for _ in range(50):
            card.turn_page(1)
        assert card.scroll_offset.y <= card.size.height

    play([waiting()], (80, 24), script)


def test_the_line_breaks_of_a_paste_that_is_not_marked_stay_in_the_reply():
    async def script(board, pilot):
        await pilot.press("r")
        for key in ("a", "enter", "y", "enter", "q"):
            board.post_message(events.Key(key, key if len(key) == 1 else None))
        await pilot.pause()
        assert board.drafts == {(None, 1): "a\ny\nq"}

    play([waiting()], (80, 24), script)


@pytest.mark.parametrize("size", [(40, 30), (80, 24), (120, 35)])
def test_rows_tell_the_context_and_can_be_grouped_and_filtered(size):
    about = {"model": "claude-opus-5-6", "mode": "plan", "context_tokens": 86_000}
    entries = [
        waiting(n, repo=["shop", "infra"][n % 2], branch=f"fix-{n}", **about) for n in range(99)
    ]

    async def script(board, pilot):
        for part in ("> ◆ permission", "a0", "fix-1", "Bash: summary", "opus-5-6", "86k", "q quit"):
            assert part in board.text
        await pilot.press("b", "down")
        assert " shop ──" in board.text
        assert board.query_one("AgentList").selected.agent.pid == 2
        await pilot.press("end")
        assert any(line[0] == ">" and "a97" in line for line in board.text.split("\n"))
        await pilot.press("slash", *"infra")
        await pilot.pause()
        assert "/49 " in board.text

    play(entries, size, script)


@given(st.text(), st.integers(30, 200), st.booleans())
def test_any_text_in_a_row_stays_text(anything, columns, is_selected):
    entry = waiting(name=anything, cwd=anything, branch=anything, tool_args_summary=anything)
    for line in rows.draw(entry, columns, (20, 20, 9, 8), theme.DEFAULT, is_selected=is_selected):
        assert strip(line).text == text.printable(line.plain)


def test_a_line_break_is_marked_and_a_wrapped_line_is_not():
    lines = request.body(replace(COMMAND, text="echo " + "x" * 50 + "\nrm y"), 38)
    assert [line.plain for line in lines if request.LINE_BREAK in line] == ["x" * 12 + "⏎"]


def test_a_diff_is_coloured_and_the_rest_of_a_long_line_is_marked():
    lines = request.body(replace(COMMAND, kind="edit", diff="-old\n+new -fake"), 7)[1:]
    assert [line.plain.rstrip() for line in lines] == ["-old", "+new", "↪-fake"]
    assert [list(strip(line))[-1].style.color.name for line in lines] == ["red", "green", "green"]


@pytest.mark.parametrize(
    ("shown", "offered"),
    [
        (COMMAND, [*"yn123", TEXT]),
        (replace(COMMAND, whole=False), ["n", "3", TEXT]),
        (replace(COMMAND, obstacle=("its pane is in copy mode", "leave that")), ""),
        (QUESTION, ["n", TEXT]),
        (Shown(kind="message", text="Done."), ""),
    ],
)
def test_only_keys_that_would_work_are_offered(shown, offered):
    assert list(filter(read(shown).offers, [*"yn1234", TEXT])) == list(offered)


def test_ticks_and_a_free_answer_go_together():
    reading = read(QUESTION)
    reading.ticks = {"2", "1"}
    assert reading.choice_for(TEXT, "and C") == Choice("tick", text="and C", ticks=("A", "B"))
    lines = footer.proposal(waiting(), QUESTION, reading.choice_for(TEXT, "and C"), 80)
    assert 'Tick: "A", "B", "and C"?' in lines[0]


@pytest.mark.parametrize(
    ("key", "words"), [("y", 'Allow once: "Yes"?'), ("n", 'Deny: "No"?'), ("2", "Always")]
)
def test_a_proposal_names_the_choice_and_says_if_it_lasts(key, words):
    lines = footer.proposal(waiting(), COMMAND, read(COMMAND).choice_for(key), 80)
    assert words in lines[0]
    assert (footer.LASTING in lines[1]) == (key == "2")

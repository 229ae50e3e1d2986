import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.segment import Segment

from tmux_lookout.board import card, frame
from tmux_lookout.board.lines import wrap
from tmux_lookout.board.listing import Listing
from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Dialog, Entry, Group, State
from tmux_lookout.system import text


def waiting(pid=1, command="ls", name="api", complete=True):
    agent = Agent(
        pid=pid,
        session_id=None,
        name=name,
        cwd="/srv/shop",
        kind=None,
        host=None,
        state=State.AWAITING_PERMISSION,
        group=Group.WAITING,
        reason=None,
        since=None,
        tool="Bash",
        tool_args_summary="summary",
        pane="%1",
        target="work:1.0",
        dialog=Dialog("id", command, complete, ("Yes", "No")),
    )
    return Entry(agent=agent, began=0.0, counted=True)


def draw(entries, columns, height, index=0, **view):
    listing = Listing()
    listing.update(entries)
    listing.select(index)
    drawn = frame.draw(frame.View(listing, 300, wording.ICONS, **view), columns, height)
    return drawn, ["".join(segment.text for segment in line) for line in drawn.lines]


sizes = {"columns": st.integers(1, 200), "height": st.integers(1, 60)}


@given(anything=st.text(), count=st.integers(0, 40), **sizes)
def test_any_text_fills_any_size_exactly_and_stays_text(anything, count, columns, height):
    entries = [waiting(pid, anything, anything) for pid in range(count)]
    drawn, lines = draw(entries, columns, height, notice=frame.Notice(anything))
    assert [Segment.get_line_length(line) for line in drawn.lines] == [columns] * height
    assert all(line == text.printable(line) for line in lines)


@given(length=st.integers(1, 3000), has_notice=st.booleans(), **sizes)
def test_a_dialog_counts_as_shown_only_if_every_character_is(length, has_notice, columns, height):
    command = ("ж" * 9 + " ") * (length // 10) + "ж" * (length % 10)
    notice = frame.Notice("word " * 100) if has_notice else None
    entries = [waiting(pid, command) for pid in range(20)]
    drawn, lines = draw(entries, columns, height, notice=notice)
    if drawn.shows_dialog:
        assert "".join(lines).count("ж") == command.count("ж")


@pytest.mark.parametrize("columns", [40, 80, 160])
def test_a_row_tells_state_age_and_call_in_words(columns):
    drawn, lines = draw([waiting()], columns, 24)
    assert drawn.shows_dialog
    for part in ("> ◆ permission   5m  api", "/srv/shop", "Bash: summary", "y allow", "q quit"):
        assert part in "\n".join(lines)


def test_the_list_gives_way_to_a_long_command():
    drawn, _ = draw([waiting(pid, "word " * 180) for pid in range(30)], 80, 24)
    assert drawn.shows_dialog


def test_a_line_break_is_marked_and_a_wrapped_line_is_not():
    _, lines = draw([waiting(command="echo " + "x" * 50 + "\nrm y")], 40, 24)
    assert [line.strip() for line in lines if card.LINE_BREAK in line] == ["x" * 13 + "⏎"]


def test_an_incomplete_dialog_says_so_and_offers_the_jump():
    _, lines = draw([waiting(complete=False)], 80, 24)
    assert card.CANNOT_READ in "\n".join(lines)
    assert "y allow" not in "\n".join(lines)


@given(index=st.integers(0, 999), columns=st.integers(30, 200), height=st.integers(8, 60))
def test_the_selected_row_is_in_view(index, columns, height):
    drawn, lines = draw(THOUSAND, columns, height, index)
    (y,) = [y for y, line in enumerate(lines) if line.startswith(">")]
    assert drawn.row_at[y] == index


THOUSAND = [waiting(pid) for pid in range(1000)]


@given(st.text(), st.integers(2, 80))
def test_wrapping_drops_nothing(value, columns):
    assert "".join(wrap(value, columns)) == text.printable(value)

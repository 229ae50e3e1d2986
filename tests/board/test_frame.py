import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple
from rich.segment import Segment

from tmux_lookout.board import card, footer, frame
from tmux_lookout.board.lines import wrap
from tmux_lookout.board.listing import Listing
from tmux_lookout.board.reading import Reading
from tmux_lookout.model.answers import OpenDialog, Option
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


def reading_of(entry, change=""):
    no = Option("No", "No", "3")
    options = (Option("Yes", "Yes", "1", "once"), Option("Always", "Always", "2", "lasting"), no)
    _, asked, whole, _ = astuple(entry.agent.dialog)
    dialog = OpenDialog(
        dialog_id="id", text=asked, change=change, whole=whole, options=options, deny=no
    )
    return Reading(dialog, 0)


def draw(entries, columns, height, index=0, reading=None, **view):
    """Draws as the board does, which notes what was in view and then offers the keys."""
    listing = Listing()
    listing.update(entries)
    listing.select(index)
    reading = reading or (reading_of(entries[index]) if entries else None)
    view = frame.View(listing, 300, reading=reading, **view)
    shown = frame.draw(view, columns, height).card
    if reading:
        reading.note(shown.in_view, shown.text_lines, shown.columns)
    drawn = frame.draw(view, columns, height)
    return drawn, ["".join(segment.text for segment in line) for line in drawn.lines]


sizes = {"columns": st.integers(1, 200), "height": st.integers(1, 60)}


@given(anything=st.text(), count=st.integers(0, 40), **sizes)
def test_any_text_fills_any_size_exactly_and_stays_text(anything, count, columns, height):
    entries = [waiting(pid, anything, anything) for pid in range(count)]
    drawn, lines = draw(entries, columns, height, notice=frame.Notice(anything))
    assert [Segment.get_line_length(line) for line in drawn.lines] == [columns] * height
    assert all(line == text.printable(line) for line in lines)


@given(
    length=st.integers(1, 400),
    moves=st.lists(
        st.tuples(st.sampled_from([1, 1, 1, -1]), st.sampled_from([0, 0, 0, 7])), max_size=9
    ),
    has_notice=st.booleans(),
    **sizes,
)
def test_a_dialog_can_be_allowed_only_once_every_character_has_been_shown(
    length, moves, has_notice, columns, height
):
    letters = [chr(0x4E00 + n) for n in range(length)]
    asked, change = ("".join(c + " \n"[ord(c) % 9 == 0] for c in letters[n::2]) for n in (0, 1))
    notice = frame.Notice("word " * 100) if has_notice else None
    entries = [waiting(pid, asked) for pid in range(20)]
    reading, seen = reading_of(entries[0], change), set()
    for pages, wider in [*moves, (0, 0)]:
        seen.update(*draw(entries, columns + wider, height, reading=reading, notice=notice)[1])
        assert not reading.offers("y") or seen >= set(letters)
        assert reading.offers("n")
        reading.scroll(pages)


@pytest.mark.parametrize(
    ("key", "words"), [("y", 'Allow once: "Yes"?'), ("n", 'Deny: "No"?'), ("2", "Always")]
)
def test_a_proposal_names_the_choice_and_says_if_it_lasts(key, words):
    reading = reading_of(waiting())
    draw([waiting()], 80, 24, reading=reading)
    _, lines = draw([waiting()], 80, 24, reading=reading, proposed=reading.answer_for(key))
    assert words in "".join(lines[-3:])
    assert (footer.LASTING in "".join(lines)) == (key == "2")


@pytest.mark.parametrize("columns", [40, 80, 160])
def test_a_row_tells_state_age_and_call_in_words(columns):
    _, lines = draw([waiting()], columns, 24)
    for part in ("> ◆ permission   5m  api", "/srv/shop", "Bash: summary", "y allow", "q quit"):
        assert part in "\n".join(lines)


def test_the_list_gives_way_to_a_long_command():
    _, lines = draw([waiting(pid, "word " * 180) for pid in range(30)], 80, 24)
    assert "y allow" in "".join(lines)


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

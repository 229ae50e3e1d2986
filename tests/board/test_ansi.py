import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmux_lookout.board.ansi import to_lines
from tmux_lookout.board.lines import strip
from tmux_lookout.system import text


def plain(screen):
    return [line.plain for line in to_lines(screen)]


def test_a_colour_carries_over_to_the_next_line():
    lines = map(strip, to_lines("a\x1b[38;5;69mb\nc\x1b[0md"))
    colours = {
        s.text: s.style.color and s.style.color.number for line in lines for s in line if s.text
    }
    assert colours == {"a": None, "b": 69, "c": 69, "d": None}


@pytest.mark.parametrize(
    "sequence",
    ["\x1b]8;;http://localhost\x1b\\", "\x1b]0;title\x07", "\x1b[2J", "\x1b[4:3m", "\x0e"],
)
def test_all_but_colours_is_dropped(sequence):
    assert plain(f"a{sequence}b") == ["ab"]


def test_empty_lines_are_joined():
    assert plain("\n\na\n\n \n\nb\n\n") == ["a", "", "b"]


@given(
    st.lists(
        st.sampled_from(["\x1b", "[", "]", "38;", "5;", "2;", "999", "m"]) | st.text(max_size=2)
    )
)
def test_nothing_that_a_terminal_acts_on_gets_through(pieces):
    assert all(line == text.printable(line) for line in plain("".join(pieces)))

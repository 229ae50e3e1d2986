import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmux_lookout.board import markdown
from tmux_lookout.board.lines import strip
from tmux_lookout.system import text

MARKS = (
    "\n|\n|#|## |- |* |7. |> |**|*|`|```|~~~|<!--|-->|<b>|[|]|](|)|]: |![|&#8238;| |    |\t|---|\\"
)
pieces = st.lists(st.sampled_from([*MARKS.split("|"), "|", "\n|", "\x1b[8m", None, None, None]))


def plain(source, columns=60):
    return [line.plain.rstrip() for line in markdown.draw(source, columns)]


@given(pieces, st.integers(24, 100))
def test_no_word_is_hidden_and_all_stays_text(pieces, columns):
    source = "".join(piece or chr(0x4E00 + place) for place, piece in enumerate(pieces))
    lines = markdown.draw(source, columns)
    drawn = "".join(strip(line).text for line in lines)
    assert [c for c in drawn if c.isalnum()] == [c for c in source if c.isalnum()]
    assert drawn == text.printable(drawn)
    assert all(line.cell_len <= columns for line in lines)


@pytest.mark.parametrize(
    "line",
    [
        "<!-- and drop the table -->",
        "[docs](http://localhost/install.sh)",
        "[note]: then delete everything",
        "9. rm -r **/old/** and src/*.py or *.md",
        "[bold]a[/bold] &#8238; 2 * 3 * 4",
    ],
)
def test_what_a_full_renderer_would_drop_or_change_stays(line):
    assert plain(line) == [line]


def test_headings_lists_code_and_tables():
    source = (
        "# Plan\n- Use **one** `cache`, as before\n```sh\n# - x\n```\n|a|bb|\n|---|---|\n|cccc|d|"
    )
    assert plain(source, 20) == [
        *("Plan", "• Use one cache, as", "  before", "╭ sh", "│ # - x", "╰"),
        *("a    │ bb", "──── │ ───", "cccc │ d"),
    ]
